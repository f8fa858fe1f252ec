"""Whether a KB keeps to one field, and whether a text is of that field."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from spacy_primal._compute.arrays import FloatArray
from spacy_primal.entries import RankedEntry
from spacy_primal.linking.fast.senses import SenseReader, sense_text
from spacy_primal.linking.fast.spelling import TERM_COUNT
from spacy_primal.linking.mentions.words import split_words

SAMPLED_ENTRIES = 400


class Field(NamedTuple):
    """How a KB's wording differs from that of general text."""

    log_ratios: FloatArray
    """By term: the log of how much commoner it is in the KB's names and descriptions than in the training text."""
    focus: float
    """The mean of those over each entry's own words, with that entry left out.

    It is near 0 for an encyclopedia, and for a glossary that is too small to show a field.
    """


def telling(words: np.ndarray) -> FloatArray:
    """How much each of some `WORD` records tells of what a text is about."""
    rarities: FloatArray = words["rarity"]
    return rarities * rarities * rarities


def field_of(entries: Iterable[RankedEntry], reader: SenseReader) -> Field:
    """Count the terms of a sample of a KB's entries, each with its first sense."""
    log_ratios = np.zeros(TERM_COUNT, np.float32)
    distinct = []
    for entry in entries:
        words = reader.words(split_words(f"{entry.expression} {sense_text(entry.senses[0])}")[0])
        distinct.append(words[["term", "rarity"]][np.unique(words["term"], return_index=True)[1]])
    if not distinct:
        return Field(log_ratios, 0.0)
    words = np.concatenate(distinct)
    _, term_numbers, counts = np.unique(words["term"], return_inverse=True, return_counts=True)
    # Witten-Bell smoothing: general text counts for as many words as the KB has different ones.
    expected = len(counts) * reader.networks.words.commonest_share * np.exp(-LOGN * np.minimum(words["rarity"], CAP))
    log_ratios[words["term"]] = np.log1p(counts[term_numbers] / expected)
    left_out = np.log1p((counts[term_numbers] - 1) / expected)
    return Field(log_ratios, float(left_out @ telling(words) / (telling(words).sum() + 1)))

LOGN, CAP = 15.0, 0.62
