"""Turns descriptions into sparse vectors of character n-grams, by feature hashing.

Saved weights are indexed by bucket, so a change to the hash would make every saved model wrong.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from spacy_primal._compute.arrays import FloatArray, IntArray, code_points, ranges, starts_run

_BUCKET_BITS = 18
BUCKETS = 2**_BUCKET_BITS
_LONGEST_NGRAM = 4
_CHARACTERS_READ = 240
_LEAD_CHARACTERS = 40
_LEAD_WEIGHT = 2
_START, _PADDING = "\x02", "\0" * _LONGEST_NGRAM
_FIBONACCI_MULTIPLIER = np.uint32(0x9E3779B1)


class HashedNGrams(NamedTuple):
    """The non-zero cells of a (texts, BUCKETS) matrix, row after row. Each row has unit length."""

    buckets: IntArray
    counts: IntArray
    """How many of the buckets belong to each text."""
    values: FloatArray


def hashed_ngrams(descriptions: list[str]) -> HashedNGrams:
    """Find the buckets of each description's 1- to 4-grams.

    A bucket counts once however often it occurs, and double if it occurs in the description's lead.
    """
    # The padding keeps an n-gram from reaching into the next text.
    texts = [_START + text[:_CHARACTERS_READ] + _PADDING for text in descriptions]
    lengths = np.fromiter(map(len, texts), np.int64)
    characters = code_points("".join(texts) + _PADDING)
    buckets = _buckets(characters)

    # Cells are numbered row after row, so that one flat sort finds the distinct ones of every text.
    row_starts = np.arange(len(texts) + 1) * BUCKETS
    cells = row_starts[:-1].repeat(lengths) + buckets
    in_text = characters[: -len(_PADDING)] != 0
    in_lead = in_text & (ranges(np.zeros_like(lengths), lengths) <= _LEAD_CHARACTERS)
    used = _distinct(cells.compress(in_text, axis=1))
    values = np.ones(len(used), np.float32)
    values[used.searchsorted(_distinct(cells.compress(in_lead, axis=1)))] = _LEAD_WEIGHT

    offsets = used.searchsorted(row_starts)
    counts = np.diff(offsets)
    norms = np.sqrt(np.add.reduceat(values * values, offsets[:-1]))
    return HashedNGrams(used - row_starts[:-1].repeat(counts), counts, values / norms.repeat(counts))


def _buckets(characters: NDArray[np.uint32]) -> NDArray[np.uint32]:
    """The bucket of the n-gram that starts at each position, of shape (n-gram lengths, positions).

    Each hash extends that of the n-gram one character shorter. As in Fibonacci hashing, the top bits are the bucket.
    """
    positions = len(characters) - len(_PADDING)
    buckets = np.empty((_LONGEST_NGRAM, positions), np.uint32)
    hashes = np.zeros(positions, np.uint32)
    for n in range(_LONGEST_NGRAM):
        hashes = ((hashes ^ (hashes >> 15)) + characters[n : n + positions] + np.uint32(1)) * _FIBONACCI_MULTIPLIER
        buckets[n] = hashes >> (32 - _BUCKET_BITS)
    return buckets


def _distinct(cells: IntArray) -> IntArray:
    """The distinct numbers in ascending order."""
    ascending = np.sort(cells, axis=None)
    return ascending[starts_run(ascending)]
