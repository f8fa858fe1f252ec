"""Learns the unit embeddings from co-occurrences in a corpus."""

import unicodedata
from collections.abc import Sequence

import numpy as np
from scipy import sparse

from spacy_primal._compute.arrays import FloatArray
from spacy_primal.embeddings.factorisation import factorise
from spacy_primal.ranking.layers.vocabulary import UNKNOWN
from spacy_primal.ranking.training.corpus import Corpus

_WINDOW = 5
_UNITS_AT_ONCE = 4_000_000


def learn_embeddings(corpus: Corpus, units: Sequence[str], width: int, random: np.random.Generator) -> FloatArray:
    """Embeddings of shape (units, width), with unit variance. Units that the corpus lacks get zeros.

    Each script is factorised and centred on its own. Done together, the first dimensions would only tell the languages
    apart, and any two Korean words would look alike.
    """
    counts, scripts = _cooccurrences(corpus, len(units)), np.array(list(map(_script, units)))
    vectors = np.zeros((len(units), width), np.float32)
    for script in np.unique(scripts):
        rows = np.flatnonzero(scripts == script)
        vectors[rows] = factorise(counts[rows].tocoo(), width, random)
    return vectors * np.float32(width**0.5)


def _script(unit: str) -> str:
    """The script of a unit's first letter, with kana as Han. Numbers and punctuation have none."""
    script = unicodedata.name(unit[0], " ").split(" ")[0] if unit[0].isalpha() else ""
    return "CJK" if script.startswith(("HIRAGANA", "KATAKANA")) else script


def _cooccurrences(corpus: Corpus, size: int) -> "sparse.csr_array[np.float32]":
    """How often two units stand in one sentence within the window, nearer ones counting more."""
    all_sentences = np.repeat(np.arange(len(corpus.documents), dtype=np.int32), corpus.units.lengths)
    counts = sparse.csr_array((size, size), dtype=np.float32)
    for start in range(0, len(all_sentences), _UNITS_AT_ONCE):
        ids, sentences = (column[start : start + _UNITS_AT_ONCE] for column in (corpus.units.ids, all_sentences))
        for gap in range(1, _WINDOW + 1):
            left, right = ids[:-gap], ids[gap:]
            kept = (sentences[:-gap] == sentences[gap:]) & (left > UNKNOWN) & (right > UNKNOWN)
            weights = np.full(kept.sum(), 1 - (gap - 1) / _WINDOW, dtype=np.float32)
            counts = counts + sparse.csr_array((weights, (left[kept], right[kept])), (size, size))
    return sparse.csr_array(counts + counts.T)
