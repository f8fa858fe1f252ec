"""A linear model on hashed character n-grams of the masked description."""

import numpy as np
import torch
from torch import Tensor, nn

from spacy_primal.scorers.masking import masked
from spacy_primal.scorers.neural import NeuralScorer, bags
from spacy_primal.scorers.protocol import Batch, FloatArray, IntArray

_BITS = 18
_LONGEST = 4
_CHARACTERS = 240
_LEAD_CHARACTERS = 40
_MULTIPLIER = np.uint32(0x9E3779B1)


class NGrams(NeuralScorer):
    """A weight for each bucket of n-grams."""

    def __init__(self) -> None:
        super().__init__()
        self.weights = nn.Parameter(torch.zeros(2**_BITS, 1))

    def forward(self, batch: Batch) -> Tensor:
        """(descriptions,)"""
        return bags(self, self.weights, *batch.shared(hashed_ngrams, hashed_ngrams))[:, 0]


def hashed_ngrams(batch: Batch) -> tuple[IntArray, IntArray, FloatArray]:
    """Each description's distinct buckets, how many it has, and their values, which have unit length.

    An n-gram in the lead counts double.
    """
    # \x02 marks the start. Zeros at the end keep an n-gram from reaching into the next text.
    texts = [f"\x02{text[:_CHARACTERS]}" + "\0" * _LONGEST for text in masked(batch)]
    sizes = np.fromiter(map(len, texts), np.int64)
    codes = np.frombuffer(("".join(texts) + "\0" * _LONGEST).encode("utf-32-le"), np.uint32)
    owners = np.repeat(np.arange(len(texts)), sizes)
    late = np.arange(len(owners)) - (sizes.cumsum() - sizes)[owners] > _LEAD_CHARACTERS

    # One sort of (text, bucket, late) finds each bucket's first use in each text.
    frame = owners << (_BITS + 1) | late
    real = codes[: len(owners)] != 0
    hashes, parts = np.zeros(len(owners), np.uint32), []
    for n in range(_LONGEST):
        hashes = ((hashes ^ (hashes >> 15)) + codes[n : n + len(owners)] + np.uint32(1)) * _MULTIPLIER
        parts.append((frame | (hashes >> (32 - _BITS) << 1))[real])
    keys = np.sort(np.concatenate(parts))
    keys = keys[np.diff(keys >> 1, prepend=-1) != 0]

    counts = np.diff(keys.searchsorted(np.arange(len(texts) + 1) << (_BITS + 1)))
    values = 2 - (keys & 1).astype(np.float32)
    norms = np.sqrt(np.add.reduceat(values * values, counts.cumsum() - counts))
    return (keys >> 1) & (2**_BITS - 1), counts, values / np.repeat(norms, counts)
