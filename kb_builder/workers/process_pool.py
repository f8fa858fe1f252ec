"""A pool of worker processes that outlives the death of any of them. It knows nothing of what they compute.

The workers are plain subprocesses with a pipe each. `multiprocessing` would either fork a process that has threads,
or import the caller's script again in each worker. loky does neither, but waits for ever when a worker is killed while
it sends a result, as happens when memory runs out.
"""

import os
import pickle
import subprocess
import sys
import time
from collections.abc import Callable
from concurrent.futures import Future
from contextlib import suppress
from queue import SimpleQueue
from threading import Lock, Thread
from typing import Any, Generic, TypeVar

from spacy_primal._compute.progress import Progress
from spacy_primal.errors import PrimalError

Task = TypeVar("Task")
Result = TypeVar("Result")

_ATTEMPTS = 3
_ENVIRONMENT = {
    **dict.fromkeys(("OMP_NUM_THREADS", "MKL_NUM_THREADS", "OPENBLAS_NUM_THREADS", "RAYON_NUM_THREADS"), "1"),
    "PYTHONHASHSEED": "0",  # ids that different workers have read are compared by their hashes
    # glibc would hand each task's tensors back to the kernel, and fault the same pages in for the next.
    "MALLOC_MMAP_THRESHOLD_": str(32 * 2**20),
    "MALLOC_TRIM_THRESHOLD_": str(256 * 2**20),
    # oneDNN would keep an LSTM kernel for each of the last 1,024 shapes of input, and memory would creep up.
    "ONEDNN_PRIMITIVE_CACHE_CAPACITY": "16",
}
_Process = subprocess.Popen[bytes]


class _WorkerDied(Exception):
    """A worker ended without an answer. The message says how."""


class ProcessPool(Generic[Task, Result]):
    """Workers that take tasks from one queue. Each has a thread here, which starts another worker if it dies.

    Args:
        set_up: Called once in each worker, to load what it needs. It returns the function that is called with each
            task. `set_up`, the tasks and their results are sent with `pickle`.
        describe: Says what a worker does with a task, such as `ranking "apple"`, for the error when it kills several.
        progress: Where the death of a worker is noted.

    Attributes:
        latest_task_seconds: How long a worker took for the task that ended last, or 0 before any has.
    """

    def __init__(
        self, set_up: Callable[[], Callable[[Task], Result]], describe: Callable[[Task], str], progress: Progress
    ) -> None:
        self.latest_task_seconds = 0.0
        self._pickled_set_up = pickle.dumps(set_up)
        self._describe = describe
        self._progress = progress
        self._queue: SimpleQueue[tuple[Task, Future[Result]] | None] = SimpleQueue()
        self._threads: list[Thread] = []
        self._running: set[_Process] = set()
        self._lock = Lock()
        self._closed = False

    def grow(self, size: int) -> None:
        """Start workers until there are at least `size`."""
        while len(self._threads) < size:
            thread = Thread(target=self._feed_one_worker, daemon=True)
            thread.start()
            self._threads.append(thread)

    def submit(self, task: Task) -> Future[Result]:
        """Queue a task for the next free worker."""
        future: Future[Result] = Future()
        self._queue.put((task, future))
        return future

    def close(self) -> None:
        """End the workers at once."""
        with self._lock:
            self._closed = True
            for process in self._running:
                process.kill()
        for _ in self._threads:
            self._queue.put(None)
        for thread in self._threads:
            thread.join()

    def _feed_one_worker(self) -> None:
        process = None
        # A worker takes no task until it is ready, so starting one never delays a task. If starting fails, it
        # fails again for the first task, which reports it.
        with suppress(Exception):
            process = self._start()
        while (job := self._queue.get()) is not None:
            task, future = job
            try:
                process, result = self._run(process, task)
            except Exception as error:
                process = None
                future.set_exception(error)
            else:
                future.set_result(result)
        if process is not None:
            self._end(process)

    def _run(self, process: _Process | None, task: Task) -> tuple[_Process, Result]:
        for attempt in range(1, _ATTEMPTS + 1):
            try:
                process = process or self._start()
                start = time.perf_counter()
                result = self._ask(process, task)
            except _WorkerDied as death:
                process, how = None, str(death)
                if attempt < _ATTEMPTS and not self._closed:
                    self._progress.note(f"A worker died ({how}). A new one takes over its work.")
            else:
                self.latest_task_seconds = time.perf_counter() - start
                return process, result
        raise PrimalError(
            f"{_ATTEMPTS} workers in a row died ({how}) while {self._describe(task)}.\n"
            "If memory ran out, start fewer workers with `jobs=`."
        )

    def _start(self) -> _Process:
        with self._lock:
            if self._closed:
                raise _WorkerDied
            process = subprocess.Popen(
                [sys.executable, "-P", "-m", "kb_builder.workers.worker"],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                env=os.environ | _ENVIRONMENT | {"PYTHONPATH": os.pathsep.join(map(os.path.abspath, sys.path))},
                start_new_session=True,  # Ctrl-C is for the parent alone, which then ends its workers
            )
            self._running.add(process)
        self._ask(process, self._pickled_set_up)
        return process

    def _ask(self, process: _Process, message: object) -> Any:
        """The worker's answer. If that is an error or there is none, the worker is gone afterwards."""
        assert process.stdin and process.stdout
        try:
            process.stdin.write(pickle.dumps(message))
            process.stdin.flush()
            answer = pickle.load(process.stdout)
        except (OSError, EOFError, pickle.UnpicklingError) as error:
            status = self._end(process)
            raise _WorkerDied(f"signal {-status}" if status < 0 else f"exit status {status}") from error
        if isinstance(answer, Exception):
            self._end(process)
            raise answer
        return answer

    def _end(self, process: _Process) -> int:
        process.kill()
        with suppress(OSError), process:  # closes the pipes, of which one may hold bytes that nobody will read
            pass
        with self._lock:
            self._running.discard(process)
        return process.wait()
