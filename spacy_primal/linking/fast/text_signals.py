"""The signals that come from comparing senses with the text around their mentions."""

from typing import NamedTuple

import numpy as np

from spacy_primal._compute.arrays import FloatArray, IntArray
from spacy_primal.linking.fast.senses import SHORT_TERM_COUNT, VECTOR_SCALE
from spacy_primal.linking.fast.shapes import TOPIC
from spacy_primal.linking.fast.surroundings import Surroundings

_EXTRA_TERMS = np.float32(5)
"""Every description counts as this much longer, so that one word shared with a very short one does not decide."""


class TextSignals(NamedTuple):
    """What a text says for a sense. Each has a number for each `SENSE` record of each mention."""

    sentence: FloatArray
    """How well the description suits the mention's place in its sentence, and the words near it."""
    topic: FloatArray
    """How well it suits the whole text."""
    shared_words: FloatArray
    """The rare words that it shares with the text."""


def text_signals(around: Surroundings, records: np.ndarray, sizes: list[int]) -> TextSignals:
    """Compare senses with their mentions' surroundings.

    Args:
        around: The surroundings of some mentions.
        records: The `SENSE` records of each mention's entry, one mention after another.
        sizes: How many records each mention has.
    """
    owners = np.arange(len(sizes)).repeat(sizes)
    vectors = records["vector"].astype(np.float32)
    sentence = np.vecdot(vectors, around.local.take(owners, axis=0))
    topic = np.vecdot(vectors[:, :TOPIC], around.wide.take(owners, axis=0))
    return TextSignals(sentence / VECTOR_SCALE, topic / VECTOR_SCALE, _shared_words(around, records, owners))


def _shared_words(around: Surroundings, records: np.ndarray, owners: IntArray) -> FloatArray:
    """A cosine of each description's terms with the words around its mention, in which rare words count most."""
    # Where each term stands in the text. One that the text lacks gets place 0, an edge, whose weight is 0.
    places = np.zeros(SHORT_TERM_COUNT, np.int16)
    places[around.words["term"] % SHORT_TERM_COUNT] = np.arange(len(around.words))
    weights = around.reach * around.words["rarity"] ** 3
    shared = np.add.reduce(weights[owners[:, None], places.take(records["terms"])], axis=1)
    lengths = np.add.reduce(around.reach, axis=1).take(owners) * (records["traits"]["term_count"] + _EXTRA_TERMS)
    cosines: FloatArray = shared / np.sqrt(lengths + 1)
    return np.sqrt(cosines)  # the root lets the first shared word count most
