"""Ranking on this machine, and deciding how many worker processes are worth starting."""

import pickle
import time
from collections.abc import Callable
from concurrent.futures import Future
from functools import partial

from kb_builder.building.lazy_ranker import LazyRanker
from kb_builder.building.pools import FutureRows
from kb_builder.building.tasks import Task, describe_task, needs_model, rank_task
from kb_builder.workers.cores import usable_cores
from kb_builder.workers.process_pool import ProcessPool
from spacy_primal._compute.progress import Progress
from spacy_primal.errors import PrimalError
from spacy_primal.kb.rows import Rows
from spacy_primal.linking.fast.senses import bundled_reader

_SECONDS_FOR_A_WORKER = 3
"""A worker takes about so long to load torch and the model, so it is started only for at least as much work."""
_BYTES_FOR_A_WORKER = 3 * 2**20
"""The bundled model ranks about so much source in that time."""


class LocalPool:
    """A `Pool` that ranks in this process until there is enough work for worker processes.

    The work is estimated twice: from the sources' size before they are read, and then from the time that tasks take.
    The first estimate lets workers load the model during the reading. The second is right for slow scorers, packed
    sources and updates too.

    Args:
        ranker: The model and scorer.
        jobs: The number of processes that rank. By default it follows the work, up to one for each core.
        progress: Where notes on the workers go.
    """

    def __init__(self, ranker: LazyRanker, jobs: int | None, progress: Progress) -> None:
        self._ranker = ranker
        self._progress = progress
        self._has_jobs = jobs is not None
        self._max_workers = jobs or (1 if ranker.on_gpu else usable_cores())
        self._processes: ProcessPool[Task, Rows] | None = None
        self._submitted = 0

    def start_early(self, source_bytes: int, *, update: bool) -> None:
        """Start the workers that sources of this size will need. An update may need no more than one."""
        workers = source_bytes // _BYTES_FOR_A_WORKER
        self._grow(min(workers, 1) if update else workers)

    def submit(self, task: Task, entries_left: int) -> FutureRows:
        """Queue the task for the workers, or rank it now if there are none."""
        is_ranked = needs_model(task)  # any other task only makes its senses' vectors
        self._submitted += is_ranked
        if self._has_jobs:
            self._grow(self._submitted)
        future: Future[Rows]
        if self._processes is not None:
            future, task_seconds = self._processes.submit(task), self._processes.latest_task_seconds
        else:
            # Loading is no part of a task's time.
            bundled_reader()
            if is_ranked:
                self._ranker.load()
            start = time.perf_counter()
            future = Future()
            future.set_result(rank_task(self._ranker.load, task))
            task_seconds = time.perf_counter() - start
        # In an update, a task's entries lie far apart, and so fewer tasks will follow.
        tasks_left = entries_left / (task[-1].number - task[0].number + 1)
        workers = int(task_seconds * tasks_left / _SECONDS_FOR_A_WORKER)
        if workers > 1:  # a single worker would be no faster than this process
            self._grow(workers)
        return future

    def workers(self) -> int:
        """The most workers that the pool will start."""
        return self._max_workers

    def close(self) -> None:
        """End the workers."""
        if self._processes is not None:
            self._processes.close()

    def _grow(self, workers: int) -> None:
        if workers < 1 or self._max_workers == 1:
            return
        if self._processes is None:
            try:
                set_up = partial(_set_up_worker, self._ranker.pickled_for_this_machine)
            except PrimalError as error:
                if self._has_jobs:
                    raise
                self._progress.note(f"{str(error).splitlines()[0]} It ranks on one core.")
                self._max_workers = 1
                return
            self._processes = ProcessPool(set_up, lambda task: f"ranking {describe_task(task)}", self._progress)
        self._processes.grow(min(workers, self._max_workers))


def _set_up_worker(pickled_loader: bytes) -> Callable[[Task], Rows]:
    ranker = pickle.loads(pickled_loader)()
    return partial(rank_task, lambda: ranker)
