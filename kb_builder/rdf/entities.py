"""Remembering what an export has said about each entity, on disk, so that it says it once."""

import sqlite3
from collections import defaultdict
from collections.abc import Sequence

import msgspec
from msgspec import Struct

from spacy_primal.entries import Sense

_CACHE_KILOBYTES = 24_000


class Unstated(Struct, gc=False):
    """Which parts of a sense's description of its entity the export has yet to state."""

    iri: str
    """The entity's IRI."""
    identifier: bool = False
    texts: bool = False
    """The name, title, description, and the types and broader entities as given, in the sense's language."""
    aliases: bool = False
    relations: bool = False
    """The links to its types and broader entities, which have no language."""
    on_sense: bool = False
    """The IRI was described with another id, text or aliases, so the sense carries its own description."""


class _Stated(Struct, gc=False):
    """The hashes of what has been stated of an entity in one language."""

    id: int
    texts: int
    aliases: int | None
    """None while the entity has only been met under an alias, where its aliases are not listed."""
    relations: int | None


class DescribedEntities:
    """The entities met so far. Hashes stand for their IRIs and texts, and never leave this process."""

    def __init__(self, scratch: sqlite3.Connection) -> None:
        self._db = scratch
        self._db.executescript(
            # Hashes are read and written all over the table, so small pages pay. SQLite turns the cache's
            # size into a number of pages when it is set, so it must be set after the page size.
            f"PRAGMA page_size = 2048; PRAGMA cache_size = -{_CACHE_KILOBYTES};"
            "CREATE TABLE described (entity, lang, id, texts, aliases, relations, PRIMARY KEY (entity, lang))"
            " WITHOUT ROWID"
        )

    def meet(self, senses: Sequence[tuple[str, str | None, Sense]]) -> list[Unstated]:
        """Take senses, each after its entity's IRI and its language, and return what each has yet to state."""
        stated = self._read([hash(iri) for iri, _, _ in senses])
        found, rows = [], []
        for iri, lang, sense in senses:
            entity, language = hash(iri), lang or ""
            own = _Stated(
                hash(sense.id),
                hash((sense.description, sense.title)),
                None if sense.by_alias else hash(sense.aliases),
                hash((sense.types, sense.broader)) if sense.types or sense.broader else None,
            )
            if sense.by_alias and sense.aliases:  # such a sense takes no aliases from its entity
                unstated = _on_sense(iri)
            else:
                unstated = _unstated(iri, own, language, stated[entity])
            if unstated.aliases and not unstated.on_sense:
                stated[entity][language] = own
                rows.append((entity, language, own.id, own.texts, own.aliases, own.relations))
            found.append(unstated)
        self._db.executemany("REPLACE INTO described VALUES (?, ?, ?, ?, ?, ?)", rows)
        return found

    def _read(self, entities: list[int]) -> defaultdict[int, dict[str, _Stated]]:
        """What has been stated of these entities, by entity and language."""
        stated: defaultdict[int, dict[str, _Stated]] = defaultdict(dict)
        query = "SELECT described.* FROM json_each(?) CROSS JOIN described ON entity = value"
        for entity, language, *hashes in self._db.execute(query, (msgspec.json.encode(entities).decode(),)):
            stated[entity][language] = _Stated(*hashes)
        return stated


def _unstated(iri: str, own: _Stated, language: str, stated: dict[str, _Stated]) -> Unstated:
    """Compare a sense's description of its entity with those that were stated before, in any language."""
    if not stated:
        return Unstated(iri, identifier=True, texts=True, aliases=True, relations=own.relations is not None)
    if next(iter(stated.values())).id != own.id:
        return _on_sense(iri)
    known = stated.get(language)
    if known is None:
        relations = own.relations not in (None, *(other.relations for other in stated.values()))
        return Unstated(iri, texts=True, aliases=True, relations=relations)
    if known.texts != own.texts:
        return _on_sense(iri)
    if own.aliases is None or own.aliases == known.aliases:
        return Unstated(iri)
    return Unstated(iri, aliases=True) if known.aliases is None else _on_sense(iri)


def _on_sense(iri: str) -> Unstated:
    return Unstated(iri, identifier=True, texts=True, aliases=True, on_sense=True)
