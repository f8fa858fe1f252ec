"""Keeping numpy's matrix products on the calling thread."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from threading import Lock
from typing import Any

from threadpoolctl import ThreadpoolController

_LIMITING = Lock()
"""The limit is the whole process's, so only one caller at a time sets it and puts the old one back."""


@cache
def _blas() -> Any:
    return ThreadpoolController().select(user_api="blas")


@contextmanager
def one_blas_thread() -> Iterator[None]:
    """A context manager and decorator, which may be nested and used from several threads.

    The linker's products are small. Further threads would not speed them up, and would spin on every core between them.
    """
    if not _LIMITING.acquire(blocking=False):
        yield
        return
    try:
        with _blas().limit(limits=1):
            yield
    finally:
        _LIMITING.release()
