"""A read-only connection that keeps to the file that was opened, in every thread and forked process."""

import mmap
import os
import sqlite3
import tempfile
import threading
import weakref
from collections.abc import Sequence
from pathlib import Path, PurePath
from typing import IO, Any
from zlib import crc32

from spacy_primal.errors import PrimalError

REBUILD = "build it again with `primal build`"
_END_BYTES = 2**16


def damage(path: Path, cause: object, remake: str = REBUILD) -> PrimalError:
    """The error for a KB whose structure is broken."""
    return PrimalError(f"{path} is damaged: {cause}.\nCopy it again, or {remake}.")


def sqlite_uri(path: PurePath) -> str:
    """An absolute path as a URI that SQLite takes. It refuses a host, so a Windows share's server goes in the path."""
    location = path.as_uri().removeprefix("file://")
    return f"file://{location}" if location.startswith("/") else f"file:////{location}"


def read_only_uri(path: PurePath) -> str:
    """The URI that opens a finished KB. A rebuild replaces the file and never changes it, so no locks are needed."""
    return f"{sqlite_uri(path)}?mode=ro&immutable=1"


class Connection:
    """Runs queries on the file that was at `path` when it was opened, also after a rebuild has taken that path."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self._file = path.open("rb", buffering=0)
        self._release = weakref.finalize(self, self._file.close)
        self._opened = os.fstat(self._file.fileno())
        self._ends = self._read_ends()
        self._connect()

    def is_at(self, path: Path) -> bool:
        """Whether the path leads to the open file."""
        return path.exists() and os.path.samestat(path.stat(), self._opened)

    def _connect(self) -> None:
        """SQLite forbids a connection to cross a fork, and opens files only by name. One without a name is copied."""
        if self.is_at(self.path):
            self._db = self._open(self.path)
        else:
            with tempfile.NamedTemporaryFile(prefix="spacy-primal-") as copy:
                self.copy_to(copy)
                self._db = self._open(Path(copy.name))
        self._lock = threading.Lock()
        self._process = os.getpid()

    def _open(self, path: Path) -> sqlite3.Connection:
        db = sqlite3.connect(read_only_uri(path), uri=True, check_same_thread=False)
        db.execute("PRAGMA cell_size_check = ON")  # notices a damaged page as it is read
        return db

    def _check_unchanged(self) -> None:
        """A file that is copied over in place would give a mixture of two KBs. One that is only touched is fine."""
        now = os.fstat(self._file.fileno())
        if (now.st_size, now.st_mtime_ns) == (self._opened.st_size, self._opened.st_mtime_ns):
            return
        if now.st_size != self._opened.st_size or self._read_ends() != self._ends:
            raise PrimalError(
                f"{self.path} was overwritten while it was open.\n"
                "Open it again. To replace a KB that is in use, move the new file to its path instead of copying it."
            )
        self._opened = now

    def _mapped(self) -> mmap.mmap:
        """The file's bytes. They are mapped, since forked processes share the position that a read would move."""
        return mmap.mmap(self._file.fileno(), 0, access=mmap.ACCESS_READ)

    def _read_ends(self) -> int:
        """A checksum of the first and last pages, which hold the KB's totals and the ends of its tables."""
        with self._mapped() as content:
            return crc32(content[-_END_BYTES:], crc32(content[:_END_BYTES]))

    def query(self, sql: str, parameters: Sequence[object] = ()) -> list[Any]:
        """The rows of a query."""
        self._check_unchanged()
        try:
            if self._process != os.getpid():
                self._connect()
            with self._lock:
                return self._db.execute(sql, parameters).fetchall()
        except sqlite3.ProgrammingError:
            raise
        except (sqlite3.DatabaseError, UnicodeDecodeError) as error:
            raise damage(self.path, error) from error

    def copy_to(self, target: IO[bytes]) -> None:
        """Write the file's bytes."""
        self._check_unchanged()
        with self._mapped() as content:
            target.write(content)
        target.flush()

    def close(self) -> None:
        """Release the file."""
        self._db.close()
        self._release()
