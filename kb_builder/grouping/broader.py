"""Turning what a table gives as a sense's broader entities into the ids that those entities have in the KB.

A table may name a parent by an id, by a sense number that has since become `expression#number`, or by its expression,
title or alias.
"""

import sqlite3
from collections.abc import Iterable, Iterator
from functools import lru_cache

from msgspec.structs import replace

from kb_builder.grouping.packing import Packed, decode_entry, encode_entry, unpack
from kb_builder.io.scratch import Inserter, scratch_database
from spacy_primal.entries import Entry, Sense, entry_key

_SCHEMA = "CREATE TABLE entries (key, entry); CREATE TABLE senses (id, key, number); CREATE TABLE aliases (id, key);"
_INDEXES = """
    CREATE INDEX by_id ON senses (id);
    CREATE INDEX by_key ON senses (key);
    CREATE INDEX by_alias ON aliases (key);
    CREATE INDEX by_number ON senses (number) WHERE number NOT NULL;
"""


def with_broader_ids(entries: Iterable[tuple[str, Entry | Packed]]) -> Iterator[tuple[str, Entry]]:
    """The merged entries after their keys, in the same order. A parent that cannot be told stays as it was given."""
    with scratch_database(_SCHEMA) as db:
        stored, senses, aliases = (Inserter(db, table) for table in ("entries", "senses", "aliases"))
        for key, given in entries:
            entry = unpack(given) if isinstance(given, Packed) else given
            stored.add(key, encode_entry(entry))
            for sense in entry.senses:
                if not sense.by_alias:
                    senses.add(sense.id, key, _sense_number(sense, entry))
                for name in filter(None, (sense.name, sense.title, *sense.aliases)):
                    aliases.add(sense.id, entry_key(entry.lang, name))
        for table in (stored, senses, aliases):
            table.flush()
        db.executescript(_INDEXES)
        resolver = _Resolver(db)
        for key, content in db.execute("SELECT key, entry FROM entries ORDER BY rowid"):
            yield key, resolver.resolve(decode_entry(content))


def _sense_number(sense: Sense, entry: Entry) -> str | None:
    """The number in an id of the form `expression#number`."""
    prefix = f"{sense.spelling or entry.expression}#"
    return sense.id.removeprefix(prefix) if sense.id.startswith(prefix) else None


class _Resolver:
    """Looks parents up among all the senses of a run."""

    def __init__(self, db: sqlite3.Connection) -> None:
        self._db = db
        self._id_of = lru_cache(maxsize=2**14)(self._look_up)

    def resolve(self, entry: Entry) -> Entry:
        """The entry with ids in `broader`. A sense number means a sense of the same entry, if there is one."""
        if entry.ranking or not any(sense.broader for sense in entry.senses):
            return entry
        siblings = {_sense_number(sense, entry): sense.id for sense in entry.senses}
        senses = []
        for sense in entry.senses:
            ids = dict.fromkeys([siblings.get(parent) or self._id_of(parent, entry.lang) for parent in sense.broader])
            ids.pop(sense.id, None)  # some tables mark a root by making it its own parent
            senses.append(replace(sense, broader=tuple(ids)))
        return replace(entry, senses=tuple(senses))

    def _look_up(self, parent: str, lang: str | None) -> str:
        # A data frame saves whole numbers as 7.0 in a column that has gaps, as a column of parents has.
        whole = parent.removesuffix(".0")
        key = entry_key(lang, parent)
        places = [("senses", "id", parent), ("senses", "id", whole), ("senses", "number", whole)]
        for table, column, value in (*places, ("senses", "key", key), ("aliases", "key", key)):
            if ids := self._db.execute(
                f"SELECT DISTINCT id FROM {table} WHERE {column} = ? LIMIT 2", (value,)
            ).fetchall():
                return str(ids[0][0]) if len(ids) == 1 else parent
        return parent
