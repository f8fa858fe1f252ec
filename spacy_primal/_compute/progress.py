"""How long jobs tell their caller where they are."""

from collections.abc import Iterable, Iterator
from typing import TypeVar

T = TypeVar("T")


class Progress:
    """Is told how a long job goes, and shows nothing. To see it, pass an instance of a subclass as `progress=`."""

    def track(self, items: Iterable[T], step: str, total: int | None = None) -> Iterator[T]:
        """Yield the items of one step of the job. A subclass may count them, or wrap them in a progress bar.

        Args:
            items: The step's work. Every one must be yielded, in order.
            step: What is being done, such as "Ranking".
            total: The number of items, if it is known.
        """
        return iter(items)

    def note(self, message: str) -> None:
        """Report a finding, a warning or a finished step.

        Args:
            message: One or more lines for a person to read.
        """


SILENT = Progress()
