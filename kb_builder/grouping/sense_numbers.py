"""Finding the sources whose ids are sense numbers, which restart in each entry, and making those ids unique."""

import re
import sqlite3
from collections import Counter
from collections.abc import Callable, Collection, Iterator
from itertools import compress
from typing import Any

import numpy as np
from msgspec.structs import replace
from numpy.typing import NDArray

from spacy_primal.entries import Entry

_SENSE_FIELDS = ("id", "group", "is_first", "entry", "description")
_VERDICT_FIELDS = ("entry", "group", "id", "is_repeated", "restarts")
_ROWS_AT_ONCE = 2**16
_SENSES_AT_ONCE = 2**11
_BUCKETS = 256
_MOST_DESCRIPTIONS = 10
"""An entity may be described anew under each of its names, but not in more ways than this."""
_KINDS = 2
"""A *group* is a batch's ids of one kind: 1 for those that start with a digit, and 0 for the others."""
_is_derived = re.compile("[0-9a-f]{16}").fullmatch
_is_first = re.compile(r"\D*0*[01](?:\D+0*[01])*\D*|\W*[aiAI一①]\W*").fullmatch


class _Buckets:
    """Rows of integers on disk. Those that agree in the first field, a hash, come back in one array."""

    def __init__(self, db: sqlite3.Connection, table: str, fields: tuple[str, ...]) -> None:
        db.execute(f"CREATE TABLE IF NOT EXISTS {table} (bucket, rows)")
        db.execute(f"CREATE INDEX IF NOT EXISTS {table}_by_bucket ON {table} (bucket)")
        self._db, self._table, self._fields = db, table, fields
        self._waiting: list[NDArray[np.int64]] = []

    def add(self, rows: NDArray[np.int64]) -> None:
        """Take some rows."""
        self._waiting.append(rows)
        if sum(map(len, self._waiting)) >= _ROWS_AT_ONCE:
            self.flush()

    def flush(self) -> None:
        """Write the rows that wait."""
        if not self._waiting:
            return
        rows = np.concatenate(self._waiting)
        self._waiting.clear()
        buckets = (rows[:, 0] % _BUCKETS).astype(np.uint8)
        parts = np.split(rows[buckets.argsort(kind="stable")], np.bincount(buckets).cumsum()[:-1])
        blobs = [(bucket, part.tobytes()) for bucket, part in enumerate(parts) if len(part)]
        self._db.executemany(f"INSERT INTO {self._table} VALUES (?, ?)", blobs)

    def __iter__(self) -> Iterator[NDArray[Any]]:
        self.flush()
        for bucket in range(_BUCKETS):
            parts = self._db.execute(f"SELECT rows FROM {self._table} WHERE bucket = ?", (bucket,))
            if rows := b"".join(part for (part,) in parts):
                yield np.frombuffer(rows, [(field, np.int64) for field in self._fields])


class SenseNumberDetector:
    """Judges whether a batch's ids are sense numbers. Ids that start with a digit are judged apart from others.

    An id is *repeated* if it stands under several expressions, with different descriptions or with none at all. That
    alone may be one entity with two names. The ids are sense numbers if either of these holds:

    - Most entries have a repeated id that a numbering would explain: a first one such as `1`, `s1` or `a`, one with
      very many descriptions, or a bare number that another file describes otherwise.
    - One repeated id is in most entries, and entries go on from it to further repeated ids, as in `10`, `20`.

    Hashes of the texts are kept on disk, in buckets by id. They sort far faster than text, and at 64 bits do not
    collide by chance.
    """

    def __init__(self, db: sqlite3.Connection) -> None:
        self._senses = _Buckets(db, "ids", _SENSE_FIELDS)
        self._verdicts = _Buckets(db, "id_verdicts", _VERDICT_FIELDS)
        self._ids: list[str] = []
        self._descriptions: list[str] = []
        self._parts: list[int] = []
        self.numbered: dict[int, set[int]] = {}
        """After `judge`: for each batch that has sense numbers, their kinds."""
        self.shared = 0
        """After `judge`: the number of ids that stay, though their descriptions differ between expressions."""

    def add(self, key: str, batch: int, entry: Entry) -> None:
        """Take the senses of a part of an entry. `key` is its `entry_key`, and `batch` the number of its source."""
        for sense in entry.senses:
            self._ids.append(sense.id)
            self._descriptions.append(sense.description)
        self._parts += (len(entry.senses), batch, hash(key.partition("\t")[0]), hash(key))
        if len(self._ids) >= _SENSES_AT_ONCE:
            self._store()

    def _store(self) -> None:
        """Hash the waiting senses column by column, which is faster than one by one."""
        ids = self._ids
        parts = np.array(self._parts, np.int64).reshape(-1, 4)
        batch, language, entry = parts[:, 1:].repeat(parts[:, 0], axis=0).T
        # Only a bare number means the same in every file.
        scope = _column(hash, ids) + language + np.where(_column(str.isdigit, ids), -1, batch)
        group = batch * _KINDS + np.char.isdigit(np.array(ids, "U1"))
        is_first = _column(set(filter(_is_first, set(ids))).__contains__, ids)
        rows = np.column_stack((scope, group, is_first, entry, _column(hash, self._descriptions)))
        is_derived = _column(len, ids) == 16
        is_derived[is_derived] = [bool(_is_derived(id_)) for id_ in compress(ids, is_derived.tolist())]
        self._senses.add(rows[~is_derived])
        self._ids, self._descriptions, self._parts = [], [], []

    def flush(self) -> None:
        """Write what waits. Call it after the last `add`."""
        self._store()
        self._senses.flush()

    def judge(self) -> None:
        """Fill `numbered` and `shared` from all that detectors have written to the database. Call it once."""
        if not any(_Ids(senses).is_repeated.any() for senses in self._senses):
            return
        widest: Counter[int] = Counter()
        for senses in self._senses:
            ids = _Ids(senses)
            columns = (senses["entry"], senses["group"], senses["id"], ids.is_repeated, ids.restarts())
            self._verdicts.add(np.column_stack(columns))
            widest |= _widest(senses[ids.is_repeated])
        entries, restarting, further = Counter[int](), Counter[int](), Counter[int]()
        for verdicts in self._verdicts:
            repeated = verdicts[verdicts["is_repeated"] > 0]
            entries += _per_group(verdicts, "entry")
            restarting += _per_group(verdicts[verdicts["restarts"] > 0], "entry")
            further += _per_group(repeated, "entry", "id") - _per_group(repeated, "entry")
        groups = [
            group
            for group, count in entries.items()
            if restarting[group] > count / 2 or (widest[group] > count / 2 and further[group] > 1)
        ]
        for group in groups:
            self.numbered.setdefault(group // _KINDS, set()).add(group % _KINDS)
        for senses in self._senses if len(groups) < len(entries) else ():
            kept = senses[~np.isin(senses["group"], groups) & (senses["description"] != hash(""))]
            self.shared += len(np.unique(kept["id"][_Ids(kept).is_repeated]))


class _Ids:
    """What the senses of a bucket show about their ids. Each array has a value for each sense."""

    def __init__(self, senses: NDArray[Any]) -> None:
        self._senses = senses
        _, self._same_id = np.unique(senses["id"], return_inverse=True)
        self._is_described = senses["description"] != hash("")
        self._descriptions = self._distinct("description", self._is_described)
        self.is_repeated = (self._distinct("entry") > 1) & (self._descriptions != 1)

    def restarts(self) -> NDArray[Any]:
        """Whether the id is repeated as a sense number would be."""
        is_in_other_files = self._distinct("group", self._is_described) > 1
        is_explained = (self._senses["is_first"] > 0) | (self._descriptions > _MOST_DESCRIPTIONS) | is_in_other_files
        return np.asarray(self.is_repeated & is_explained)

    def _distinct(self, field: str, among: NDArray[Any] | slice = slice(None)) -> NDArray[Any]:
        """How many different values of a field the senses with the same id have."""
        _, distinct = np.unique((self._senses["id"] ^ self._senses[field])[among], return_index=True)
        return np.bincount(self._same_id[among][distinct], minlength=len(self._senses))[self._same_id]


def _column(function: Callable[[str], int], texts: list[str]) -> NDArray[np.int64]:
    return np.fromiter(map(function, texts), np.int64, len(texts))


def _distinct_rows(rows: NDArray[Any], *fields: str) -> NDArray[Any]:
    """One row for each group and combination of these fields, which hold hashes."""
    _, distinct = np.unique(sum((rows[field] for field in fields), rows["group"]), return_index=True)
    return rows.take(distinct)


def _per_group(rows: NDArray[Any], *fields: str) -> Counter[int]:
    """For each group, how many combinations of these fields it has."""
    return Counter(dict(enumerate(np.bincount(_distinct_rows(rows, *fields)["group"]).tolist())))


def _widest(senses: NDArray[Any]) -> Counter[int]:
    """For each group, the greatest number of entries that have one id."""
    rows = _distinct_rows(senses, "id", "entry")
    _, first, entries = np.unique(rows["id"] + rows["group"], return_index=True, return_counts=True)
    order = entries.argsort()  # a group's greatest number comes last, and so stays
    return Counter(dict(zip(rows["group"][first[order]].tolist(), entries[order].tolist(), strict=True)))


def qualify_ids(entry: Entry, kinds: Collection[int]) -> Entry:
    """The entry with `expression#id` for each id of these kinds, which `SenseNumberDetector.numbered` gives."""
    ids = {sense.id: sense.id for sense in entry.senses}
    for sense in entry.senses:
        if sense.id[:1].isdigit() in kinds and not _is_derived(sense.id):
            ids[sense.id] = f"{sense.spelling or entry.expression}#{sense.id}"
    return replace(
        entry,
        senses=tuple([replace(sense, id=ids[sense.id]) for sense in entry.senses]),
        labels=entry.labels and tuple([ids[label] for label in entry.labels]),
        derivations=tuple([(ids[parent], ids[child]) for parent, child in entry.derivations]),
    )
