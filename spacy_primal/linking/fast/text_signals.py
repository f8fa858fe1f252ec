"""The signals that come from comparing senses with the text around their mentions."""

from typing import NamedTuple

import numpy as np

from spacy_primal._compute.arrays import FloatArray
from spacy_primal.linking.fast.senses import VECTOR_SCALE
from spacy_primal.linking.fast.shapes import TOPIC
from spacy_primal.linking.fast.surroundings import Surroundings

_SHORT_TERMS = np.iinfo(np.uint16).max + 1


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

    # Any term that the text lacks is taken to stand at its first word, an edge, which tells nothing.
    places = np.zeros(_SHORT_TERMS, np.int16)
    places[around.words["term"].astype(np.uint16)] = np.arange(len(around.words))
    weights = around.reach * around.words["rarity"] ** 3
    shared = np.add.reduce(weights.take(places.take(records["terms"]) + owners[:, None] * len(around.words)), axis=1)
    lengths = np.add.reduce(around.reach, axis=1).take(owners) * (records["traits"]["term_count"] + np.float32(5))
    # The root lets the first shared word count most.
    return TextSignals(sentence / VECTOR_SCALE, topic / VECTOR_SCALE, np.sqrt(shared / np.sqrt(lengths + 1)))
