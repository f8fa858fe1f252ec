"""The array types, and the few operations on them that ranking and linking share."""

from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

FloatArray = NDArray[np.floating[Any]]
IntArray = NDArray[np.integer[Any]]

_Float = TypeVar("_Float", bound=np.floating[Any])


def unit(vectors: NDArray[_Float]) -> NDArray[_Float]:
    """Scale a vector, or each row of a matrix, to length 1. Zeros stay zeros."""
    scaled: NDArray[_Float] = vectors * (np.vecdot(vectors, vectors)[..., None] + 1e-24) ** -0.5
    return scaled


def starts_run(values: NDArray[Any]) -> NDArray[np.bool_]:
    """Whether each value starts a run of equal values: it is the first, or differs from the one before it."""
    starts = np.ones(len(values), np.bool_)
    np.not_equal(values[1:], values[:-1], out=starts[1:])
    return starts


def ranges(starts: IntArray, lengths: IntArray) -> IntArray:
    """Concatenate `range(start, start + length)` for each start and length."""
    numbers: IntArray = (starts - lengths.cumsum() + lengths).repeat(lengths) + np.arange(lengths.sum())
    return numbers


def code_points(text: str) -> NDArray[np.uint32]:
    """The Unicode code point of each character."""
    return np.frombuffer(text.encode("utf-32-le", "surrogatepass"), np.uint32)
