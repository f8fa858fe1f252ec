"""What a context model has worked out about entries, computed for many at once."""

from collections.abc import Callable, Sequence
from typing import Generic, TypeVar

from spacy_primal.linking.mentions.candidates import CACHED_ENTRIES, Candidates

V = TypeVar("V")

_ENTRIES_AT_ONCE = 64


class EntryCache(Generic[V]):
    """Keeps `compute(entries)` entry by entry, for a bounded number of them."""

    def __init__(self, compute: Callable[[Sequence[Candidates]], Sequence[V]]) -> None:
        self._compute = compute
        self._known: dict[tuple[str, str], V] = {}

    def of(self, wanted: Sequence[Candidates]) -> list[V]:
        """The value of each."""
        if len(self._known) > CACHED_ENTRIES:
            self._known = {}  # a new dictionary, since another thread may be reading the old one
        known = self._known
        new = list({each.name: each for each in wanted if each.name not in known}.values())
        for start in range(0, len(new), _ENTRIES_AT_ONCE):
            batch = new[start : start + _ENTRIES_AT_ONCE]
            known.update(zip([each.name for each in batch], self._compute(batch), strict=True))
        return [known[each.name] for each in wanted]
