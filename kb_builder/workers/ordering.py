"""Taking a pool's results back in the order of its tasks."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from typing import Protocol, TypeVar

T = TypeVar("T", covariant=True)

_TASKS_FOR_A_WORKER = 4
"""So many are queued for each worker, so that one huge task does not leave the others idle."""


class FutureResult(Protocol[T]):
    """The result of a task that was submitted to a pool."""

    def done(self) -> bool:
        """Whether `result` would return at once."""

    def result(self) -> T:
        """Wait for the result."""


def results_in_order(futures: Iterable[FutureResult[T]], workers: Callable[[], int]) -> Iterator[T]:
    """Stream the results of tasks that are submitted as `futures` is iterated. Only a few for each worker wait."""
    waiting: deque[FutureResult[T]] = deque()
    for future in futures:
        waiting.append(future)
        while waiting and (waiting[0].done() or len(waiting) > _TASKS_FOR_A_WORKER * workers()):
            yield waiting.popleft().result()
    while waiting:
        yield waiting.popleft().result()
