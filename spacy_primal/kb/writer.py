"""Writing a KB: a hidden draft that takes the place of the old file once it is whole."""

import errno
import sqlite3
import time
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from pathlib import Path
from typing import NamedTuple
from zlib import crc32

import msgspec

from spacy_primal._files.outputs import put_in_place, replacing_file, sole_writer, start_draft
from spacy_primal._files.paths import StrPath
from spacy_primal.entries import RankedEntry
from spacy_primal.errors import PrimalError
from spacy_primal.kb.connection import sqlite_uri
from spacy_primal.kb.entities import UNMERGE, merge_entities
from spacy_primal.kb.format import APPLICATION_ID, FORMAT_VERSION, KbInfo, StoredMark, is_kb
from spacy_primal.kb.matcher import compile_matcher
from spacy_primal.kb.rows import RANKS, SENSE_VECTORS, Rows, as_rows
from spacy_primal.kb.store import KnowledgeBase

Priors = Mapping[tuple[str, str], Sequence[float]]
"""The senses' priors in order of rank, by their entry's key and base language."""
NewPriors = Callable[[KnowledgeBase], Priors]

_SECONDS_BETWEEN_SAVES = 1
_UNFINISH = f"""
    PRAGMA secure_delete = ON; BEGIN; DELETE FROM info; DELETE FROM matcher; DELETE FROM marks;
    DELETE FROM learned WHERE kind != {SENSE_VECTORS}; DELETE FROM learned_kinds WHERE kind != {SENSE_VECTORS};
    UPDATE senses SET prior = unadapted, unadapted = NULL WHERE entry IN adapted; DELETE FROM adapted; {UNMERGE}
"""
_MARK_ENTRY = """
    INSERT INTO marks
    SELECT lang, expression, label_source, CASE WHEN has_primal THEN id END,
           coalesce(json_extract(differences, '$.description'), description)
    FROM entries JOIN senses USING (entry) JOIN entities USING (entity) WHERE entry = ? AND rank = 1
"""


class StoredEntry(NamedTuple):
    """What tells whether a stored entry is the one that the sources give now."""

    number: int
    digest: bytes | None
    label_source: str | None


def refuse_foreign_target(path: StrPath) -> None:
    """Refuse to put a KB where something else stands."""
    target = Path(path)
    if target.exists() and not (target.is_file() and (target.stat().st_size == 0 or is_kb(target))):
        raise PrimalError(f"{path} exists and is not a KB.\nChoose another output path, or remove it first.")


class Draft:
    """A KB that is being written. Entries may come in any order, and must end up numbered from 1 with no gap."""

    def __init__(self, db: sqlite3.Connection, path: Path, saved: bool) -> None:
        self.db = db
        self.path = path
        self.saved = saved
        """Whether the file holds work that a later build could go on from."""
        self._unsaved_since = time.monotonic()

    def add(self, rows: Rows) -> None:
        """Insert ranked entries."""
        for table, own in zip(Rows._fields, rows, strict=True):
            if own:
                self.db.executemany(f"INSERT INTO {table} VALUES ({', '.join('?' * len(own[0]))})", own)

    def declare_sense_vectors(self, fingerprint: str) -> None:
        """Record which weights make the senses' vectors that the rows bring."""
        self.db.execute("REPLACE INTO main.learned_kinds VALUES (?, 'sense vectors', ?)", (SENSE_VECTORS, fingerprint))

    def add_marks(self, marked_entries: Iterable[int], unmatched: Iterable[StoredMark]) -> None:
        """Record the numbers of the entries that a mark decided, and the marks whose senses the sources lack."""
        self.db.executemany("INSERT INTO marks VALUES (?, ?, ?, ?, ?)", map(msgspec.structs.astuple, unmatched))
        self.db.executemany(_MARK_ENTRY, zip(marked_entries))

    @contextmanager
    def stored_entries(self) -> Iterator[Iterator[StoredEntry]]:
        """Yield the entries that an earlier build saved, in order."""
        with closing(self.db.execute("SELECT entry, digest, label_source FROM main.entries ORDER BY entry")) as rows:
            yield map(StoredEntry._make, rows)

    def drop_after(self, number: int) -> None:
        """Remove the entries with higher numbers."""
        self.db.execute("DELETE FROM main.entities WHERE entity >= ?", ((number + 1) * RANKS,))
        for table in ("learned", "senses", "entries"):
            self.db.execute(f"DELETE FROM main.{table} WHERE entry > ?", (number,))

    def checkpoint(self) -> None:
        """Make what was added outlast a kill, unless that was done a moment ago."""
        if time.monotonic() - self._unsaved_since >= _SECONDS_BETWEEN_SAVES:
            self._commit()
            self.saved = True
            self._unsaved_since = time.monotonic()

    def finish(self, info: KbInfo, new_priors: NewPriors | None = None) -> KbInfo:
        """Make it a KB, and return `info` with the totals.

        `new_priors` is shown that KB, and the priors that it gives are stored.
        """
        db = self.db
        merged = merge_entities(db)
        info = summarise(db, info)
        db.execute(f"PRAGMA application_id = {APPLICATION_ID}")
        if new_priors is not None:
            self._commit()
            with KnowledgeBase.open(self.path) as kb:
                revised = new_priors(kb)
            self._set_priors(revised)
        db.execute("COMMIT")
        # Merged rows leave gaps, and a resumed draft may have held more than the sources do now.
        if merged or db.execute("PRAGMA freelist_count").fetchone()[0]:
            db.execute("VACUUM")
        return info

    def _commit(self) -> None:
        self.db.execute("COMMIT")
        self.db.execute("BEGIN")

    def _set_priors(self, revised: Priors) -> None:
        for name, priors in revised.items():
            (entry,) = self.db.execute("SELECT entry FROM entries WHERE key = ? AND language = ?", name).fetchone()
            self.db.execute("INSERT INTO adapted VALUES (?)", (entry,))
            self.db.executemany(
                "UPDATE senses SET unadapted = prior, prior = ? WHERE entry = ? AND rank = ?",
                [(prior, entry, rank) for rank, prior in enumerate(priors, 1)],
            )


def summarise(db: sqlite3.Connection, info: KbInfo) -> KbInfo:
    """Store the matcher of a KB's entries, and `info` with their totals, which is also returned."""
    languages = dict(db.execute("SELECT language, count(*) FROM entries GROUP BY language ORDER BY language"))
    (senses,) = db.execute("SELECT count(*) FROM senses").fetchone()
    info = msgspec.structs.replace(info, entries=sum(languages.values()), senses=senses, languages=languages)
    trie = compile_matcher(db.execute("SELECT key, language, expression FROM entries")).tobytes()
    db.execute("REPLACE INTO matcher (rowid, trie, checksum) VALUES (1, ?, ?)", (trie, crc32(trie)))
    db.execute("REPLACE INTO info (rowid, json) VALUES (1, ?)", (msgspec.json.encode(info).decode(),))
    return info


@contextmanager
def drafting(path: StrPath, *, resume: bool = False) -> Iterator[Draft]:
    """Yield a draft, which the block must finish, and then put it at `path`.

    With `resume`, the draft has the entries that an earlier one saved. What is saved stays if the block fails, unless
    the disk is the cause: a hidden file must not keep it full.
    """
    refuse_foreign_target(path)
    with sole_writer(path) as (target, file):
        draft = None
        try:
            resumed = resume and _is_sound_draft(file)
            if not resumed:
                _discard(file)
                start_draft(file, target)
            with closing(connect(file)) as db:
                db.executescript(_UNFINISH if resumed else _schema())
                draft = Draft(db, file, resumed)
                yield draft
            refuse_foreign_target(path)  # hours may have passed
            _forget_commits(file)
            put_in_place(file, target)
        except (sqlite3.OperationalError, OSError) as error:
            # Some file systems report a lack of space only when the file is flushed.
            if isinstance(error, OSError) and error.errno not in (errno.ENOSPC, errno.EDQUOT):
                raise
            draft = None
            raise PrimalError(
                f"Could not write {path}: {error}.\nFree some disk space, or choose another path."
            ) from error
        finally:
            if draft is None or not draft.saved:
                _discard(file)


def write_kb(
    path: StrPath, entries: Iterable[RankedEntry], info: KbInfo, *, new_priors: NewPriors | None = None
) -> KbInfo:
    """Stream ranked entries into a KB that replaces `path` once it is whole. Returns `info` with the totals."""
    with drafting(path) as draft:
        for number, entry in enumerate(entries, 1):
            draft.add(as_rows([(number, None, entry)]))
        return draft.finish(info, new_priors)


def copy_kb(kb: KnowledgeBase, path: Path) -> None:
    """Write a copy of the KB's file as it was when opened."""
    if not kb.connection.is_at(path):  # Windows would refuse to replace the open file with itself
        with replacing_file(path) as draft, draft.open("wb") as copy:
            kb.connection.copy_to(copy)


def connect(file: Path) -> sqlite3.Connection:
    """A connection that writes, and leaves transactions to its user."""
    return sqlite3.connect(sqlite_uri(file), uri=True, isolation_level=None)


def _schema() -> str:
    tables = Path(__file__).with_name("schema.sql").read_text("utf-8")
    return f"PRAGMA page_size = 8192; BEGIN; PRAGMA user_version = {FORMAT_VERSION}; {tables}"


def _is_sound_draft(file: Path) -> bool:
    """Opening the file also takes back a commit that a kill cut short."""
    if file.is_symlink() or not file.is_file():
        return False
    try:
        with closing(connect(file)) as db:
            found = db.execute("SELECT * FROM pragma_user_version, pragma_quick_check(1)").fetchall()
    except sqlite3.DatabaseError:
        return False
    return found == [(FORMAT_VERSION, "ok")]


def _forget_commits(file: Path) -> None:
    """Reset the header's two counts of commits (https://sqlite.org/fileformat.html), which depend on timing."""
    with file.open("rb+") as header:
        for offset in (24, 92):
            header.seek(offset)
            header.write((1).to_bytes(4))


def _discard(file: Path) -> None:
    file.unlink(missing_ok=True)
    file.with_name(f"{file.name}-journal").unlink(missing_ok=True)
