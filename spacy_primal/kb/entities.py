"""Making one entity of all the senses that share its id and language, and storing it once."""

import sqlite3
from collections.abc import Sequence
from itertools import chain, groupby
from operator import attrgetter
from typing import NamedTuple

from msgspec.structs import replace

from spacy_primal._compute.batching import batches
from spacy_primal.entries import Entity, Sense
from spacy_primal.kb.rows import RANKS, SENSE_COLUMNS, Differences, SenseRow, details_cell, json_cell, sense_rows
from spacy_primal.languages import base_language

_ROWS_AT_ONCE = 2000
_HAS_ANY_TO_MERGE = """
    SELECT EXISTS (SELECT * FROM entities WHERE shared)
        OR EXISTS (SELECT id FROM entities GROUP BY id, language HAVING count(*) > 1)
"""
# Both queries read the tables in their own order and then sort, which is far quicker than following the ids.
# An update copies `shared`, the number of an entity's senses, into the row of each. Where all of them came over and
# none is new, the rows say already what merging would give.
_TO_MERGE = """
    CREATE TEMP TABLE to_merge AS
    SELECT id, language, count(*) > 1 AND count(*) = min(shared) AS unchanged,
           coalesce(min(CASE WHEN NOT by_alias THEN entity END), min(entity)) AS kept_row
    FROM senses CROSS JOIN entities USING (entity) GROUP BY id, language HAVING count(*) > 1 OR max(shared)
"""
_THEIR_SENSES = f"""
    SELECT {SENSE_COLUMNS} FROM entities
    CROSS JOIN senses ON senses.entry = entities.entity / {RANKS} AND rank = entities.entity % {RANKS}
    CROSS JOIN entries USING (entry)
    WHERE entities.entity IN (SELECT entity FROM to_merge CROSS JOIN entities USING (id, language) WHERE NOT unchanged)
    ORDER BY +id, entities.language, entities.entity
"""
_INDEX = "CREATE INDEX entities_by_id ON entities (id, language)"
_DROP_DUPLICATES = (
    "CREATE TEMP TABLE duplicates (duplicate INTEGER PRIMARY KEY, kept_row INTEGER)",
    """INSERT INTO duplicates SELECT entity, kept_row FROM to_merge CROSS JOIN entities USING (id, language)
       WHERE entity != kept_row ORDER BY entity""",
    """UPDATE senses SET entity = (SELECT kept_row FROM duplicates WHERE duplicate = entity)
       WHERE entity IN (SELECT duplicate FROM duplicates)""",
    "DROP INDEX entities_by_id",  # making it again is quicker than deleting from it
    "DELETE FROM entities WHERE entity IN (SELECT duplicate FROM duplicates)",
    _INDEX,
    "DROP TABLE duplicates",
)
ENTITY_FIELDS = "id, language, shared, name, description, details, other_names"
"""The columns of `entities` after its number."""
UNMERGE = f"""
    DROP INDEX IF EXISTS entities_by_id;
    UPDATE entities SET shared = 1 WHERE shared > 1;
    INSERT INTO entities SELECT entry * {RANKS} + rank, {ENTITY_FIELDS} FROM senses JOIN entities USING (entity)
        WHERE entity != entry * {RANKS} + rank;
    UPDATE senses SET entity = entry * {RANKS} + rank WHERE entity != entry * {RANKS} + rank;
"""
"""Gives each sense an entity row of its own again, so that a finished draft can lose and gain entries.

Its entities will all be merged anew, since their rows may come to stand beside those of another KB.
"""

_stated = attrgetter(*Differences.__struct_fields__)


class Listing(NamedTuple):
    """An entity under one expression, as its source gave it."""

    sense: Sense
    spelling: str
    """How the expression is written for this sense."""

    @classmethod
    def of(cls, row: SenseRow) -> "Listing":
        """The listing in a row of a KB."""
        return cls(row.sense(as_given=True), row.spelling or row.expression)


def entity_of(listings: Sequence[Listing], lang: str | None) -> Entity:
    """The entity that senses with one id describe. Where they disagree, the first that is not an alias counts.

    Without a name or a title, it is named by its most counted expression, and then by its longest.
    """
    listings = sorted(listings, key=lambda listing: listing.sense.by_alias)
    senses = [listing.sense for listing in listings]
    name = _first(senses, "name") or _first(senses, "title") or max(listings, key=_fitness_as_name).spelling
    aliases = dict.fromkeys([alias for sense in senses for alias in sense.aliases])
    known = {alias.casefold() for alias in (name, *aliases)}
    for sense, spelling in listings:
        if not sense.title and spelling.casefold() in known:
            continue
        for other in sense.other_names(spelling, name):
            if other.casefold() not in known:
                known.add(other.casefold())
                aliases[other] = None
    return Entity(
        id=senses[0].id,
        lang=base_language(lang) or None,
        name=name,
        description=_first(senses, "description") or "",
        aliases=tuple([alias for alias in aliases if alias != name]),
        iri=_first(senses, "iri"),
        types=tuple(dict.fromkeys([type_ for sense in senses for type_ in sense.types])),
        broader=tuple(dict.fromkeys([id_ for sense in senses for id_ in sense.broader])),
    )


def _first(senses: Sequence[Sense], field: str) -> str | None:
    return next(filter(None, map(attrgetter(field), senses)), None)


def _fitness_as_name(listing: Listing) -> tuple[bool, int, int]:
    return not listing.sense.by_alias, listing.sense.count or 0, len(listing.spelling)


def merge_entities(db: sqlite3.Connection) -> bool:
    """Leave a draft with one row for each id and language, and index them. Returns whether any row was merged."""
    db.execute(_INDEX)
    if not db.execute(_HAS_ANY_TO_MERGE).fetchone()[0]:
        return False
    db.execute(_TO_MERGE)
    cursor = db.execute(_THEIR_SENSES)
    rows = chain.from_iterable(iter(lambda: sense_rows(cursor.fetchmany(_ROWS_AT_ONCE)), []))
    entities = (_merged(list(same)) for _, same in groupby(rows, lambda row: (row.id, base_language(row.lang))))
    for merged in batches(entities, lambda each: 1 + len(each.senses), _ROWS_AT_ONCE):
        senses = [sense for each in merged for sense in each.senses]
        db.executemany("UPDATE senses SET differences = ? WHERE entry = ? AND rank = ?", senses)
        db.executemany(
            "UPDATE entities SET (shared, name, description, details, other_names) = (?, ?, ?, ?, ?) WHERE entity = ?",
            [each.entity for each in merged],
        )
    for statement in _DROP_DUPLICATES:
        db.execute(statement)
    db.execute("DROP TABLE to_merge")
    return True


class _Merged(NamedTuple):
    """The parameters of the statements in `merge_entities`, for one entity."""

    entity: tuple[object, ...]
    senses: list[tuple[object, ...]]


def _merged(rows: list[SenseRow]) -> _Merged:
    """Each sense keeps what it says differently, so that it reads as it was given, and can be merged again."""
    rows.sort(key=attrgetter("by_alias"))
    listings = list(map(Listing.of, rows))
    entity, first = entity_of(listings, rows[0].lang), listings[0].sense
    named = any(listing.sense.name for listing in listings)
    stored = replace(
        first,
        name=entity.name if named else None,
        description=entity.description,
        iri=entity.iri,
        types=entity.types,
        broader=entity.broader,
        case_sensitive=False,
        marked_only=False,
    )
    own_values, alias_values = _stated(stored), _stated(replace(stored, aliases=()))
    number, shared = rows[0].entry * RANKS + rows[0].rank, len(rows) if len(rows) > 1 else 0
    senses: list[tuple[object, ...]] = []
    for row, (sense, _) in zip(rows, listings, strict=True):
        given, implied = _stated(sense), alias_values if sense.by_alias else own_values
        fields = () if given == implied else zip(Differences.__struct_fields__, given, implied, strict=True)
        differences = json_cell({field: value for field, value, other in fields if value != other})
        if differences != row.differences:
            senses.append((differences, row.entry, row.rank))
    listed = set(first.aliases)
    other_names = [alias for alias in entity.aliases if alias not in listed]
    return _Merged(
        (shared, entity.name, entity.description, details_cell(stored), json_cell(other_names), number),
        senses,
    )
