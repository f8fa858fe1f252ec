"""Texts as vectors over the codes. A text has few of the codes, so only those are kept."""

from collections.abc import Sequence
from itertools import accumulate, pairwise
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float32]
Integers = NDArray[np.intp]


class Bags(NamedTuple):
    """A sparse matrix with a row for each text. SciPy's would cost more to make and import than linking does."""

    size: int
    """The number of texts."""
    texts: Integers
    """In ascending order."""
    codes: Integers
    amounts: Floats
    """Text `texts[i]` has `amounts[i]` of the code `codes[i]`."""

    def unit(self, amounts: Floats) -> "Bags":
        """With other amounts, scaled so that each text's vector has length 1."""
        lengths = np.sqrt(np.bincount(self.texts, amounts * amounts) + 1e-24, dtype=np.float32)
        return self._replace(amounts=amounts / lengths[self.texts])

    def split(self, sizes: Sequence[int]) -> list["Bags"]:
        """Runs of this many texts each."""
        firsts = list(accumulate(sizes, initial=0))
        texts = self.texts - np.repeat(firsts[:-1], sizes)[self.texts]
        return [
            Bags(size, texts[start:end], self.codes[start:end], self.amounts[start:end])
            for size, (start, end) in zip(sizes, pairwise(self.texts.searchsorted(firsts).tolist()), strict=True)
        ]

    def products(self, vectors: Floats) -> Floats:
        """The dot product of each vector with each text: (vectors, texts)."""
        terms = vectors.take(self.codes, axis=1) * self.amounts
        return np.array([np.bincount(self.texts, row, self.size) for row in terms], np.float32).reshape(-1, self.size)

    def dense(self, width: int) -> Floats:
        """(texts, codes)"""
        matrix = np.zeros((self.size, width), np.float32)
        matrix[self.texts, self.codes] = self.amounts
        return matrix
