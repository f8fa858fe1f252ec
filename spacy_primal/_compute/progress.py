"""How long jobs tell their caller where they are."""

from collections.abc import Iterable, Iterator
from typing import TypeVar

T = TypeVar("T")


class Progress:
    """Shows nothing. The command passes a subclass that writes to standard error."""

    def track(self, items: Iterable[T], step: str, total: int | None = None) -> Iterator[T]:
        """Yield the items, counting them as the work of `step`."""
        return iter(items)

    def note(self, message: str) -> None:
        """Report a finding or a finished step."""


SILENT = Progress()
