"""Finding the sources whose ids are sense numbers, which restart in each entry, and making those ids unique."""

import re
import sqlite3
from collections import Counter
from collections.abc import Collection, Iterator
from typing import Any

import numpy as np
from msgspec.structs import replace
from numpy.typing import NDArray

from spacy_primal.entries import Entry

_SENSE_FIELDS = ("id", "batch", "kind", "is_small", "entry", "description")
_VERDICT_FIELDS = ("entry", "batch", "kind", "restarts")
_ROWS_AT_ONCE = 2**16
_BUCKETS = 256
_MOST_DESCRIPTIONS = 10
"""An entity may be described anew under each of its names, but not in more ways than this."""
_NUMBER, _NAME, _DERIVED = range(3)
_is_derived = re.compile("[0-9a-f]{16}").fullmatch
_has_large_number = re.compile(r"[1-9]\d").search


class _Buckets:
    """Rows of integers on disk. Those that agree in the first field, a hash, come back in one array."""

    def __init__(self, db: sqlite3.Connection, table: str, fields: tuple[str, ...]) -> None:
        db.execute(f"CREATE TABLE {table} (bucket, rows)")
        db.execute(f"CREATE INDEX {table}_by_bucket ON {table} (bucket)")
        self._db, self._table, self._fields = db, table, fields
        self._waiting: list[int] = []

    def add(self, values: list[int]) -> None:
        """Take the values of some rows, one row after another."""
        self._waiting += values
        if len(self._waiting) >= len(self._fields) * _ROWS_AT_ONCE:
            self._flush()

    def _flush(self) -> None:
        rows = np.array(self._waiting, np.int64).reshape(-1, len(self._fields))
        self._waiting.clear()
        buckets = (rows[:, 0] % _BUCKETS).astype(np.uint8)
        parts = np.split(rows[buckets.argsort(kind="stable")], np.bincount(buckets).cumsum()[:-1])
        blobs = [(bucket, part.tobytes()) for bucket, part in enumerate(parts)]
        self._db.executemany(f"INSERT INTO {self._table} VALUES (?, ?)", blobs)

    def __iter__(self) -> Iterator[NDArray[Any]]:
        if self._waiting:
            self._flush()
        for bucket in range(_BUCKETS):
            parts = self._db.execute(f"SELECT rows FROM {self._table} WHERE bucket = ?", (bucket,))
            if rows := b"".join(part for (part,) in parts):
                yield np.frombuffer(rows, [(field, np.int64) for field in self._fields])


class SenseNumberDetector:
    """Judges whether a batch's ids are sense numbers. Ids that start with a digit are judged apart from others.

    An id clashes if it has different descriptions under different expressions. That alone may be one entity with
    two names. The ids are sense numbers if most entries have a clashing one that a numbering would explain: a small
    one such as `1`, `s2` or `b`, one with very many descriptions, or a bare number that another file uses too.

    Hashes of the texts are kept on disk, in buckets by id. They sort far faster than text, and at 64 bits do not
    collide by chance.
    """

    def __init__(self, db: sqlite3.Connection) -> None:
        self._senses = _Buckets(db, "ids", _SENSE_FIELDS)
        self._verdicts = _Buckets(db, "id_verdicts", _VERDICT_FIELDS)
        self.numbered: dict[int, set[int]] = {}
        """After `judge`: for each batch that has sense numbers, their kinds."""
        self.shared = 0
        """After `judge`: the number of clashing ids that stay as they are."""

    def add(self, key: str, batch: int, entry: Entry) -> None:
        """Take the senses of a part of an entry. `key` is its `entry_key`, and `batch` the number of its source."""
        language, entry_hash = key.partition("\t")[0], hash(key)
        values: list[int] = []
        for sense in entry.senses:
            id_ = sense.id
            if sense.description and (kind := _kind(id_)) != _DERIVED:
                scope = (language, id_, -1 if id_.isdigit() else batch)
                values += (hash(scope), batch, kind, not _has_large_number(id_), entry_hash, hash(sense.description))
        if values:
            self._senses.add(values)

    def judge(self) -> None:
        """Fill `numbered` and `shared`. Call it once, after the last `add`."""
        if not any(_clashes(senses).any() for senses in self._senses):
            return
        for senses in self._senses:
            verdicts = np.column_stack((senses["entry"], senses["batch"], senses["kind"], _restarts(senses)))
            self._verdicts.add(verdicts.ravel().tolist())
        entries: Counter[tuple[int, int]] = Counter()
        restarting: Counter[tuple[int, int]] = Counter()
        for verdicts in self._verdicts:
            entries.update(_entry_groups(verdicts))
            restarting.update(_entry_groups(verdicts[verdicts["restarts"] > 0]))
        for (batch, kind), count in restarting.items():
            if count > entries[batch, kind] / 2:
                self.numbered.setdefault(batch, set()).add(kind)
        for senses in self._senses:
            for batch, kinds in self.numbered.items():
                senses = senses[(senses["batch"] != batch) | ~np.isin(senses["kind"], list(kinds))]
            self.shared += len(np.unique(senses["id"][_clashes(senses)]))


def _entry_groups(verdicts: NDArray[Any]) -> Iterator[tuple[int, int]]:
    """A batch and a kind of id, once for each entry that has such an id from that batch."""
    return ((batch, kind) for _, batch, kind in set(verdicts[["entry", "batch", "kind"]].tolist()))


def _kind(id_: str) -> int:
    return _DERIVED if len(id_) == 16 and _is_derived(id_) else _NUMBER if id_[:1].isdigit() else _NAME


def _distinct_per_id(senses: NDArray[Any], field: str) -> NDArray[Any]:
    """For each sense, how many different values of a field the senses with its id have."""
    _, same_id = np.unique(senses["id"], return_inverse=True)
    _, distinct = np.unique(senses["id"] ^ senses[field], return_index=True)
    return np.bincount(same_id[distinct])[same_id]


def _clashes(senses: NDArray[Any]) -> NDArray[Any]:
    return (_distinct_per_id(senses, "entry") > 1) & (_distinct_per_id(senses, "description") > 1)


def _restarts(senses: NDArray[Any]) -> NDArray[Any]:
    """For each sense, whether its id clashes as a sense number would."""
    many_descriptions = _distinct_per_id(senses, "description") > _MOST_DESCRIPTIONS
    restarts: NDArray[Any] = _clashes(senses) & (
        (senses["is_small"] > 0) | many_descriptions | (_distinct_per_id(senses, "batch") > 1)
    )
    return restarts


def qualify_ids(entry: Entry, kinds: Collection[int]) -> Entry:
    """The entry with `expression#id` for each id of these kinds, which `SenseNumberDetector.numbered` gives."""
    ids = {s.id: f"{s.spelling or entry.expression}#{s.id}" if _kind(s.id) in kinds else s.id for s in entry.senses}
    return replace(
        entry,
        senses=tuple([replace(sense, id=ids[sense.id]) for sense in entry.senses]),
        labels=entry.labels and tuple([ids[label] for label in entry.labels]),
        derivations=tuple([(ids[parent], ids[child]) for parent, child in entry.derivations]),
    )
