"""Finding the sources whose ids are sense numbers: one id with different descriptions under different expressions."""

import sqlite3

from spacy_primal.entries import Entry

_COLUMNS = 4
_SENSES_AT_ONCE = 2**16
_BUCKETS = 256


class IdCheck:
    """Keeps hashes of each sense's id, expression and description on disk, in buckets by id.

    Hashes sort far faster than text, and at 64 bits do not collide by chance.
    """

    def __init__(self, db: sqlite3.Connection) -> None:
        db.execute("CREATE TABLE ids (bucket, hashes)")
        self._db = db
        self._waiting: list[int] = []

    def add(self, language: str, batch: int, entry: Entry) -> None:
        """Bare numbers that clash between two files are sense numbers too. Other ids are judged file by file."""
        waiting, expression = self._waiting, hash(entry.expression)
        for sense in entry.senses:
            if sense.description:
                scope = (language, sense.id, -1 if sense.id.isdigit() else batch)
                waiting += (hash(scope), batch, expression, hash(sense.description))
        if len(waiting) >= _COLUMNS * _SENSES_AT_ONCE:
            self._flush()

    def _flush(self) -> None:
        import numpy as np

        rows = np.array(self._waiting, np.int64).reshape(-1, _COLUMNS)
        self._waiting.clear()
        buckets = (rows[:, 0] % _BUCKETS).astype(np.uint8)
        parts = np.split(rows[buckets.argsort(kind="stable")], np.bincount(buckets).cumsum()[:-1])
        self._db.executemany("INSERT INTO ids VALUES (?, ?)", [(n, part.tobytes()) for n, part in enumerate(parts)])

    def numbered_batches(self) -> set[int]:
        """The batches that have a clashing id. Call it once, after the last `add`."""
        if self._waiting:
            self._flush()
        self._db.execute("CREATE INDEX ids_by_bucket ON ids (bucket)")
        found: set[int] = set()
        for bucket in range(_BUCKETS):
            parts = self._db.execute("SELECT hashes FROM ids WHERE bucket = ?", (bucket,))
            if hashes := b"".join(part for (part,) in parts):
                found.update(_clashing(hashes))
        return found


def _clashing(hashes: bytes) -> list[int]:
    import numpy as np

    ids, batches, expressions, descriptions = np.frombuffer(hashes, np.int64).reshape(-1, _COLUMNS).T
    _, first, same = np.unique(ids, return_index=True, return_inverse=True)
    renamed, redescribed = (np.bincount(same, column != column[first][same]) for column in (expressions, descriptions))
    clashing: list[int] = np.unique(batches[(renamed * redescribed > 0)[same]]).tolist()
    return clashing
