"""Whether a KB keeps to one field, and whether a text is of that field."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from msgspec.structs import replace

from spacy_primal._compute.arrays import FloatArray
from spacy_primal.entries import RankedEntry
from spacy_primal.linking.fast.senses import SENSE, VECTOR_SCALE, SenseReader, sense_text
from spacy_primal.linking.fast.shapes import TOPIC
from spacy_primal.linking.fast.spelling import TERM_COUNT
from spacy_primal.linking.fast.surroundings import Surroundings, product
from spacy_primal.linking.mentions.words import split_words

SAMPLED_ENTRIES = 400
HALF_TOLD = 3.0
"""Words whose rarities have this sum, a short sentence's, show half as well what field a text is of as many do."""
_ENTRIES_FOR_A_TOPIC = 3
"""Every text is compared with the topics, so only one sampled entry in this many gives one."""


class FieldSignals(NamedTuple):
    """What a KB's field says for any link. Each is in proportion to the KB's `Field.focus`."""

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
    """The mean log ratio over each entry's own words, with that entry left out.

    It is low for an encyclopedia or a dictionary, and near 0 for a glossary that is too small to show a field.
    """

    def signals(self, around: Surroundings) -> list[FieldSignals | None]:
        """Those of each mention. They are None where the text has no other word."""
        weights, focus = around.reach * around.words["rarity"], self.focus
        sums = np.add.reduce(weights, axis=1).tolist()
        ratios = (weights @ self.log_ratios.take(around.words["term"])).tolist()
        cosines = np.maximum.reduce(product(around.wide, self.topics), axis=1).tolist()
        return [
            FieldSignals(focus * told / (told + HALF_TOLD), focus * ratio / (told + HALF_TOLD), focus * cosine)
            if told
            else None
            for told, ratio, cosine in zip(sums, ratios, cosines, strict=True)
        ]


def field_of(entries: Sequence[RankedEntry], reader: SenseReader) -> Field:
    """Count the terms of a sample of a KB's entries, each with its first sense."""
    log_ratios = np.zeros(TERM_COUNT, np.float32)
    if not entries:
        return Field(log_ratios, np.zeros((TOPIC, 1), np.float32), 0.0)
    firsts = [replace(entry, senses=entry.senses[:1]) for entry in entries[::_ENTRIES_FOR_A_TOPIC]]
    topics = np.frombuffer(b"".join(reader(firsts)), SENSE)["vector"][1::2, :TOPIC] / np.float32(VECTOR_SCALE)
    distinct = []
    for entry in entries:
        words = reader.words(split_words(f"{entry.expression} {sense_text(entry.senses[0])}")[0])
        distinct.append(words[["term", "rarity"]][np.unique(words["term"], return_index=True)[1]])
    words = np.concatenate(distinct)
    _, term_numbers, counts = np.unique(words["term"], return_inverse=True, return_counts=True)
    # Witten-Bell smoothing: general text counts for as many words as the KB has different ones.
    expected = len(counts) * reader.words.shares(words["rarity"])
    log_ratios[words["term"]] = np.log1p(counts[term_numbers] / expected)
    left_out = np.log1p((counts[term_numbers] - 1) / expected)
    return Field(log_ratios, topics.T.copy(), float(left_out @ words["rarity"] / (words["rarity"].sum() + 1)))
