"""Not ranking again what an interrupted build, or the KB that is being replaced, has ranked in the same way."""

import sqlite3
from collections.abc import Iterable, Iterator
from contextlib import closing
from hashlib import sha256
from itertools import chain
from pathlib import Path

from kb_builder.building.choice import Choice
from kb_builder.building.tasks import Item
from kb_builder.grouping.packing import Packed
from spacy_primal._compute.progress import Progress
from spacy_primal.errors import PrimalError
from spacy_primal.kb.connection import read_only_uri
from spacy_primal.kb.store import KnowledgeBase
from spacy_primal.kb.writer import Draft

_DIGEST_BYTES = 16
_LONGEST_RUN = 5000
"""Entries that are copied at once. It bounds the time for which progress stands still and Ctrl-C waits."""
_COPY_ENTRIES = """
    INSERT INTO main.entries
    SELECT entry + :shift, key, language, expression, lang, has_primal, basis, label_source, digest
    FROM old.entries WHERE entry BETWEEN :first AND :last
"""
_COPY_SENSES = """
    INSERT INTO main.senses
    SELECT entry + :shift, rank, id, description, title, aliases, iri, count, spelling, by_alias,
           score, coalesce(unadapted, prior), derived_from, votes, NULL
    FROM old.senses WHERE entry BETWEEN :first AND :last
"""


def numbered(entries: Iterable[Packed], choice: Choice) -> Iterator[Item]:
    """Give each entry its number, and a digest of all that decides its ranking."""
    signed = sha256(choice.signature)
    for number, entry in enumerate(entries, 1):
        digest = signed.copy()
        digest.update(entry.content)
        digest.update(b"ordered" if entry.ordered else b"")
        yield Item(number, digest.digest()[:_DIGEST_BYTES], entry)


def resume(draft: Draft, items: Iterator[Item]) -> tuple[int, Iterator[Item]]:
    """Keep the draft's entries as far as they agree with the items. Returns their number, and the other items."""
    kept, differing = 0, []
    with closing(draft.db.execute("SELECT entry, digest, label_source FROM main.entries ORDER BY entry")) as saved:
        for item in items:
            if saved.fetchone() != (item.number, item.digest, item.entry.label_source):
                differing.append(item)
                break
            kept += 1
    for table in ("senses", "entries"):
        draft.db.execute(f"DELETE FROM main.{table} WHERE entry > ?", (kept,))
    return kept, chain(differing, items)


class Update:
    """Copies into a draft the entries of the old KB that have not changed."""

    def __init__(self, draft: Draft, old: Path) -> None:
        self._db = draft.db
        self._old = old
        self.copied = 0

    @classmethod
    def of(cls, draft: Draft, old: Path, choice: Choice, progress: Progress) -> "Update | None":
        """None, with a note of the reason, where nothing can be reused."""
        try:
            with KnowledgeBase.open(old) as kb:
                if not kb.info.model or (kb.info.model, kb.info.scorer) == (choice.model, choice.scorer):
                    return cls(draft, old)
            reason = f"Another model or scorer ranked {old}."
        except PrimalError as error:
            reason = str(error).splitlines()[0] + (" Any marks that it held are not kept." if old.exists() else "")
        progress.note(f"{reason} Every entry is ranked.")
        return None

    def changed(self, items: Iterable[Item]) -> Iterator[Item]:
        """Stream the items that must be ranked, and copy the others on the way."""
        try:
            self._db.execute("ATTACH ? AS old", (read_only_uri(self._old.resolve()),))
            yield from self._changed(items)
        except sqlite3.DatabaseError as error:
            if error.sqlite_errorcode & 0xFF != sqlite3.SQLITE_CORRUPT:
                raise
            raise PrimalError(f"{self._old} is damaged: {error}.\nBuild it again without --update.") from error

    def _changed(self, items: Iterable[Item]) -> Iterator[Item]:
        # Both sides are sorted by this key, so one pass over each joins them.
        old = self._db.execute(
            "SELECT language || char(9) || key, entry, digest, label_source FROM old.entries ORDER BY entry"
        )
        row = old.fetchone()
        first = length = shift = 0
        renamed: list[tuple[str | None, int]] = []
        for item in items:
            number, digest, entry = item
            while row is not None and row[0] < entry.key:
                row = old.fetchone()
            if row is None or row[2] != digest:
                yield item
                continue
            if (row[1], number - row[1]) != (first + length, shift) or length == _LONGEST_RUN:
                self._copy(first, length, shift, renamed)
                first, length, shift, renamed = row[1], 0, number - row[1], []
            length += 1
            if row[3] != entry.label_source:
                renamed.append((entry.label_source, number))
        self._copy(first, length, shift, renamed)

    def _copy(self, first: int, length: int, shift: int, renamed: list[tuple[str | None, int]]) -> None:
        run = {"first": first, "last": first + length - 1, "shift": shift}
        self._db.execute(_COPY_ENTRIES, run)
        self._db.execute(_COPY_SENSES, run)
        self._db.executemany("UPDATE main.entries SET label_source = ? WHERE entry = ?", renamed)
        self.copied += length
