"""What a build asks of a pool of workers, and taking the pool's results back in order."""

from collections.abc import Iterable, Iterator
from typing import Protocol

from kb_builder.building.tasks import Task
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


def ranked_in_order(tasks: Iterable[Task], total_entries: int, pool: Pool) -> Iterator[Rows]:
    """Stream the rows of each task, in the tasks' order. Only a few tasks for each worker are in memory."""
    futures = (pool.submit(task, total_entries - task[-1].number) for task in tasks)
    return results_in_order(futures, pool.workers)
