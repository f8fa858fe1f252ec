"""A cache that costs no more than a dictionary look-up."""

from collections.abc import Callable
from typing import TypeVar

K = TypeVar("K")
V = TypeVar("V")


class Memo(dict[K, V]):
    """A dict that fills a missing key with `compute(key)`.

    It empties itself when it holds `limit` keys, so an endless stream of text takes bounded memory.
    """

    def __init__(self, compute: Callable[[K], V], limit: int) -> None:
        super().__init__()
        self._compute = compute
        self._limit = limit

    def __missing__(self, key: K) -> V:
        if len(self) >= self._limit:
            self.clear()
        self[key] = value = self._compute(key)
        return value
