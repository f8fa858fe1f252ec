"""Copying ranked entries from a finished KB into a draft, as an update does, without decoding them."""

import sqlite3
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from spacy_primal.kb.connection import damage, read_only_uri
from spacy_primal.kb.entities import ENTITY_FIELDS
from spacy_primal.kb.rows import RANKS, SENSE_VECTORS
from spacy_primal.kb.writer import Draft, StoredEntry

_RUN = "entry BETWEEN :first AND :last"
_COPY_ENTRIES = f"""
    INSERT INTO main.entries
    SELECT entry + :shift, key, language, expression, lang, has_primal, basis, label_source, digest
    FROM old.entries WHERE {_RUN}
"""
_COPY_ENTITIES = f"""
    INSERT INTO main.entities SELECT (entry + :shift) * {RANKS} + rank, {ENTITY_FIELDS}
    FROM old.senses CROSS JOIN old.entities USING (entity) WHERE {_RUN}
"""
_COPY_SENSES = f"""
    INSERT INTO main.senses
    SELECT entry + :shift, rank, (entry + :shift) * {RANKS} + rank, differences, count, spelling, by_alias,
           score, coalesce(unadapted, prior), derived_from, votes, NULL
    FROM old.senses WHERE {_RUN}
"""
_COPY_VECTORS = f"""
    INSERT INTO main.learned SELECT kind, entry + :shift, value FROM old.learned WHERE kind = {SENSE_VECTORS} AND {_RUN}
"""


class OldKb:
    """A KB of today's format, attached to a draft."""

    def __init__(self, db: sqlite3.Connection) -> None:
        self._db = db

    def entries(self) -> Iterator[tuple[str, StoredEntry]]:
        """Each entry's `entry_key` and stored facts, in order."""
        query = "SELECT language || char(9) || key, entry, digest, label_source FROM old.entries ORDER BY entry"
        return ((key, StoredEntry(*facts)) for key, *facts in self._db.execute(query))

    def copy(self, run: range, shift: int, senses: int, renamed: Sequence[tuple[str | None, int]]) -> None:
        """Copy a run of entries, with the priors that they had before any adapting.

        Args:
            run: The entries' numbers in the old KB.
            shift: What is added to give their numbers in the draft.
            senses: How many senses they must have.
            renamed: Pairs of a `label_source` and the new number of the entry that gets it.
        """
        bounds = {"first": run.start, "last": run.stop - 1, "shift": shift}
        copied = [self._db.execute(sql, bounds).rowcount for sql in (_COPY_ENTRIES, _COPY_ENTITIES, _COPY_SENSES)]
        if copied != [len(run), senses, senses]:
            raise sqlite3.IntegrityError("senses are missing")
        self._db.execute(_COPY_VECTORS, bounds)
        self._db.executemany("UPDATE main.entries SET label_source = ? WHERE entry = ?", renamed)


@contextmanager
def attached(draft: Draft, path: Path) -> Iterator[OldKb]:
    """Yield the KB at `path`, from which entries can be copied into the draft. Damage to it is a `PrimalError`."""
    try:
        draft.db.execute("ATTACH ? AS old", (read_only_uri(path.resolve()),))
        yield OldKb(draft.db)
    except sqlite3.DatabaseError as error:
        if isinstance(error, sqlite3.OperationalError):  # the draft's disk is full
            raise
        raise damage(path, error, "build it afresh instead of updating it") from error
