"""A lock between processes that ends with its holder, however that ends.

`filelock` leaves its file behind, and refuses to go on where a file system has no locks. With both mended around it,
it would save a few lines and add a tenth to the time of a small export.
"""

import errno
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

if sys.platform == "win32":
    import msvcrt
else:
    import fcntl


@contextmanager
def lock_file(path: Path) -> Iterator[None]:
    """Hold the file, which is there only while it is held. Raises `BlockingIOError` if another has it."""
    while True:
        with path.open("ab") as file:
            _lock(file.fileno())
            # The last holder may have removed the file between our opening and locking it.
            if os.fstat(file.fileno()).st_nlink == 0:
                continue
            try:
                yield
            finally:
                if sys.platform == "win32":  # where an open file cannot be removed
                    file.close()
                with suppress(OSError):
                    path.unlink()
            return


def _lock(descriptor: int) -> None:
    if sys.platform == "win32":
        try:
            msvcrt.locking(descriptor, msvcrt.LK_NBLCK, 1)
        except PermissionError as error:
            raise BlockingIOError from error
    else:
        try:
            fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except OSError as error:
            # Some network file systems have no locks, and must still be writable.
            if error.errno not in (errno.ENOLCK, errno.ENOSYS, errno.EOPNOTSUPP):
                raise
