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

from kb_builder.building.choice import Choice, code_fingerprint
from kb_builder.building.tasks import Task, rank_task, span
from spacy_primal._compute.progress import Progress
from spacy_primal.errors import PrimalError
from spacy_primal.kb.rows import Rows

_SECONDS_TO_CONNECT = 10
_SECONDS_BETWEEN_COUNTS = 2
_loaded = threading.local()
"""On a worker, each thread's own ranker, since a user's scorer need not be thread-safe."""


@dataclass(frozen=True)
class _Parcel:
    """What a worker needs before it can rank. Dask takes it for small, and so sends it to every idle worker."""

    name: str
    code: str
    loader: bytes


def _rank(parcel: _Parcel, task: bytes) -> bytes:
    if parcel.code != code_fingerprint():
        raise PrimalError("A worker has another version of spacy-primal.\nInstall the same one on every machine.")
    try:
        if getattr(_loaded, "name", None) != parcel.name:
            _loaded.ranker, _loaded.name = pickle.loads(parcel.loader)(), parcel.name
        # Dask would search a task or a result that is not bytes for futures, value by value.
        return pickle.dumps(rank_task(lambda: _loaded.ranker, pickle.loads(task)))
    except OSError as error:  # the client would take it for a fault of the network
        raise RuntimeError(f"A worker failed: {error!r}") from error


class Cluster:
    """A `Pool` of Dask workers. The scheduler gives a dead worker's tasks to the others."""

    def __init__(self, address: str, choice: Choice, progress: Progress) -> None:
        try:
            from distributed import Client
        except ImportError as error:
            raise PrimalError(
                "`scheduler=` needs Dask, which is not installed.\n"
                'Install the extra `dask`: pip install "spacy-primal[dask]", or pip install ".[dask]" in a clone.'
            ) from error
        self._address = address
        self._choice = choice
        self._progress = progress
        self._parcel: Any = None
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

    def submit(self, task: Task, entries_left: int) -> "_Remote":
        """Send the task."""
        with self.reporting(task):
            if self._parcel is None:
                # As a task's result, and not scattered, the parcel outlives its workers and ends with this client.
                fields = (uuid4().hex, code_fingerprint(), self._choice.for_cluster)
                with warnings.catch_warnings():
                    warnings.filterwarnings("ignore", "Sending large graph")
                    self._parcel = self._client.submit(_Parcel, *fields, pure=False)
            return _Remote(self, task, self._client.submit(_rank, self._parcel, pickle.dumps(task), pure=False))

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
                f"Several workers died while ranking {span(task or [])}.\nLook in their logs for the cause. {again}"
            ) from error
        except ImportError as error:
            raise PrimalError(f"A worker lacks a module: {error}.\nInstall it on every machine.") from error
        except (OSError, CancelledError, ClosedClientError) as error:
            raise PrimalError(f"Lost the scheduler at {self._address}.\nStart it again. {again}") from error


@dataclass(frozen=True)
class _Remote:
    cluster: Cluster
    task: Task
    future: Any

    def done(self) -> bool:
        return bool(self.future.done())

    def result(self) -> Rows:
        while True:
            self.cluster.workers()  # says so if none is left
            with self.cluster.reporting(self.task), suppress(TimeoutError):
                rows: Rows = pickle.loads(self.future.result(_SECONDS_BETWEEN_COUNTS))
                return rows
