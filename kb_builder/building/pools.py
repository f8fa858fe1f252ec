"""What a build asks of a pool of workers, and taking the pool's results back in order."""

from collections import deque
from collections.abc import Iterable, Iterator
from concurrent.futures import Future
from typing import Protocol

from kb_builder.building.lazy_ranker import LazyRanker
from kb_builder.building.tasks import Task, needs_model, rank_task
from spacy_primal.kb.rows import Rows

_TASKS_FOR_A_WORKER = 4
"""So many are queued for each worker, so that one huge entry does not leave the others idle."""


class FutureRows(Protocol):
    """The result of a task that was submitted to a pool."""

    def done(self) -> bool:
        """Whether `result` would return at once."""

    def result(self) -> Rows:
        """Wait for the rows."""


class Pool(Protocol):
    """Workers that run `rank_task`: a `LocalPool` or a `DaskPool`."""

    def submit(self, task: Task, entries_left: int) -> FutureRows:
        """Hand over a task, after which at most `entries_left` entries will follow."""

    def workers(self) -> int:
        """How many tasks the pool can rank at once."""

    def close(self) -> None:
        """Release the workers, and drop the tasks that are not done."""


def ranked_in_order(tasks: Iterable[Task], total_entries: int, pool: Pool, ranker: LazyRanker) -> Iterator[Rows]:
    """Stream the rows of each task, in the tasks' order. Only a few tasks for each worker are in memory."""
    waiting: deque[FutureRows] = deque()
    for task in tasks:
        entries_left = total_entries - task[-1].number
        waiting.append(pool.submit(task, entries_left) if needs_model(task) else rank_in_this_process(ranker, task))
        while waiting and (waiting[0].done() or len(waiting) > _TASKS_FOR_A_WORKER * pool.workers()):
            yield waiting.popleft().result()
    while waiting:
        yield waiting.popleft().result()


def rank_in_this_process(ranker: LazyRanker, task: Task) -> FutureRows:
    """Rank the task now, and give its rows in the form in which a pool does."""
    future: Future[Rows] = Future()
    future.set_result(rank_task(ranker.load, task))
    return future
