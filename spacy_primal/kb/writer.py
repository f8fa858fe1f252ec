"""Writing ranked entries into a new KB file."""

import sqlite3
from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import closing
from pathlib import Path

import msgspec

from spacy_primal.entries import RankedEntry
from spacy_primal.errors import PrimalError
from spacy_primal.kb.format import APPLICATION_ID, FORMAT_VERSION, KbInfo, is_kb
from spacy_primal.kb.store import KnowledgeBase
from spacy_primal.outputs import StrPath, replacing_file
from spacy_primal.text import base_language, expression_key

Priors = Mapping[tuple[str, str], Sequence[float]]
"""The senses' priors in order of rank, by their entry's key and base language."""
NewPriors = Callable[[KnowledgeBase], Priors]


def refuse_foreign_target(path: StrPath) -> None:
    """Refuse to put a KB where something else stands."""
    target = Path(path)
    if target.exists() and not (target.is_file() and (target.stat().st_size == 0 or is_kb(target))):
        raise PrimalError(f"{path} exists and is not a KB.\nChoose another output path, or remove it first.")


def write_kb(
    path: StrPath, entries: Iterable[RankedEntry], info: KbInfo, *, new_priors: NewPriors | None = None
) -> KbInfo:
    """Stream the entries into a KB that replaces `path` once it is whole. Returns `info` with the totals.

    `new_priors` is shown the KB before it is put in place, and the priors that it gives are stored.
    """
    refuse_foreign_target(path)
    try:
        with replacing_file(path) as draft, closing(sqlite3.connect(draft)) as db:
            # The draft is thrown away on any failure, so it needs no journal.
            db.executescript(
                f"PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF; PRAGMA application_id = {APPLICATION_ID};"
                f"PRAGMA user_version = {FORMAT_VERSION};" + Path(__file__).with_name("schema.sql").read_text("utf-8")
            )
            info = _insert(db, entries, info)
            _compile_matcher(db)
            db.execute("INSERT INTO info VALUES (?)", (_json(info),))
            db.commit()
            if new_priors is not None:
                with KnowledgeBase.open(draft) as kb:
                    revised = new_priors(kb)
                _set_priors(db, revised)
    except sqlite3.OperationalError as error:
        raise PrimalError(f"Could not write {path}: {error}.\nFree some disk space, or choose another path.") from error
    return info


def _json(value: object) -> str:
    return msgspec.json.encode(value).decode()


def _set_priors(db: sqlite3.Connection, revised: Priors) -> None:
    for name, priors in revised.items():
        (entry,) = db.execute("SELECT entry FROM entries WHERE key = ? AND language = ?", name).fetchone()
        db.execute("INSERT INTO adapted VALUES (?)", (entry,))
        changes = [(prior, entry, rank) for rank, prior in enumerate(priors, 1)]
        db.executemany("UPDATE senses SET prior = ? WHERE entry = ? AND rank = ?", changes)
    db.commit()


def _compile_matcher(db: sqlite3.Connection) -> None:
    from marisa_trie import Trie

    trie = Trie(key for (key,) in db.execute("SELECT key FROM entries"))
    db.execute("INSERT INTO matcher VALUES (?)", (trie.tobytes(),))


def _insert(db: sqlite3.Connection, entries: Iterable[RankedEntry], info: KbInfo) -> KbInfo:
    languages: Counter[str] = Counter()
    senses = 0
    for number, entry in enumerate(entries, 1):
        language = base_language(entry.lang)
        languages[language] += 1
        senses += len(entry.senses)
        db.execute(
            "INSERT INTO entries VALUES (?, ?, ?, ?, ?, ?, ?, ?)",
            (
                *(number, expression_key(entry.expression), language, entry.expression, entry.lang),
                *(entry.has_primal, entry.basis, entry.label_source),
            ),
        )
        db.executemany(
            "INSERT INTO senses VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
            [
                (
                    *(number, s.rank, s.id, s.description, s.title, _json(s.aliases) if s.aliases else None, s.iri),
                    *(s.count, s.spelling, int(s.by_alias), s.score, s.prior, s.derived_from),
                    _json(s.votes) if s.votes else None,
                )
                for s in entry.senses
            ],
        )
    return msgspec.structs.replace(
        info, entries=languages.total(), senses=senses, languages=dict(sorted(languages.items()))
    )
