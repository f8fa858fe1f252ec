"""Ranking on a Dask cluster. The model and the entries travel with the tasks, so workers need no shared disk."""

import logging
import pickle
import threading
import time
import warnings
from collections.abc import Iterator
from concurrent.futures import CancelledError
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from typing import Any
from uuid import uuid4

from kb_builder.building.lazy_ranker import LazyRanker, code_fingerprint
from kb_builder.building.tasks import Task, describe_task, rank_task
from spacy_primal._compute.progress import Progress
from spacy_primal.errors import PrimalError
from spacy_primal.kb.rows import Rows

_SECONDS_TO_CONNECT = 10
_SECONDS_BETWEEN_COUNTS = 2
_loaded = threading.local()
"""On a worker, each thread's own ranker, since a user's scorer need not be thread-safe."""


@dataclass(frozen=True)
class _WorkerSetup:
    """What a worker needs before it can rank. Dask takes it for small, and so sends it to every idle worker."""

    build_id: str
    code_fingerprint: str
    pickled_loader: bytes


def _rank(setup: _WorkerSetup, task: bytes) -> bytes:
    if setup.code_fingerprint != code_fingerprint():
        raise PrimalError("A worker has another version of spacy-primal.\nInstall the same one on every machine.")
    try:
        if getattr(_loaded, "build_id", None) != setup.build_id:
            _loaded.ranker, _loaded.build_id = pickle.loads(setup.pickled_loader)(), setup.build_id
        # Dask would search a task or a result that is not bytes for futures, value by value.
        return pickle.dumps(rank_task(lambda: _loaded.ranker, pickle.loads(task)))
    except OSError as error:  # the client would take it for a fault of the network
        raise RuntimeError(f"A worker failed: {error!r}") from error


class DaskPool:
    """A `Pool` of Dask workers. The scheduler gives a dead worker's tasks to the others."""

    def __init__(self, address: str, ranker: LazyRanker, progress: Progress) -> None:
        try:
            from distributed import Client
        except ImportError as error:
            raise PrimalError(
                "`scheduler=` needs Dask, which is not installed.\n"
                'Install the extra `dask`: pip install "spacy-primal[dask]", or pip install ".[dask]" in a clone.'
            ) from error
        self._address = address
        self._ranker = ranker
        self._progress = progress
        self._setup: Any = None
        self._threads, self._counted = -1, -float("inf")
        try:
            self._client: Any = Client(address, timeout=_SECONDS_TO_CONNECT, set_as_default=False)  # type: ignore[no-untyped-call]
        except (OSError, ValueError, RuntimeError) as error:
            raise PrimalError(
                f"No Dask scheduler answers at {address}: {error}.\n"
                "Give the address that `dask scheduler` prints, such as tcp://host:8786."
            ) from error
        # The client logs tracebacks of the failures that `reporting` puts into words.
        self._log_levels = {log: log.level for log in map(logging.getLogger, ("distributed", "distributed.client"))}
        for log in self._log_levels:
            log.setLevel(logging.CRITICAL)

    def submit(self, task: Task, entries_left: int) -> "_DaskFuture":
        """Send the task to the scheduler, and before the first task the ranker."""
        with self.reporting(task):
            if self._setup is None:
                # As a task's result, and not scattered, the setup outlives its workers and ends with this client.
                fields = (uuid4().hex, code_fingerprint(), self._ranker.pickled_for_cluster)
                with warnings.catch_warnings():
                    warnings.filterwarnings("ignore", "Sending large graph")
                    self._setup = self._client.submit(_WorkerSetup, *fields, pure=False)
            return _DaskFuture(self, task, self._client.submit(_rank, self._setup, pickle.dumps(task), pure=False))

    def workers(self) -> int:
        """The cluster's threads. Workers may come and go during a build."""
        if time.monotonic() - self._counted > _SECONDS_BETWEEN_COUNTS:
            with self.reporting():
                threads = sum(self._client.nthreads().values())
            if threads == 0 != self._threads:
                self._progress.note(f"Waiting for a worker: start one with `dask worker {self._address}`.")
            self._threads, self._counted = threads, time.monotonic()
        return max(self._threads, 1)

    def close(self) -> None:
        """Leave the cluster running, without this build's tasks."""
        self._client.close()
        for log, level in self._log_levels.items():
            log.setLevel(level)

    @contextmanager
    def reporting(self, task: Task | None = None) -> Iterator[None]:
        """Turn the cluster's failures into errors that say what to do."""
        from distributed import KilledWorker
        from distributed.client import ClosedClientError

        again = "The same command goes on from there."
        try:
            yield
        except KilledWorker as error:
            raise PrimalError(
                f"Several workers died while ranking {describe_task(task or [])}.\n"
                f"Look in their logs for the cause. {again}"
            ) from error
        except ImportError as error:
            raise PrimalError(f"A worker lacks a module: {error}.\nInstall it on every machine.") from error
        except (OSError, CancelledError, ClosedClientError) as error:
            raise PrimalError(f"Lost the scheduler at {self._address}.\nStart it again. {again}") from error


@dataclass(frozen=True)
class _DaskFuture:
    """The `FutureRows` of a task on the cluster."""

    pool: DaskPool
    task: Task
    future: Any

    def done(self) -> bool:
        return bool(self.future.done())

    def result(self) -> Rows:
        while True:
            self.pool.workers()  # says so if none is left
            with self.pool.reporting(self.task), suppress(TimeoutError):
                rows: Rows = pickle.loads(self.future.result(_SECONDS_BETWEEN_COUNTS))
                return rows
