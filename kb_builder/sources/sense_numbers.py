"""Finding the sources whose ids are sense numbers, which restart in each entry, and making those ids unique."""

import re
import sqlite3
from collections.abc import Collection, Iterator
from typing import TYPE_CHECKING, Any

from msgspec.structs import replace

from spacy_primal.entries import Entry

if TYPE_CHECKING:
    from numpy.typing import NDArray

_FIELDS = ("id", "batch", "kind", "is_small", "entry", "description")
_SENSES_AT_ONCE = 2**16
_BUCKETS = 256
_MOST_DESCRIPTIONS = 10
"""An entity may be described anew under each of its names, but not in more ways than this."""
_NUMBER, _NAME, _DERIVED = range(3)
_is_derived = re.compile("[0-9a-f]{16}").fullmatch
_has_large_number = re.compile(r"[1-9]\d").search


class IdCheck:
    """Judges whether a batch's ids are sense numbers. Ids that start with a digit are judged apart from others.

    An id clashes if it has different descriptions under different expressions. That alone may be one entity with
    two names. The ids are sense numbers if most entries have a clashing one that a numbering would explain: a small
    one such as `1`, `s2` or `b`, one with very many descriptions, or a bare number that another file uses too.

    Hashes of the texts are kept on disk, in buckets by id. They sort far faster than text, and at 64 bits do not
    collide by chance.
    """

    def __init__(self, db: sqlite3.Connection) -> None:
        db.execute("CREATE TABLE ids (bucket, hashes)")
        self._db = db
        self._waiting: list[int] = []
        self.numbered: dict[int, set[int]] = {}
        """After `judge`: for each batch that has sense numbers, their kinds."""
        self.shared = 0
        """After `judge`: the number of clashing ids that stay as they are."""

    def add(self, key: str, batch: int, entry: Entry) -> None:
        """Take the senses of a part of an entry. `key` is its `entry_key`, and `batch` the number of its source."""
        waiting, language, entry_hash = self._waiting, key.partition("\t")[0], hash(key)
        for sense in entry.senses:
            id_ = sense.id
            if sense.description and (kind := _kind(id_)) != _DERIVED:
                scope = (language, id_, -1 if id_.isdigit() else batch)
                waiting += (hash(scope), batch, kind, not _has_large_number(id_), entry_hash, hash(sense.description))
        if len(waiting) >= len(_FIELDS) * _SENSES_AT_ONCE:
            self._flush()

    def _flush(self) -> None:
        import numpy as np

        rows = np.array(self._waiting, np.int64).reshape(-1, len(_FIELDS))
        self._waiting.clear()
        buckets = (rows[:, 0] % _BUCKETS).astype(np.uint8)
        parts = np.split(rows[buckets.argsort(kind="stable")], np.bincount(buckets).cumsum()[:-1])
        self._db.executemany("INSERT INTO ids VALUES (?, ?)", [(n, part.tobytes()) for n, part in enumerate(parts)])

    def judge(self) -> None:
        """Fill `numbered` and `shared`. Call it once, after the last `add`."""
        if self._waiting:
            self._flush()
        self._db.execute("CREATE INDEX ids_by_bucket ON ids (bucket)")
        if not any(_clashes(senses).any() for senses in self._buckets()):
            return
        self._db.execute("CREATE TABLE restarts (batch, kind, entry, restarts)")
        for senses in self._buckets():
            columns = (senses["batch"], senses["kind"], senses["entry"], _restarts(senses))
            rows = zip(*(column.tolist() for column in columns), strict=True)
            self._db.executemany("INSERT INTO restarts VALUES (?, ?, ?, ?)", rows)
        for batch, kind in self._db.execute("""
            SELECT batch, kind FROM (SELECT batch, kind, max(restarts) AS restarts FROM restarts GROUP BY 1, 2, entry)
            GROUP BY 1, 2 HAVING avg(restarts) > 0.5
        """):
            self.numbered.setdefault(batch, set()).add(kind)
        for senses in self._buckets():
            for batch, kinds in self.numbered.items():
                for kind in kinds:
                    senses = senses[(senses["batch"] != batch) | (senses["kind"] != kind)]
            self.shared += len(set(senses["id"][_clashes(senses)].tolist()))

    def _buckets(self) -> Iterator["NDArray[Any]"]:
        import numpy as np

        for bucket in range(_BUCKETS):
            parts = self._db.execute("SELECT hashes FROM ids WHERE bucket = ?", (bucket,))
            if hashes := b"".join(part for (part,) in parts):
                yield np.frombuffer(hashes, [(field, np.int64) for field in _FIELDS])


def _kind(id_: str) -> int:
    return _DERIVED if len(id_) == 16 and _is_derived(id_) else _NUMBER if id_[:1].isdigit() else _NAME


def _variety(senses: "NDArray[Any]", field: str) -> "NDArray[Any]":
    """For each sense, how many different values of a field the senses with its id have."""
    import numpy as np

    _, same_id = np.unique(senses["id"], return_inverse=True)
    _, distinct = np.unique(senses["id"] ^ senses[field], return_index=True)
    return np.bincount(same_id[distinct])[same_id]


def _clashes(senses: "NDArray[Any]") -> "NDArray[Any]":
    return (_variety(senses, "entry") > 1) & (_variety(senses, "description") > 1)


def _restarts(senses: "NDArray[Any]") -> "NDArray[Any]":
    """For each sense, whether its id clashes as a sense number would."""
    many_descriptions = _variety(senses, "description") > _MOST_DESCRIPTIONS
    restarts: NDArray[Any] = _clashes(senses) & (
        (senses["is_small"] > 0) | many_descriptions | (_variety(senses, "batch") > 1)
    )
    return restarts


def qualify_ids(entry: Entry, kinds: Collection[int]) -> Entry:
    """The entry with `expression#id` for each id of these kinds, which `IdCheck.numbered` gives."""
    ids = {s.id: f"{s.spelling or entry.expression}#{s.id}" if _kind(s.id) in kinds else s.id for s in entry.senses}
    return replace(
        entry,
        senses=tuple([replace(sense, id=ids[sense.id]) for sense in entry.senses]),
        labels=entry.labels and tuple([ids[label] for label in entry.labels]),
        derivations=tuple([(ids[parent], ids[child]) for parent, child in entry.derivations]),
    )
