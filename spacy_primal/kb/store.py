"""Reading a KB file."""

from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from itertools import groupby
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

import msgspec

from spacy_primal._files.outputs import replacing_file
from spacy_primal._files.paths import StrPath
from spacy_primal.entries import RankedEntry
from spacy_primal.errors import PrimalError, check_format_version
from spacy_primal.kb.connection import REBUILD, Connection, damage
from spacy_primal.kb.format import FORMAT_VERSION, KbInfo, is_kb
from spacy_primal.kb.inferred_basis import with_inferred_basis
from spacy_primal.kb.rows import SELECT_ENTRIES, entry_from_rows
from spacy_primal.languages import base_language
from spacy_primal.text import expression_key

if TYPE_CHECKING:
    from spacy.kb import InMemoryLookupKB
    from spacy.vocab import Vocab

_PAGE = 500


class KnowledgeBase:
    """A ranked KB, open for reading. It can be shared between threads, pickled and forked."""

    def __init__(self, path: StrPath) -> None:
        self.path = Path(path).absolute()
        if not self.path.is_file():
            raise PrimalError(f"There is no KB at {path}.\nBuild one with `primal build SOURCE -o {path}`.")
        if not is_kb(self.path):
            raise PrimalError(f"{path} is not a spacy-primal KB.\nGive a file that `primal build` wrote.")
        self._connection = Connection(self.path)
        check_format_version(path, self.query("PRAGMA user_version")[0][0], FORMAT_VERSION, REBUILD)
        if self.path.stat().st_size % self.query("PRAGMA page_size")[0][0]:  # SQLite notices only whole missing pages
            raise damage(self.path, "it is cut short")
        self.info = self._read_info()

    @classmethod
    def open(cls, path: StrPath) -> Self:
        """Open the KB that `primal build` wrote at `path`."""
        return cls(path)

    def _read_info(self) -> KbInfo:
        try:
            [(stored,)] = self.query("SELECT json FROM info")
            info = msgspec.json.decode(stored, type=KbInfo)
        except (TypeError, ValueError, msgspec.MsgspecError) as error:
            raise damage(self.path, "the record of what made it cannot be read") from error
        # A KB may hold a language under a second code, such as `eng` beside `en`.
        languages: Counter[str] = Counter()
        for code, entries in info.languages.items():
            languages[base_language(code)] += entries
        return msgspec.structs.replace(info, languages=dict(languages))

    @property
    def is_replaced(self) -> bool:
        """Whether the file has been rebuilt or removed since it was opened. This object still reads the old one."""
        return not self._connection.is_at(self.path)

    def query(self, sql: str, parameters: Sequence[object] = ()) -> list[Any]:
        """The rows of a query over the tables of `schema.sql`."""
        return self._connection.query(sql, parameters)

    def lookup(self, expression: str, lang: str | None = None) -> RankedEntry | None:
        """The entry for an expression in any case, width or Chinese script, or None.

        With `lang`, it is the entry in that language, else the one with no language. Without, it is
        the one with the most senses.
        """
        found = self.lookup_all(expression)
        if lang is not None:
            own = [entry for entry in found if base_language(entry.lang) == base_language(lang)]
            found = own or [entry for entry in found if not base_language(entry.lang)]
        return max(found, key=lambda entry: len(entry.senses), default=None)

    def lookup_all(self, expression: str) -> list[RankedEntry]:
        """The expression's entry in every language."""
        key = expression_key(expression).encode(errors="replace").decode()  # SQLite takes no lone surrogates
        return self.select("key = ? ORDER BY language, rank", (key,))

    def select(self, condition: str, parameters: Sequence[object] = ()) -> list[RankedEntry]:
        """The entries that an SQL condition picks. It must order each entry's senses together, by rank."""
        rows = self.query(f"{SELECT_ENTRIES} WHERE {condition}", parameters)
        try:
            entries = [entry_from_rows(list(senses)) for _, senses in groupby(rows, lambda row: row[0])]
        except (TypeError, ValueError, msgspec.MsgspecError) as error:
            raise damage(self.path, f"an entry cannot be read ({error})") from error
        return entries if self.info.names_evidence else [with_inferred_basis(entry, self.info) for entry in entries]

    def to_spacy(self, vocab: "Vocab", *, entity_vector_length: int = 64) -> "InMemoryLookupKB":
        """A KB with these priors for spaCy's own `entity_linker`, of the entries that `vocab.lang` uses."""
        from spacy_primal.kb.spacy_kb import to_spacy

        return to_spacy(self, self.info.languages, vocab, entity_vector_length)

    def save(self, path: StrPath) -> None:
        """Write a copy of the file as it was when opened."""
        if not self._connection.is_at(Path(path)):  # Windows would refuse to replace the open file with itself
            with replacing_file(path) as draft, draft.open("wb") as copy:
                self._connection.copy_to(copy)

    def __iter__(self) -> Iterator[RankedEntry]:
        """Every entry, in the order in which they were written."""
        entries = senses = 0
        for start in range(1, len(self) + 1, _PAGE):
            page = self.select("entry BETWEEN ? AND ? ORDER BY entry, rank", (start, start + _PAGE - 1))
            entries, senses = entries + len(page), senses + sum(len(entry.senses) for entry in page)
            yield from page
        if (entries, senses) != (self.info.entries, self.info.senses):
            raise damage(self.path, f"{senses:,} of its {self.info.senses:,} senses can be read")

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
        self._connection.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


@contextmanager
def opened(kb: KnowledgeBase | StrPath) -> Iterator[KnowledgeBase]:
    """Yield the KB. One that is given by its path is opened, and closed afterwards."""
    if isinstance(kb, KnowledgeBase):
        yield kb
    else:
        with KnowledgeBase.open(kb) as store:
            yield store
