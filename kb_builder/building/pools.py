"""Where tasks are ranked, and taking their results back in order."""

import time
from collections import deque
from collections.abc import Iterable, Iterator
from concurrent.futures import Future
from typing import Protocol

from kb_builder.building.choice import Choice
from kb_builder.building.cores import usable_cores
from kb_builder.building.processes import Processes
from kb_builder.building.tasks import Task, needs_model, rank_task
from spacy_primal._compute.progress import Progress
from spacy_primal.errors import PrimalError
from spacy_primal.kb.rows import Rows

TASKS_FOR_A_WORKER = 4
"""So many are queued for each worker, so that one huge entry does not leave the others idle."""
_BYTES_FOR_A_WORKER = 3 * 2**20
"""About so much source takes as long to rank as a worker takes to start."""
_SECONDS_WORTH_WORKERS = 6


class Pending(Protocol):
    """A task that has been handed over."""

    def done(self) -> bool:
        """Whether `result` would return at once."""

    def result(self) -> Rows:
        """Wait for the rows."""


class Pool(Protocol):
    """Something that runs `rank_task`."""

    def submit(self, task: Task, entries_left: int) -> Pending:
        """Hand over a task, after which at most so many entries will follow."""

    def workers(self) -> int:
        """How many tasks it can rank at once."""

    def close(self) -> None:
        """Drop what is not done."""


def ranked_in_order(tasks: Iterable[Task], entries: int, pool: Pool, choice: Choice) -> Iterator[Rows]:
    """The rows of each task. Only a few tasks for each worker are in memory."""
    waiting: deque[Pending] = deque()
    for task in tasks:
        waiting.append(pool.submit(task, entries - task[-1].number) if needs_model(task) else _here(choice, task))
        while waiting and (waiting[0].done() or len(waiting) > TASKS_FOR_A_WORKER * pool.workers()):
            yield waiting.popleft().result()
    while waiting:
        yield waiting.popleft().result()


def _here(choice: Choice, task: Task) -> Pending:
    future: Future[Rows] = Future()
    future.set_result(rank_task(choice.ranker, task))
    return future


class ThisMachine:
    """Ranks in `jobs` processes. By default it has one for each core, as far as the work pays for starting them."""

    def __init__(self, choice: Choice, jobs: int | None, progress: Progress) -> None:
        self._choice = choice
        self._progress = progress
        self._is_told = jobs is not None
        self._most = jobs or (1 if choice.on_gpu else usable_cores())
        self._processes: Processes | None = None
        self._submitted = 0

    def expect(self, source_bytes: int, *, update: bool) -> None:
        """Let workers load the model while large sources are read. An update may need no more than one."""
        workers = source_bytes // _BYTES_FOR_A_WORKER
        self._grow(min(workers, 1) if update else workers)

    def submit(self, task: Task, entries_left: int) -> Pending:
        """Queue the task, or rank it now."""
        self._submitted += 1
        if self._is_told:
            self._grow(self._submitted)
        elif self._processes is not None and self._processes.is_behind:
            self._grow(self._submitted // TASKS_FOR_A_WORKER)
        if self._processes is not None:
            return self._processes.submit(task)
        self._choice.ranker()
        start = time.perf_counter()
        done = _here(self._choice, task)
        seconds_left = (time.perf_counter() - start) * entries_left / (task[-1].number - task[0].number + 1)
        if seconds_left > _SECONDS_WORTH_WORKERS:
            self._grow(int(2 * seconds_left / _SECONDS_WORTH_WORKERS))
        return done

    def workers(self) -> int:
        """The most that it will start."""
        return self._most

    def close(self) -> None:
        """End the workers."""
        if self._processes is not None:
            self._processes.close()

    def _grow(self, workers: int) -> None:
        if workers < 1 or self._most == 1:
            return
        if self._processes is None:
            try:
                self._processes = Processes(self._choice.for_workers, self._progress)
            except PrimalError as error:
                if self._is_told:
                    raise
                self._progress.note(f"{str(error).splitlines()[0]} It ranks on one core.")
                self._most = 1
                return
        self._processes.grow(min(workers, self._most))
