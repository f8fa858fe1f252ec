"""The context network, which turns the words around each mention into vectors."""

from typing import NamedTuple

import numpy as np

from spacy_primal._compute.arrays import FloatArray, IntArray
from spacy_primal.linking.fast.descriptions import shortened
from spacy_primal.linking.fast.networks import ContextWeights
from spacy_primal.linking.fast.shapes import LEAST_DISTANCE, NEIGHBOURS
from spacy_primal.linking.fast.spelling import EDGE, Case
from spacy_primal.linking.fast.word_vectors import WordVectors
from spacy_primal.linking.mentions.passage import Mention, Passage

WORDS_FOR_A_REPEAT = 100
"""Where a mention's word recurs once in this many words, half of its wide topic comes from the nearest words.

The whole text says the same of every mention of a word, so it could not tell two senses apart.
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


class _Places(NamedTuple):
    """Where some mentions stand in a list of words."""

    words: list[str]
    """The stretch between edges, and then the other parts of words that hold a mention."""
    size: int
    """How many of them are the stretch and its edges."""
    first: IntArray
    """(mentions, 1): the place of each mention's first word."""
    last: IntArray
    """(mentions, 1): the place of its last word."""
    neighbours: IntArray
    """(mentions, 2 * NEIGHBOURS): the places of the words to its left and then to its right, nearest first."""
    parts: list[tuple[int, int]]
    """The number of each mention that is a part of a word, with the place of another part."""


def _places(stretch: Stretch) -> _Places:
    """Where a mention is a part of a word, the rest is its nearest neighbour: the 公司 of 苹果公司."""
    passage, shift = stretch.passage, NEIGHBOURS - stretch.start
    words = [*_EDGES, *passage.words[stretch.start : stretch.stop], *_EDGES]
    size, rows, parts = len(words), [], []
    for number, mention in enumerate(stretch.mentions):
        first, last = mention.first + shift, mention.stop - 1 + shift
        left, right = [first - 1, first - 2, first - 3], [last + 1, last + 2, last + 3]
        head = words[first][: max(mention.start - passage.starts[mention.first], 0)]
        tail = words[last][mention.end - passage.starts[mention.stop - 1] :]
        if head or tail:
            for side, part in ((left, head), (right, tail)):
                if part:
                    side[:] = [len(words), *side[:-1]]
                    parts.append((number, len(words)))
                    words.append(part)
        rows.append((first, last, *left, *right))
    table = np.array(rows)
    return _Places(words, size, first=table[:, :1], last=table[:, 1:2], neighbours=table[:, 2:], parts=parts)


def _word_weights(places: _Places, words: np.ndarray) -> tuple[FloatArray, FloatArray]:
    """What each word counts for in each mention's near topic, and in its wide topic. Both are (mentions, words)."""
    terms = words["term"]
    ends = words["distance"].cumsum()
    starts = ends - words["distance"]
    gaps = np.maximum(starts.take(places.first) - ends, starts - ends.take(places.last))  # negative inside the mention
    is_repeat = terms == terms.take(places.first)
    is_read = (gaps > -LEAST_DISTANCE / 2) & ~is_repeat
    if places.parts:
        numbers, parts = np.array(places.parts).T
        is_read[:, places.size :] = False  # a part is read for its own mention alone
        for nearest in (parts, places.first[numbers, 0]):  # and so is the whole word, which says more than its parts
            is_read[numbers, nearest], gaps[numbers, nearest] = True, 0
    nearness = np.exp(-np.abs(gaps)) * is_read
    reach = is_read.astype(np.float32)
    if np.count_nonzero(is_repeat) > len(places.first):
        repeats = np.add.reduce(is_repeat[:, : places.size], axis=1, keepdims=True, dtype=np.float32) - 1
        reach += (nearness * nearness - reach) * (repeats / (repeats + places.size / WORDS_FOR_A_REPEAT))
    return nearness, reach


def read_surroundings(weights: ContextWeights, vectors: WordVectors, stretch: Stretch) -> Surroundings:
    """Read the text around each mention of a stretch."""
    places, count = _places(stretch), len(stretch.mentions)
    words = vectors(places.words)
    nearness, reach = _word_weights(places, words)
    topics = shortened(np.concatenate([nearness, reach]) @ words["topic"])
    near, wide = topics[:count], topics[count:]
    is_cased = not stretch.passage.text.islower()
    cases = weights.cases.take([case_of(mention, is_cased) for mention in stretch.mentions], axis=0)
    inputs = np.concatenate([words["role"][places.neighbours].reshape(count, -1), near], axis=1)
    hidden = np.maximum(product(inputs, weights.hidden) + cases, 0)
    fit = product(hidden, weights.fit) + weights.fit_bias
    return Surroundings(words, np.concatenate([near * weights.near_scale, fit], axis=1), wide, reach)
