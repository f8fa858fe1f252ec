"""A temporary SQLite database, for joins and sorts that would not fit in memory."""

import sqlite3
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager
from itertools import chain, islice
from pathlib import Path

from spacy_primal.errors import PrimalError

_SETTINGS = """
    PRAGMA page_size = 16384; PRAGMA cache_size = -24000; PRAGMA temp_store = FILE;
    PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF;
"""
_ROWS_AT_ONCE = 500
_ROWS_IN_STATEMENT = 50
_DISK_FAULTS = (sqlite3.SQLITE_FULL, sqlite3.SQLITE_IOERR, sqlite3.SQLITE_CANTOPEN)


@contextmanager
def scratch_database(schema: str = "", path: Path | str = "") -> Iterator[sqlite3.Connection]:
    """An empty database with these tables. Without a `path`, SQLite removes its file however the process ends."""
    try:
        # A generator that holds the connection may be resumed by another thread, though never by two at once.
        with closing(sqlite3.connect(path, check_same_thread=False)) as db:
            db.executescript(_SETTINGS + schema)
            yield db
    except sqlite3.OperationalError as error:
        if error.sqlite_errorcode & 0xFF not in _DISK_FAULTS:
            raise
        raise PrimalError(
            f"Could not write a temporary file: {error}.\nFree some disk space, or set TMPDIR to a folder that has it."
        ) from error


def insert_rows(db: sqlite3.Connection, table: str, rows: Iterable[tuple[object, ...]]) -> None:
    """Insert rows of one width. A statement that holds many takes half as long as `executemany`."""
    rest = iter(rows)
    while some := list(islice(rest, _ROWS_IN_STATEMENT)):
        values = ",".join([f"({','.join('?' * len(some[0]))})"] * len(some))
        db.execute(f"INSERT INTO {table} VALUES {values}", list(chain.from_iterable(some)))


class Inserter:
    """Inserts rows many at a time, which takes half as long as one by one. Call `flush` after the last."""

    def __init__(self, db: sqlite3.Connection, table: str) -> None:
        self._db = db
        self._table = table
        self._rows: list[tuple[object, ...]] = []

    def add(self, *row: object) -> None:
        """Take one row."""
        self._rows.append(row)
        if len(self._rows) >= _ROWS_AT_ONCE:
            self.flush()

    def flush(self) -> None:
        """Insert the rows that wait."""
        if self._rows:
            insert_rows(self._db, self._table, self._rows)
            self._rows.clear()


def sorted_by_key(table: str, columns: str, *, as_met: bool) -> str:
    """A query for `key` and these columns in which equal keys are neighbours, and stay in the order of insertion.

    The keys are sorted, or with `as_met` come in the order of their first rows.
    """
    if not as_met:
        return f"SELECT key, {columns} FROM {table} ORDER BY key, rowid"
    firsts = f"SELECT key, min(rowid) AS first FROM {table} GROUP BY key"
    return f"SELECT key, {columns} FROM {table} CROSS JOIN ({firsts}) USING (key) ORDER BY first, {table}.rowid"
