"""Remembering which entities an export has described, on disk, so that each is described once."""

import sqlite3
from collections.abc import Iterator
from typing import Literal

import msgspec

from spacy_primal.entries import Sense

News = Literal["entity", "language", "disagreement", "nothing"]
"""What a sense adds: a new entity, a known one's description in a new language, another id or description
than the entity was given, or nothing."""


class DescribedEntities:
    """The entities met so far. Hashes stand for their IRIs and texts, and never leave this process."""

    def __init__(self) -> None:
        self._db = sqlite3.connect("")  # an empty name is a temporary file that SQLite removes
        self._db.executescript(
            "PRAGMA journal_mode = OFF; PRAGMA cache_size = -65536;"
            "CREATE TABLE described (entity, lang, id, texts, PRIMARY KEY (entity, lang)) WITHOUT ROWID"
        )

    def meet(self, senses: list[tuple[str, str | None, Sense]]) -> Iterator[tuple[str, News]]:
        """For each entity IRI, language and sense, in order: the IRI, and what the sense adds."""
        keys = msgspec.json.encode([hash(iri) for iri, _, _ in senses]).decode()
        ids: dict[int, int] = {}
        descriptions: dict[tuple[int, str], int] = {}
        query = "SELECT described.* FROM json_each(?) CROSS JOIN described ON entity = value"
        for entity, language, id_, texts in self._db.execute(query, (keys,)):
            ids[entity] = id_
            descriptions[entity, language] = texts

        found: list[tuple[str, News]] = []
        rows = []
        for iri, lang, sense in senses:
            entity, language, id_ = hash(iri), lang or "", hash(sense.id)
            texts = hash((sense.description, sense.title, sense.aliases))
            news: News = "language" if entity in ids else "entity"
            if ids.setdefault(entity, id_) != id_:
                news = "disagreement"
            elif (known := descriptions.get((entity, language))) is not None:
                news = "nothing" if known == texts else "disagreement"
            else:
                descriptions[entity, language] = texts
                rows.append((entity, language, id_, texts))
            found.append((iri, news))
        self._db.executemany("INSERT INTO described VALUES (?, ?, ?, ?)", rows)
        return iter(found)

    def close(self) -> None:
        """Remove the temporary file."""
        self._db.close()
