"""Cutting a stream into batches by the size of its items."""

from collections.abc import Callable, Iterable, Iterator
from typing import TypeVar

T = TypeVar("T")

SENSES_IN_A_BATCH = 1024
"""The number of senses that a model ranks at once. More are no faster, and take more memory."""


def batches(items: Iterable[T], size: Callable[[T], int], most_size: int, most_items: int = 2**16) -> Iterator[list[T]]:
    """Split a stream into lists, in order.

    Args:
        items: The stream.
        size: Gives the size of an item.
        most_size: The limit on a list's summed size. An item that exceeds it gets a list of its own.
        most_items: The limit on a list's length.
    """
    batch: list[T] = []
    total = 0
    for item in items:
        total += (own := size(item))
        if batch and total > most_size:
            yield batch
            batch, total = [], own
        batch.append(item)
        if total >= most_size or len(batch) >= most_items:
            yield batch
            batch, total = [], 0
    if batch:
        yield batch
