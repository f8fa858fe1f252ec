"""Sparse bag-of-codes vectors for contexts and definitions."""

from collections.abc import Sequence
from itertools import accumulate, pairwise
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float32]
Integers = NDArray[np.intp]


class Bags(NamedTuple):
    """A sparse matrix of shape (texts, codes), in coordinate form.

    SciPy's would take longer to import and to make than the linking itself.

    Attributes:
        size: The number of texts.
        texts: The row of each stored value, in ascending order.
        codes: The column of each stored value.
        amounts: The values: text `texts[i]` has `amounts[i]` of the code `codes[i]`.
    """

    size: int
    texts: Integers
    codes: Integers
    amounts: Floats

    def unit(self, amounts: Floats) -> "Bags":
        """A copy with other amounts, scaled so that each text's vector has length 1."""
        lengths = np.sqrt(np.bincount(self.texts, amounts * amounts) + 1e-24, dtype=np.float32)
        return self._replace(amounts=amounts / lengths[self.texts])

    def split(self, sizes: Sequence[int]) -> list["Bags"]:
        """Split the texts into consecutive groups of these sizes."""
        firsts = list(accumulate(sizes, initial=0))
        texts = self.texts - np.repeat(firsts[:-1], sizes)[self.texts]
        return [
            Bags(size, texts[start:end], self.codes[start:end], self.amounts[start:end])
            for size, (start, end) in zip(sizes, pairwise(self.texts.searchsorted(firsts).tolist()), strict=True)
        ]

    def products(self, vectors: Floats) -> Floats:
        """The dot product of each dense vector with each text, of shape (vectors, texts)."""
        terms = vectors.take(self.codes, axis=1) * self.amounts
        return np.array([np.bincount(self.texts, row, self.size) for row in terms], np.float32).reshape(-1, self.size)

    def dense(self, width: int) -> Floats:
        """The same matrix as an array of shape (texts, width), where `width` is the number of codes."""
        matrix = np.zeros((self.size, width), np.float32)
        matrix[self.texts, self.codes] = self.amounts
        return matrix
