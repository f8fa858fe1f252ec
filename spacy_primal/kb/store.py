"""Reading a KB file."""

from collections.abc import Iterator
from contextlib import contextmanager
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING, Self, TypeVar

from spacy_primal._files.paths import StrPath
from spacy_primal.entries import Entity, RankedEntry, RankedSense
from spacy_primal.errors import PrimalError, check_format_version
from spacy_primal.kb.connection import REBUILD, Connection, damage
from spacy_primal.kb.format import FORMAT_VERSION, is_kb
from spacy_primal.kb.format_1 import Format1Tables
from spacy_primal.kb.near_names import NearSearch
from spacy_primal.kb.tables import Tables
from spacy_primal.languages import base_language
from spacy_primal.text import expression_key, without_surrogates

if TYPE_CHECKING:
    from spacy.kb import InMemoryLookupKB
    from spacy.vocab import Vocab

_PAGE = 500

_InLanguage = TypeVar("_InLanguage", RankedEntry, Entity)


class KnowledgeBase:
    """A ranked KB, open for reading. It can be shared between threads, pickled and forked.

    It is a context manager that closes the file. `len(kb)` counts its entries, `expression in kb` says whether one
    has that expression, and iterating gives every entry.

    Args:
        path: A file that a build wrote.

    Attributes:
        path: That path, made absolute.
        info: What made the KB, and its totals.

    Raises:
        PrimalError: The file is missing, is no KB, has a newer format or is damaged. Every method raises it for damage.
    """

    def __init__(self, path: StrPath) -> None:
        self.path = Path(path).absolute()
        if not self.path.is_file():
            raise PrimalError(f"There is no KB at {path}.\nBuild one with `primal build SOURCE -o {path}`.")
        if not is_kb(self.path):
            raise PrimalError(f"{path} is not a spacy-primal KB.\nGive a file that `primal build` wrote.")
        self.connection = Connection(self.path)
        [(self.format_version,)] = self.connection.query("PRAGMA user_version")
        check_format_version(path, self.format_version, FORMAT_VERSION, REBUILD)
        [(page_size,)] = self.connection.query("PRAGMA page_size")
        if self.path.stat().st_size % page_size:  # SQLite notices only whole missing pages
            raise damage(self.path, "it is cut short")
        self.tables = (Format1Tables if self.format_version == 1 else Tables)(self.connection)
        self.info = self.tables.info

    @classmethod
    def open(cls, path: StrPath) -> Self:
        """Open a KB. This reads almost nothing, however large the file is.

        Args:
            path: A file that a build wrote.
        """
        return cls(path)

    def lookup(self, expression: str, lang: str | None = None) -> RankedEntry | None:
        """An expression's entry, or None if the KB has none.

        Args:
            expression: In any letter case, width or Chinese script.
            lang: Take the entry in this language, else the one with no language. By default, it is the one with the
                most senses.
        """
        found = _in_language(self.lookup_all(expression), lang)

        def fitness(entry: RankedEntry) -> tuple[bool, int]:
            # Format 1 may hold a language under two codes. The one that was asked for comes first, else the usual one.
            return _code(entry.lang) == _code(lang or base_language(entry.lang)), len(entry.senses)

        return found[0] if len(found) == 1 else max(found, key=fitness, default=None)

    def lookup_all(self, expression: str) -> list[RankedEntry]:
        """An expression's entry in every language.

        Args:
            expression: In any letter case, width or Chinese script.
        """
        return self.tables.entries_under(without_surrogates(expression_key(expression)))

    def near_names(self, expression: str, lang: str | None = None, *, limit: int = 5) -> list[str]:
        """The KB's expressions that a name which it lacks may stand for, the most alike first.

        They differ from it by one character or by the order of their words, or begin with it. Where there are none
        such, they are parts of it or much like it.

        Args:
            expression: In any letter case, width or Chinese script.
            lang: Take only entries in this language, and those with no language.
            limit: The most expressions to give.
        """
        keys = NearSearch(self.connection.query).suggestions(without_surrogates(expression_key(expression)))
        entries = filter(None, (self.lookup(key, lang) for key in keys))
        return [entry.expression for entry in islice(entries, limit)]

    def entity(self, id: str, lang: str | None = None) -> Entity | None:
        """The entity with an id, or None if the KB has none.

        Args:
            id: Exactly as the KB's senses give it.
            lang: Take the entity in this language, else the one with no language. By default, it is in the language
                of which the KB has most entries.
        """
        found = _in_language(self.entity_in_all_languages(id), lang)
        return max(found, key=lambda entity: self.info.languages.get(entity.lang or "", 0), default=None)

    def entity_in_all_languages(self, id: str) -> list[Entity]:
        """The entity with an id, once for each language that has it.

        Args:
            id: Exactly as the KB's senses give it.
        """
        return sorted(self.tables.entities(without_surrogates(str(id))), key=lambda entity: entity.lang or "")

    def linked_entity(self, entry: RankedEntry, sense: RankedSense) -> Entity:
        """The entity behind a sense, in its entry's language.

        Args:
            entry: An entry of this KB.
            sense: One of its senses.
        """
        for entity in _in_language(self.tables.entities_for_link(entry, sense), entry.lang or ""):
            return entity
        raise damage(self.path, f'the entity "{sense.id}" cannot be found')

    def to_spacy(self, vocab: "Vocab", *, entity_vector_length: int = 64) -> "InMemoryLookupKB":
        """A KB with these priors for spaCy's own `entity_linker`. Pass this method to its `set_kb`.

        Args:
            vocab: The pipeline's vocabulary. The entries in its language are taken, and those with no language.
            entity_vector_length: The width of each entity's description vector, at most 128.
        """
        from spacy_primal.kb.spacy_kb import to_spacy

        return to_spacy(self, self.info.languages, vocab, entity_vector_length)

    def __iter__(self) -> Iterator[RankedEntry]:
        """Every entry, in the order in which they were written."""
        entries = senses = 0
        for start in range(1, len(self) + 1, _PAGE):
            page = self.tables.entries_between(start, start + _PAGE - 1)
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
        self.connection.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


def _in_language(found: list[_InLanguage], lang: str | None) -> list[_InLanguage]:
    """Those in the language, or else those with no language. Without `lang`, all of them."""
    if lang is None:
        return found
    own = [each for each in found if base_language(each.lang) == base_language(lang)]
    return own or [each for each in found if not base_language(each.lang)]


def _code(lang: str | None) -> str:
    return (lang or "").partition("-")[0].lower()


@contextmanager
def opened(kb: KnowledgeBase | StrPath) -> Iterator[KnowledgeBase]:
    """Yield the KB. One that is given by its path is opened, and closed afterwards."""
    if isinstance(kb, KnowledgeBase):
        yield kb
    else:
        with KnowledgeBase.open(kb) as store:
            yield store
