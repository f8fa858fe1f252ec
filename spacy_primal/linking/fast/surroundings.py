"""The context network, which turns the words around each mention into vectors."""

from typing import NamedTuple

import numpy as np

from spacy_primal._compute.arrays import FloatArray
from spacy_primal.linking.fast.descriptions import shortened
from spacy_primal.linking.fast.networks import ContextWeights
from spacy_primal.linking.fast.shapes import LEAST_DISTANCE, NEIGHBOURS
from spacy_primal.linking.fast.spelling import EDGE, Case
from spacy_primal.linking.fast.word_vectors import WordVectors
from spacy_primal.linking.mentions.passage import Mention, Passage

WORDS_FOR_A_REPEAT = 100
"""The whole text says the same of every mention of a word, so it cannot tell them apart. Where the word recurs once in
this many words, the whole text counts half and the nearest words make up for it.
"""

_FEW_ROWS = 9
_EDGES = [EDGE] * NEIGHBOURS


class Stretch(NamedTuple):
    """A range of a passage's words, with mentions that lie in it."""

    passage: Passage
    start: int
    stop: int
    mentions: list[Mention]


class Surroundings(NamedTuple):
    """What the network makes of the text around some mentions."""

    words: np.ndarray
    """The `WORD` records of the stretch between edges, and then of the other parts of words that hold a mention."""
    local: FloatArray
    """(mentions, TOPIC + FIT): the topic of the near words, and the kind of thing that the sentence calls for."""
    wide: FloatArray
    """(mentions, TOPIC): the topic of the whole stretch."""
    reach: FloatArray
    """(mentions, words): what each word counts for in the wide topic."""


def product(rows: FloatArray, matrix: FloatArray) -> FloatArray:
    """`rows @ matrix`. BLAS copies the matrix for such a product, which a few rows are quicker without."""
    return (rows[:, None] @ matrix)[:, 0] if len(rows) < _FEW_ROWS else rows @ matrix


def case_of(mention: Mention, is_cased: bool) -> Case:
    """What a mention's first letter says. Lower case says nothing in a text that has no capital at all."""
    capital = mention.candidates.capital
    return Case.CAPITAL if capital > 0 else Case.LOWER if capital and is_cased else Case.UNKNOWN


def read_surroundings(weights: ContextWeights, vectors: WordVectors, stretch: Stretch) -> Surroundings:
    """Read the text around each mention of a stretch."""
    passage, mentions = stretch.passage, stretch.mentions
    spellings = [*_EDGES, *passage.words[stretch.start : stretch.stop], *_EDGES]
    size, shift, is_cased = len(spellings), NEIGHBOURS - stretch.start, not passage.text.islower()
    places, word_parts = [], []
    for number, mention in enumerate(mentions):
        first, stop = mention.first + shift, mention.stop + shift
        left, right = [first - 1, first - 2, first - 3], [stop, stop + 1, stop + 2]
        head = mention.start - passage.starts[mention.first]
        tail = mention.end - passage.starts[mention.stop - 1]
        if head > 0 or tail < len(spellings[stop - 1]):
            for side, part in ((left, spellings[first][: max(head, 0)]), (right, spellings[stop - 1][tail:])):
                if part:  # the 公司 of 苹果公司 is the nearest word of this mention, and of no other
                    side[:] = [len(spellings), *side[:-1]]
                    word_parts.append((number, len(spellings)))
                    spellings.append(part)
        places.append((first - 1, first, stop - 1, case_of(mention, is_cased), *left, *right))
    table = np.array(places)
    before, own, last, cases, neighbours = table[:, :1], table[:, 1:2], table[:, 2:3], table[:, 3], table[:, 4:]

    words = vectors(spellings)
    distances, terms = words["distance"], words["term"]
    ends = distances.cumsum()
    gaps = np.maximum(ends.take(before) - ends, ends - distances - ends.take(last))
    is_repeat = terms == terms.take(own)
    is_read = (gaps > -LEAST_DISTANCE / 2) > is_repeat  # outside the mention, and not the same word again
    if word_parts:
        parts = tuple(np.array(word_parts).T)
        is_read[:, size:] = False
        is_read[parts], gaps[parts] = True, 0
    nearness = np.exp(-np.abs(gaps)) * is_read
    reach = is_read.astype(np.float32)
    if np.count_nonzero(is_repeat) > len(mentions):
        repeats = np.add.reduce(is_repeat[:, :size], axis=1, keepdims=True, dtype=np.float32) - 1
        reach += (nearness * nearness - reach) * (repeats / (repeats + size / WORDS_FOR_A_REPEAT))

    topics = shortened(np.concatenate([nearness, reach]) @ words["topic"])
    near, wide = topics[: len(mentions)], topics[len(mentions) :]
    inputs = np.concatenate([words["role"][neighbours].reshape(len(mentions), -1), near], axis=1)
    hidden = np.maximum(product(inputs, weights.hidden) + weights.cases.take(cases, axis=0), 0)
    fit = product(hidden, weights.fit) + weights.fit_bias
    return Surroundings(words, np.concatenate([near * weights.near_scale, fit], axis=1), wide, reach)
