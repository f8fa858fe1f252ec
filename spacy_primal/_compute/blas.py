"""Keeping numpy's matrix products on the calling thread."""

from contextlib import ContextDecorator
from functools import cached_property
from threading import Lock
from typing import Any

from threadpoolctl import ThreadpoolController


class _OneThread(ContextDecorator):
    """BLAS has one thread while any caller is inside, and gets its own number back when the last one leaves.

    The linker's products are small. Further threads would not speed them up, and would spin on every core between them.
    """

    def __init__(self) -> None:
        self._lock, self._inside = Lock(), 0
        self._threads: list[int] = []

    @cached_property
    def _libraries(self) -> list[Any]:
        return list(ThreadpoolController().select(user_api="blas").lib_controllers)

    def __enter__(self) -> None:
        with self._lock:
            if not self._inside:
                self._threads = [library.num_threads for library in self._libraries]
                for library in self._libraries:
                    library.set_num_threads(1)
            self._inside += 1

    def __exit__(self, *_: object) -> None:
        with self._lock:
            self._inside -= 1
            if not self._inside:
                for library, threads in zip(self._libraries, self._threads, strict=True):
                    library.set_num_threads(threads)


one_blas_thread = _OneThread()
"""A decorator and context manager. It may be nested, and used from several threads."""
