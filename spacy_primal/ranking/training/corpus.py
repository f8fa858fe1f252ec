"""Samples running text and encodes its sentences as unit ids, to train the embeddings and Skip-Thought."""

import re
from collections import Counter
from collections.abc import Iterable

import numpy as np

from spacy_primal._compute.arrays import IntArray, ranges
from spacy_primal._compute.batching import batches
from spacy_primal.ranking.layers.vocabulary import UnitIds, Vocabulary, split_units

MOST_CHARACTERS = 50_000_000
"""A larger corpus is sampled down to this, which bounds time and memory."""

_SENTENCE_END = re.compile(r"\n|(?<=。)|(?<=[.!?;।]) |(?<=[!?])(?![\x00-\x7f])")
_LEAST_COUNT = 2
_CHARACTERS_AT_ONCE = 100_000


def sample_documents(documents: Iterable[str], random: np.random.Generator) -> list[str]:
    """An even sample of a stream of documents that holds at most `MOST_CHARACTERS`."""
    kept: list[tuple[float, str]] = []
    size, share = 0, 1.0
    for document in documents:
        if (draw := random.random()) < share:
            kept.append((draw, document[: MOST_CHARACTERS // 2]))
            size += len(kept[-1][1])
        while size > MOST_CHARACTERS:
            share *= 0.9
            kept = [pair for pair in kept if pair[0] < share]
            size = sum(len(text) for _, text in kept)
    return [text for _, text in kept]


def split_sentences(text: str) -> list[str]:
    """The sentences of standardized text, by its punctuation and line breaks."""
    return [sentence for sentence in _SENTENCE_END.split(text) if sentence.strip()]


def count_units(texts: Iterable[str]) -> Counter[str]:
    """How often each unit occurs."""
    counts: Counter[str] = Counter()
    for some in batches(texts, len, _CHARACTERS_AT_ONCE):
        counts.update(split_units(" ".join(some)))
    return counts


def frequent_units(counts: Counter[str]) -> list[str]:
    """The units that occur often enough to learn an embedding, most frequent first."""
    return [unit for unit, count in counts.most_common() if count >= _LEAST_COUNT]


class Corpus:
    """The sentences of some documents as unit ids, numbered in order."""

    def __init__(self, documents: Iterable[str], vocabulary: Vocabulary) -> None:
        ids, lengths = [], []
        sizes: list[int] = []
        for group in batches(documents, len, _CHARACTERS_AT_ONCE):
            split = list(map(split_sentences, group))
            encoded = vocabulary.encode(sentence for sentences in split for sentence in sentences)
            ids.append(encoded.ids.astype(np.int32))
            lengths.append(encoded.lengths)
            sizes += map(len, split)
        self.units = UnitIds(np.concatenate(ids), np.concatenate(lengths))
        self._starts = self.units.lengths.cumsum() - self.units.lengths
        self.documents: IntArray = np.repeat(np.arange(len(sizes)), sizes)
        """The document that each sentence belongs to."""

    def sentences(self, numbers: IntArray) -> UnitIds:
        """The unit ids of the sentences with these numbers."""
        lengths = self.units.lengths[numbers]
        return UnitIds(self.units.ids[ranges(self._starts[numbers], lengths)].astype(np.int64), lengths)

    def neighbours(self, numbers: IntArray, step: int) -> IntArray:
        """For each sentence, the number of the one `step` further in its document, or -1 if there is none."""
        other = np.clip(numbers + step, 0, len(self.documents) - 1)
        return np.where((other != numbers) & (self.documents[other] == self.documents[numbers]), other, -1)
