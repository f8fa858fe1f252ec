"""The `sentence-transformers` context model: the signals of `fast`, and a sentence encoder's."""

from collections import defaultdict
from collections.abc import Sequence
from itertools import accumulate, pairwise
from typing import NamedTuple

import numpy as np

from spacy_primal._compute.arrays import FloatArray, unit
from spacy_primal.embeddings.sentence_encoder import SentenceEncoder
from spacy_primal.embeddings.token_vectors import TokenVectors
from spacy_primal.kb.store import KnowledgeBase
from spacy_primal.linking.context import ContextOptions, Odds
from spacy_primal.linking.entry_cache import EntryCache
from spacy_primal.linking.fast.model import FastContext
from spacy_primal.linking.fast.senses import sense_text
from spacy_primal.linking.fast.weights import bundled_weights
from spacy_primal.linking.mentions.candidates import Candidates
from spacy_primal.linking.mentions.passage import Mention, Passage
from spacy_primal.text import simplify

CORE_WORDS, MARGIN_WORDS = 16, 12
"""Mentions that start in the same run of core words share one window, which has a margin on each side."""

_TEXTS_IN_A_BATCH = 64

Ranges = Sequence[tuple[int, int]]


class EncoderSignals(NamedTuple):
    """What the encoder says for each sense of a mention."""

    encoded_mention: FloatArray
    """The cosine of the description with the mention's own tokens, less what both owe to the bare expression."""
    encoded_window: FloatArray
    """The same with the whole window."""
    encoded_expression: FloatArray
    """Its cosine with the bare expression."""


class EncoderContext:
    """A `ContextModel`: `fast`, with the encoder's signals beside its own."""

    def __init__(self, fast: FastContext, reader: "EncoderReader") -> None:
        self._fast, self._reader = fast, reader
        self._weights = [fast.weights[name] for name in EncoderSignals._fields]

    def odds(self, passages: Sequence[Passage]) -> list[Odds]:
        """See `ContextModel`."""
        return self._fast.odds(passages, [np.dot(self._weights, each) for each in self._reader.signals(passages)])


class EncoderReader:
    """Compares senses with mentions by a sentence encoder. It batches all windows, and keeps the senses' vectors."""

    def __init__(self, encoder: SentenceEncoder) -> None:
        self._tokens = TokenVectors(encoder)
        self._senses = EntryCache(self._describe)

    def signals(self, passages: Sequence[Passage]) -> list[EncoderSignals]:
        """Those of each mention."""
        mentions = [(passage, mention) for passage in passages for mention in passage.mentions]
        windows: dict[str, list[tuple[int, int]]] = defaultdict(list)
        places = []
        for passage, mention in mentions:
            text, offset = _window(passage, mention)
            places.append((text, len(windows[text])))
            windows[text].append((mention.start - offset, mention.end - offset))
        pooled = dict(zip(windows, self._pool(list(windows), list(windows.values())), strict=True))
        described = self._senses.of([mention.candidates for _, mention in mentions])
        signals = []
        for (text, number), vectors in zip(places, described, strict=True):
            own, senses = vectors[0], vectors[1:]
            in_mention, in_window = _apart_from(pooled[text][[number + 1, 0]], own) @ _apart_from(senses, own).T
            signals.append(EncoderSignals(in_mention, in_window, senses @ own))
        return signals

    def _describe(self, entries: Sequence[Candidates]) -> list[FloatArray]:
        """For each entry, the vector of its expression and then those of its senses."""
        texts = [simplify(t) for c in entries for t in (c.entry.expression, *map(sense_text, c.entry.senses))]
        vectors = np.concatenate(self._pool(texts, [()] * len(texts)))
        return [vectors[a:b] for a, b in pairwise(accumulate((len(c.priors) + 1 for c in entries), initial=0))]

    def _pool(self, texts: list[str], ranges: Sequence[Ranges]) -> list[FloatArray]:
        """For each text, unit vectors: the mean of all its tokens, and then of those in each range of characters."""
        pooled = {}
        order = sorted(range(len(texts)), key=lambda number: len(texts[number].encode()))
        for start in range(0, len(order), _TEXTS_IN_A_BATCH):
            batch = order[start : start + _TEXTS_IN_A_BATCH]
            for number, (vectors, starts, ends) in zip(batch, self._tokens([texts[n] for n in batch]), strict=True):
                chosen = [np.ones(len(vectors)), *((ends > a) & (starts < b) for a, b in ranges[number])]
                pooled[number] = unit(np.array(chosen, np.float32) @ vectors)
        return [pooled[number] for number in range(len(texts))]


def _window(passage: Passage, mention: Mention) -> tuple[str, int]:
    """The text around a mention, and its offset."""
    words, starts = passage.words, passage.starts
    core = mention.first - mention.first % CORE_WORDS
    first = max(min(core - MARGIN_WORDS, len(words) - CORE_WORDS - 2 * MARGIN_WORDS), 0)
    last = min(first + CORE_WORDS + 2 * MARGIN_WORDS, len(words)) - 1
    return simplify(passage.text[starts[first] : starts[last] + len(words[last])]), starts[first]


def _apart_from(vectors: FloatArray, direction: FloatArray) -> FloatArray:
    return unit(vectors - np.outer(vectors @ direction, direction))


def load(kb: KnowledgeBase, options: ContextOptions) -> EncoderContext:
    """The model, for the registry."""
    reader = EncoderReader(SentenceEncoder(options.encoder, options.device))
    return EncoderContext(FastContext(kb, bundled_weights("sentence-transformers")), reader)
