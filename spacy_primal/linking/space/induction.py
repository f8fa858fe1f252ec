"""Word classes induced from the corpus, for languages without a thesaurus and for the words that a thesaurus lacks."""

import numpy as np
from scipy.sparse import coo_array, csr_array

from spacy_primal._compute.arrays import unit
from spacy_primal.embeddings.factorisation import factorise
from spacy_primal.linking.space.bags import Floats, Integers
from spacy_primal.linking.space.codes import CODES, Codebook
from spacy_primal.linking.space.corpus import MIN_OCCURRENCES, WINDOW, Corpus

_WORDS = 50_000
_NEIGHBOURS = 10_000
_WORDS_PER_CLASS = 5
_DIMENSIONS = 128
_ROUNDS = 8
_BLOCK = 4096


def induced_codebook(corpus: Corpus) -> Codebook:
    """Put each frequent word in one class, with words that have the same neighbours."""
    ranked = np.argsort(-corpus.counts, kind="stable")[:_WORDS]
    ranked = ranked[corpus.counts[ranked] >= MIN_OCCURRENCES]
    vectors = factorise(_cooccurrences(corpus, ranked), _DIMENSIONS, np.random.default_rng(0))
    labels = _spherical_kmeans(vectors, min(CODES, len(ranked) // _WORDS_PER_CLASS))
    classes: dict[str, list[str]] = {}
    for number, label in zip(ranked.tolist(), labels.tolist(), strict=True):
        classes.setdefault(f"class-{label}", []).append(corpus.words[number])
    return Codebook.from_classes(classes)


def _cooccurrences(corpus: Corpus, ranked: Integers) -> "coo_array[np.float32]":
    """How often each of the most frequent words stands near each word."""
    shape = len(ranked), min(len(ranked), _NEIGHBOURS)
    column = np.full(len(corpus.words), -1)
    column[ranked[: shape[1]]] = np.arange(shape[1])
    counts = csr_array(shape, dtype=np.float32)
    for rows, neighbours in corpus.occurrences(ranked, WINDOW):
        columns = column[neighbours].reshape(len(rows), -1)
        places = (columns >= 0).nonzero()
        counts = counts + csr_array(
            (np.ones(len(places[0]), np.float32), (rows[places[0]], columns[places])), shape=shape
        )
    return counts.tocoo()


def _farthest_first(vectors: Floats, count: int) -> Floats:
    """Choose `count` of the vectors as starting centres, each the least similar to those chosen before it."""
    taken, similarity = [0], vectors @ vectors[0]
    while len(taken) < count:
        taken.append(int(similarity.argmin()))
        similarity = np.maximum(similarity, vectors @ vectors[taken[-1]])
    return vectors[taken]


def _spherical_kmeans(vectors: Floats, count: int) -> Integers:
    """Assign each vector to one of `count` classes by its cosine with their centres.

    The starting centres are frequent words, which come first, since a rare word's vector is mostly noise.
    """
    centres = _farthest_first(vectors[: _WORDS_PER_CLASS * count], count)
    for _ in range(_ROUNDS):
        labels = np.concatenate(
            [(vectors[start : start + _BLOCK] @ centres.T).argmax(axis=1) for start in range(0, len(vectors), _BLOCK)]
        )
        centres = np.zeros_like(centres)
        np.add.at(centres, labels, vectors)
        centres = unit(centres)
    return labels
