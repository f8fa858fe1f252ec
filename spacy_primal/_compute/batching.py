"""Cutting a stream into batches by the size of its items."""

from collections.abc import Callable, Iterable, Iterator
from typing import TypeVar

T = TypeVar("T")

SENSES_IN_A_BATCH = 1024
"""What a model ranks at once. More are no faster, and take more memory."""


def batches(items: Iterable[T], size: Callable[[T], int], most_size: int, most_items: int = 2**16) -> Iterator[list[T]]:
    """The items in order, in lists that stay within both limits. An item that is too large stands alone."""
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
