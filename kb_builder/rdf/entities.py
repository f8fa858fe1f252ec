"""Remembering what an export has said about each entity, on disk, so that it says it once."""

import sqlite3
from collections.abc import Iterator

import msgspec

from spacy_primal.entries import Sense

# What a sense adds to its entity, as bits. TEXTS are the description and the title.
IDENTIFIER, TEXTS, ALIASES = 1, 2, 4
DISAGREES = -1
"""The entity was given another id, text or aliases, so the sense carries its own. Every bit is set."""

_CACHE_KILOBYTES = 24_000


class DescribedEntities:
    """The entities met so far. Hashes stand for their IRIs and texts, and never leave this process."""

    def __init__(self, scratch: sqlite3.Connection) -> None:
        self._db = scratch
        self._db.executescript(
            # Hashes are read and written all over the table, so small pages pay. SQLite turns the cache's
            # size into a number of pages when it is set, so it must be set after the page size.
            f"PRAGMA page_size = 2048; PRAGMA cache_size = -{_CACHE_KILOBYTES};"
            "CREATE TABLE described (entity, lang, id, texts, aliases, PRIMARY KEY (entity, lang)) WITHOUT ROWID"
        )

    def meet(self, senses: list[tuple[str, str | None, Sense]]) -> Iterator[tuple[str, int]]:
        """For each entity IRI, language and sense, in order: the IRI, and what the sense adds."""
        keys = msgspec.json.encode([hash(iri) for iri, _, _ in senses]).decode()
        ids: dict[int, int] = {}
        said: dict[tuple[int, str], tuple[int, int | None]] = {}
        query = "SELECT described.* FROM json_each(?) CROSS JOIN described ON entity = value"
        for entity, language, id_, texts, aliases in self._db.execute(query, (keys,)):
            ids[entity] = id_
            said[entity, language] = texts, aliases

        found = []
        rows = []
        for iri, lang, sense in senses:
            entity, language, id_ = hash(iri), lang or "", hash(sense.id)
            texts = hash((sense.description, sense.title))
            aliases = None if sense.by_alias else hash(sense.aliases)  # a sense found by alias does not list them
            news = 0 if entity in ids else IDENTIFIER
            known = said.get((entity, language))
            if ids.setdefault(entity, id_) != id_:
                news = DISAGREES
            elif known is None:
                news |= TEXTS | ALIASES
            elif known[0] != texts:
                news = DISAGREES
            elif aliases is not None and known[1] != aliases:
                news = ALIASES if known[1] is None else DISAGREES
            if news > 0:
                said[entity, language] = texts, aliases
                rows.append((entity, language, id_, texts, aliases))
            found.append((iri, news))
        self._db.executemany("REPLACE INTO described VALUES (?, ?, ?, ?, ?)", rows)
        return iter(found)
