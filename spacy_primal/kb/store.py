"""Reading a KB file."""

import os
import sqlite3
import threading
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from itertools import groupby
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

import msgspec

from spacy_primal.entries import RankedEntry, RankedSense
from spacy_primal.errors import PrimalError, check_format_version
from spacy_primal.kb.format import FORMAT_VERSION, KbInfo, is_kb
from spacy_primal.kb.inferred_basis import with_inferred_basis
from spacy_primal.outputs import StrPath, replacing_file
from spacy_primal.text import base_language, expression_key

if TYPE_CHECKING:
    from spacy.kb import InMemoryLookupKB
    from spacy.vocab import Vocab

_REBUILD = "build it again with `primal build`"
_SELECT = """
    SELECT entry, expression, lang, has_primal, basis, label_source,
           rank, id, description, title, aliases, iri, count, spelling, by_alias, score, prior, derived_from, votes
    FROM entries JOIN senses USING (entry)
"""
_PAGE = 500


class KnowledgeBase:
    """A ranked KB, open for reading. It can be shared between threads, pickled and forked."""

    def __init__(self, path: StrPath) -> None:
        self.path = Path(path).absolute()
        if not self.path.is_file():
            raise PrimalError(f"There is no KB at {path}.\nBuild one with `primal build SOURCE -o {path}`.")
        if not is_kb(self.path):
            raise PrimalError(f"{path} is not a spacy-primal KB.\nGive a file that `primal build` wrote.")
        self._connect()
        check_format_version(path, self.query("PRAGMA user_version")[0][0], FORMAT_VERSION, _REBUILD)
        if self.path.stat().st_size % self.query("PRAGMA page_size")[0][0]:  # SQLite notices only whole missing pages
            raise PrimalError(f"{self.path} is damaged: it is cut short.\nCopy it again, or {_REBUILD}.")
        self.info = msgspec.json.decode(self.query("SELECT json FROM info")[0][0], type=KbInfo)

    @classmethod
    def open(cls, path: StrPath) -> Self:
        """Open the KB that `primal build` wrote at `path`."""
        return cls(path)

    def _connect(self) -> None:
        # A rebuild replaces the file and never changes it, so no file locks are needed.
        self._db = sqlite3.connect(f"{self.path.as_uri()}?mode=ro&immutable=1", uri=True, check_same_thread=False)
        self._lock = threading.Lock()
        self._process = os.getpid()

    @contextmanager
    def _connection(self) -> Iterator[sqlite3.Connection]:
        if self._process != os.getpid():
            self._connect()
        try:
            with self._lock:
                yield self._db
        except sqlite3.ProgrammingError:
            raise
        except sqlite3.DatabaseError as error:
            raise PrimalError(f"{self.path} is damaged: {error}.\nCopy it again, or {_REBUILD}.") from error

    def query(self, sql: str, parameters: Sequence[object] = ()) -> list[Any]:
        """The rows of a query over the tables of `schema.sql`."""
        with self._connection() as db:
            return db.execute(sql, parameters).fetchall()

    def lookup(self, expression: str, lang: str | None = None) -> RankedEntry | None:
        """The entry for an expression in any case, width or Chinese script, or None.

        With `lang`, it is the entry in that language, else the one with no language. Without, it is
        the one with the most senses.
        """
        found = self.lookup_all(expression)
        if lang is None:
            return max(found, key=lambda entry: len(entry.senses), default=None)
        by_language = {base_language(entry.lang): entry for entry in found}
        return by_language.get(base_language(lang)) or by_language.get("")

    def lookup_all(self, expression: str) -> list[RankedEntry]:
        """The expression's entry in every language."""
        key = expression_key(expression).encode(errors="replace").decode()  # SQLite takes no lone surrogates
        return self.select("key = ? ORDER BY language, rank", (key,))

    def select(self, condition: str, parameters: Sequence[object] = ()) -> list[RankedEntry]:
        """The entries that an SQL condition picks. It must order each entry's senses together, by rank."""
        rows = self.query(f"{_SELECT} WHERE {condition}", parameters)
        entries = [_entry(list(senses)) for _, senses in groupby(rows, lambda row: row[0])]
        return entries if self.info.names_evidence else [with_inferred_basis(entry, self.info) for entry in entries]

    def to_spacy(self, vocab: "Vocab", *, entity_vector_length: int = 64) -> "InMemoryLookupKB":
        """A KB with these priors for spaCy's own `entity_linker`, of the entries that `vocab.lang` uses."""
        from spacy_primal.kb.spacy_kb import to_spacy

        return to_spacy(self, vocab, entity_vector_length)

    def save(self, path: StrPath) -> None:
        """Write a copy of the file as it was when opened."""
        with replacing_file(path) as draft, closing(sqlite3.connect(draft)) as copy, self._connection() as db:
            db.backup(copy)

    def __iter__(self) -> Iterator[RankedEntry]:
        """Every entry, in the order in which they were written."""
        for start in range(1, len(self) + 1, _PAGE):
            yield from self.select("entry BETWEEN ? AND ? ORDER BY entry, rank", (start, start + _PAGE - 1))

    def __len__(self) -> int:
        return self.info.entries

    def __contains__(self, expression: str) -> bool:
        return bool(self.lookup_all(expression))

    def __reduce__(self) -> tuple[type[Self], tuple[Path]]:
        return type(self), (self.path,)

    def __repr__(self) -> str:
        return f"<KnowledgeBase {self.path.name}: {self.info.entries:,} entries, {self.info.senses:,} senses>"

    def close(self) -> None:
        """Release the file."""
        self._db.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


def _entry(rows: list[Any]) -> RankedEntry:
    _, expression, lang, has_primal, basis, label_source = rows[0][:6]
    senses = tuple(_sense(*row[6:]) for row in rows)
    return RankedEntry(
        expression=expression, lang=lang, has_primal=has_primal, basis=basis, label_source=label_source, senses=senses
    )


def _sense(*row: Any) -> RankedSense:
    rank, id_, description, title, aliases, iri, count, spelling, by_alias, score, prior, derived_from, votes = row
    return RankedSense(
        rank=rank,
        id=id_,
        description=description,
        title=title,
        aliases=tuple(msgspec.json.decode(aliases)) if aliases else (),
        iri=iri,
        count=count,
        spelling=spelling,
        by_alias=bool(by_alias),
        score=score,
        prior=prior,
        derived_from=derived_from,
        votes=msgspec.json.decode(votes) if votes else {},
    )
