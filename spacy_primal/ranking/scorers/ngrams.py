"""A linear model on hashed character n-grams of the masked description."""

import numpy as np
import torch
from torch import Tensor, nn

from spacy_primal._compute.arrays import FloatArray, IntArray, code_points, ranges, starts_run
from spacy_primal.ranking.layers.masking import masked
from spacy_primal.ranking.layers.neural import NeuralScorer, bags
from spacy_primal.ranking.protocol import Batch

_BITS = 18
_LONGEST = 4
_CHARACTERS = 240
_LEAD_CHARACTERS = 40
_MULTIPLIER = np.uint32(0x9E3779B1)
_TEXTS_AT_ONCE = 128
"""So few that the arrays stay in the cache, and a key fits in 32 bits."""


class NGrams(NeuralScorer):
    """A weight for each bucket of n-grams."""

    def __init__(self) -> None:
        super().__init__()
        self.weights = nn.Parameter(torch.zeros(2**_BITS, 1))

    def forward(self, batch: Batch) -> Tensor:
        """(descriptions,)"""
        texts = masked(batch)
        parts = (hashed_ngrams(texts[start : start + _TEXTS_AT_ONCE]) for start in range(0, len(texts), _TEXTS_AT_ONCE))
        return torch.cat([bags(self, self.weights, *part) for part in parts])[:, 0]


def hashed_ngrams(descriptions: list[str]) -> tuple[IntArray, IntArray, FloatArray]:
    """Each masked description's distinct buckets, how many it has, and their values, which have unit length.

    An n-gram in the lead counts double.
    """
    # \x02 marks the start. Zeros at the end keep an n-gram from reaching into the next text.
    texts = [f"\x02{text[:_CHARACTERS]}" + "\0" * _LONGEST for text in descriptions]
    sizes = np.fromiter(map(len, texts), np.int64)
    codes = code_points("".join(texts) + "\0" * _LONGEST)
    edges = np.arange(len(texts) + 1, dtype=np.uint32) << (_BITS + 1)

    # One sort of (text, bucket, late) finds each bucket's first use in each text.
    frame = edges[:-1].repeat(sizes) | (ranges(np.zeros_like(sizes), sizes) > _LEAD_CHARACTERS)
    grams = np.empty((_LONGEST, len(frame)), np.uint32)
    hashes = np.zeros(len(frame), np.uint32)
    for n in range(_LONGEST):
        grams[n] = hashes = ((hashes ^ (hashes >> 15)) + codes[n : n + len(frame)] + np.uint32(1)) * _MULTIPLIER
    keys = (grams >> (32 - _BITS) << 1 | frame).compress(codes[: len(frame)] != 0, axis=1).ravel()
    keys.sort()
    keys = keys[starts_run(keys >> 1)]

    starts = keys.searchsorted(edges)
    counts = starts[1:] - starts[:-1]
    values = 2 - (keys & 1).astype(np.float32)
    norms = np.sqrt(np.add.reduceat(values * values, starts[:-1]))
    return (keys >> 1 & 2**_BITS - 1).view(np.int32), counts, values / norms.repeat(counts)
