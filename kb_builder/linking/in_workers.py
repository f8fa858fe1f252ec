"""Linking documents in worker processes."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator, Mapping
from concurrent.futures import Future
from functools import partial
from itertools import chain
from pathlib import Path
from typing import Any

import msgspec
from msgspec.structs import replace

from kb_builder.io.documents import Document, Span
from kb_builder.linking.documents import in_batches, link
from kb_builder.workers.cores import usable_cores
from kb_builder.workers.ordering import results_in_order
from kb_builder.workers.process_pool import ProcessPool
from spacy_primal._compute.batching import batches
from spacy_primal._compute.progress import Progress
from spacy_primal.kb.store import KnowledgeBase
from spacy_primal.linking.context import DEFAULT_CONTEXT
from spacy_primal.linking.linker import Linker

_BYTES_FOR_A_WORKER = 2 * 2**20
"""Linking so much text takes longer than starting a worker does."""
_BATCHES_IN_A_TASK = 4

_decode_spans = msgspec.msgpack.Decoder(list[list[Span]]).decode


def default_jobs(files: list[Path], context: str) -> int:
    """As many workers as the files' size pays for. Another context model may use all cores or a GPU by itself."""
    size = sum(file.stat().st_size for file in files if file.is_file()) if context == DEFAULT_CONTEXT else 0
    return max(1, min(size // _BYTES_FOR_A_WORKER, usable_cores()))


class LinkPool:
    """Workers that each have a `Linker`. They start at once.

    Args:
        kb: The KB's file.
        options: The linker's keyword arguments.
        jobs: The number of workers.
        progress: Where the death of a worker is noted.
    """

    def __init__(self, kb: Path, options: Mapping[str, Any], jobs: int, progress: Progress) -> None:
        self._jobs = jobs
        self._pool: ProcessPool[list[Document], bytes] = ProcessPool(
            partial(_set_up_worker, kb, options), lambda task: f"linking from {task[0].place} on", progress
        )
        self._pool.grow(jobs)

    def link(self, documents: Iterable[Document]) -> Iterator[Document]:
        """What `documents.link` gives. A task is a run of its batches, since those decide the last digits."""
        tasks: deque[list[Document]] = deque()

        def submit(run: list[list[Document]]) -> Future[bytes]:
            tasks.append([document for batch in run for document in batch])
            return self._pool.submit(tasks[-1])

        runs = batches(in_batches(documents), lambda _: 1, _BATCHES_IN_A_TASK)
        for found in results_in_order(map(submit, runs), lambda: self._jobs):
            for document, spans in zip(tasks.popleft(), _decode_spans(found), strict=True):
                for span, given in zip(spans, document.spans or (), strict=False):
                    span.extra = given.extra
                yield replace(document, spans=spans)

    def close(self) -> None:
        """End the workers."""
        self._pool.close()


def _set_up_worker(kb: Path, options: Mapping[str, Any]) -> Callable[[list[Document]], bytes]:
    linker = Linker(KnowledgeBase.open(kb), **options)

    def run(task: list[Document]) -> bytes:
        """Each document's spans in MessagePack, which is many times as fast as pickle, less the user's own values."""
        found = [document.spans or [] for document in link(task, linker)]
        for span in chain.from_iterable(found):
            span.extra = {}
        return msgspec.msgpack.encode(found)

    return run
