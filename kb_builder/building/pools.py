"""What a build asks of a pool of workers, and taking the pool's results back in order."""

from collections.abc import Iterable, Iterator
from concurrent.futures import Future
from typing import Protocol

from kb_builder.building.lazy_ranker import LazyRanker
from kb_builder.building.tasks import Task, needs_model, rank_task
from kb_builder.workers.ordering import FutureResult, results_in_order
from spacy_primal.kb.rows import Rows

FutureRows = FutureResult[Rows]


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
    futures = (
        pool.submit(task, total_entries - task[-1].number) if needs_model(task) else rank_in_this_process(ranker, task)
        for task in tasks
    )
    return results_in_order(futures, pool.workers)


def rank_in_this_process(ranker: LazyRanker, task: Task) -> FutureRows:
    """Rank the task now, and give its rows in the form in which a pool does."""
    future: Future[Rows] = Future()
    future.set_result(rank_task(ranker.load, task))
    return future
