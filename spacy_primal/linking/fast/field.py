"""Whether a KB keeps to one field, and whether a text is of that field."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from msgspec.structs import replace

from spacy_primal._compute.arrays import FloatArray
from spacy_primal.entries import RankedEntry
from spacy_primal.linking.fast.senses import SENSE, SenseReader, sense_text, topics_of
from spacy_primal.linking.fast.shapes import TOPIC
from spacy_primal.linking.fast.spelling import TERM_COUNT
from spacy_primal.linking.fast.surroundings import Surroundings, product
from spacy_primal.linking.mentions.words import split_words

SAMPLED_ENTRIES = 400
SHORT_SENTENCE = 3.0
"""The sum of the rarities of a short sentence's words. So little text counts half as much as a long one does."""
_ENTRIES_FOR_A_TOPIC = 3
"""Every text is compared with the topics, so only one sampled entry in this many gives one."""


class FieldSignals(NamedTuple):
    """What a KB's field says for any link. Each is in proportion to the KB's `Field.focus`.

    The model multiplies them by the entry's `specialness` too.
    """

    narrow_kb: float
    """How much text there is to show that it is not of the KB's field."""
    field_words: float
    """How much commoner the text's words are in the KB than in general text."""
    field_topic: float
    """The cosine of the text's topic with the nearest of the KB's."""


class Field(NamedTuple):
    """How a KB's wording differs from that of general text."""

    log_ratios: FloatArray
    """By term: the log of how much commoner it is in the KB's names and descriptions than in the training text."""
    topics: FloatArray
    """(TOPIC, senses): those of some of its senses."""
    focus: float
    """How closely the KB keeps to one field: how alike its entries' words are, times how alike their topics are.

    It is about 2 for a glossary of one field. It is near 0 for an encyclopedia or a dictionary, even one with a wording
    of its own, and for a glossary that is too small to show a field.
    """

    def signals(self, around: Surroundings) -> list[FieldSignals | None]:
        """The signals of each mention. They are None where the text has no other word."""
        weights, focus = around.reach * around.words["rarity"], self.focus
        lengths = np.add.reduce(weights, axis=1).tolist()
        ratios = (weights @ self.log_ratios.take(around.words["term"])).tolist()
        cosines = np.maximum.reduce(product(around.wide, self.topics), axis=1).tolist()
        return [
            FieldSignals(
                focus * length / (length + SHORT_SENTENCE), focus * ratio / (length + SHORT_SENTENCE), focus * cosine
            )
            if length
            else None
            for length, ratio, cosine in zip(lengths, ratios, cosines, strict=True)
        ]


def field_of(entries: Sequence[RankedEntry], reader: SenseReader) -> Field:
    """Count the terms of a sample of a KB's entries, each with its first sense."""
    log_ratios = np.zeros(TERM_COUNT, np.float32)
    if not entries:
        return Field(log_ratios, np.zeros((TOPIC, 1), np.float32), 0.0)
    firsts = [replace(entry, senses=entry.senses[:1]) for entry in entries[::_ENTRIES_FOR_A_TOPIC]]
    topics = topics_of(np.frombuffer(b"".join(reader(firsts)), SENSE)[1::2])  # each follows its expression's record
    distinct = []
    for entry in entries:
        words = reader.words(split_words(f"{entry.expression} {sense_text(entry.senses[0])}")[0])
        distinct.append(words[["term", "rarity"]][np.unique(words["term"], return_index=True)[1]])
    words = np.concatenate(distinct)
    _, term_numbers, counts = np.unique(words["term"], return_inverse=True, return_counts=True)
    # Witten-Bell smoothing: general text counts for as many words as the KB has different ones.
    expected = len(counts) * reader.words.shares(words["rarity"])
    log_ratios[words["term"]] = np.log1p(counts[term_numbers] / expected)
    # Each entry's words are judged by the other entries, so that a few rows do not look like a field.
    left_out = np.log1p((counts[term_numbers] - 1) / expected)
    shared_wording = float(left_out @ words["rarity"] / (words["rarity"].sum() + 1))
    return Field(log_ratios, topics.T.copy(), shared_wording * _mean_cosine(reader.particular(topics)))


def _mean_cosine(vectors: FloatArray) -> float:
    """The mean cosine of two different unit vectors, drawn towards 0 where they are few, and never below it."""
    cosines = (vectors @ vectors.T)[np.triu_indices(len(vectors), 1)]
    return max(float(cosines.sum()) / (len(cosines) + len(vectors) + 1), 0)
