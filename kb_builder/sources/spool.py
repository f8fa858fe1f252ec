"""Putting the parts of entries on disk, and taking them back merged. Memory holds one entry at a time."""

import sqlite3
from collections.abc import Iterable, Iterator
from itertools import groupby
from operator import itemgetter

import msgspec
from msgspec.structs import replace

from kb_builder.order import OrderEvidence
from kb_builder.sources.formats import Batch
from kb_builder.sources.merging import check_size, entry_key, merge
from kb_builder.sources.reading import Fault, Reading
from kb_builder.sources.scratch import Inserter, scratch_database, sorted_by_key
from kb_builder.sources.summary import SourceSummary
from spacy_primal.entries import Entry
from spacy_primal.progress import Progress

_SCHEMA = """
    CREATE TABLE parts (key, batch, entry);
    CREATE TABLE with_aliases (key, batch, entry);
    CREATE TABLE ids (scoped_id, batch, expression, description);
"""
_BATCHES_WITH_SENSE_NUMBERS = """
    SELECT DISTINCT group_concat(DISTINCT batch) FROM ids GROUP BY scoped_id
    HAVING min(description) != max(description) AND min(expression) != max(expression)
"""
_Row = tuple[str, int, bytes]
_SETTLED = -1
"""The batch of entries whose ids and order stay as they are: exported ones, and those that were merged before."""
_encode = msgspec.msgpack.Encoder().encode
_decode = msgspec.msgpack.Decoder(Entry).decode


def merged_entries(
    found: list[Batch], reading: Reading, progress: Progress, *, aliases: bool, as_given: bool
) -> Iterator[Entry]:
    """One entry for each expression and language. With `aliases`, titles and aliases get entries too.

    With `as_given`, entries come in the order in which they first appear and keep their ids. Otherwise they are
    sorted by language and key, and sense numbers become `expression#id`.
    """
    with scratch_database(_SCHEMA) as db:
        yield from _Spool(db, reading, aliases, as_given).entries(found, progress)


class _Spool:
    def __init__(self, db: sqlite3.Connection, reading: Reading, aliases: bool, as_given: bool) -> None:
        self._db = db
        self._reading = reading
        self._aliases = aliases
        self._as_given = as_given
        self._has_other_names = False
        self._ordered: set[int] = set()
        self._numbered: set[int] = set()

    def entries(self, found: list[Batch], progress: Progress) -> Iterator[Entry]:
        reading, summary = self._reading, self._reading.summary
        for number, batch in enumerate(found):
            parts = progress.track(batch.format.read(batch.sources, reading), f"Reading {batch.name}")
            self._put(number, parts, check_ids=not (self._as_given or batch.format.entity_ids))
        self._numbered = {int(n) for (ns,) in self._db.execute(_BATCHES_WITH_SENSE_NUMBERS) for n in ns.split(",")}
        for number in sorted(self._numbered):
            summary.notes.append(f"The ids in {found[number].name} are sense numbers, so they became expression#id.")
        table, place = "parts", ", ".join(batch.name for batch in found)
        # Aliases are made from merged senses, so that an entity has one id and one description under all its names.
        if self._aliases and self._has_other_names:
            merged = progress.track(self._merged(table, place), "Grouping")
            self._db.executemany("INSERT INTO with_aliases VALUES (?, ?, ?)", _with_aliases(merged))
            table = "with_aliases"
        (expected,) = self._db.execute(f"SELECT count(*) FROM (SELECT 1 FROM {table} GROUP BY key)").fetchone()
        summary.entries += expected
        for _, entry in self._merged(table, place):
            expected -= 1
            yield counted(entry, summary)
        summary.entries -= expected  # those that were rejected

    def _put(self, batch: int, entries: Iterable[Entry], *, check_ids: bool) -> None:
        evidence = OrderEvidence()
        parts, ids = Inserter(self._db, "parts"), Inserter(self._db, "ids")
        for entry in entries:
            key = entry_key(entry.lang, entry.expression)
            if entry.ranking is not None:
                parts.add(key, _SETTLED, _encode(entry))
                continue
            if entry.senses[0].by_alias and not self._aliases:
                continue
            parts.add(key, batch, _encode(entry))
            if entry.labels:
                evidence.add(entry)
            for sense in entry.senses:
                if sense.aliases or sense.title:
                    self._has_other_names = True
                if check_ids and sense.description:
                    # Bare numbers that clash between two files are sense numbers too; other ids are judged
                    # file by file. Hashes sort faster than text, and at 64 bits do not collide by chance.
                    scope = (key.partition("\t")[0], sense.id, -1 if sense.id.isdigit() else batch)
                    ids.add(hash(scope), batch, hash(entry.expression), hash(sense.description))
        parts.flush()
        ids.flush()
        if evidence.shows_order:
            self._ordered.add(batch)

    def _merged(self, table: str, place: str) -> Iterator[tuple[str, Entry]]:
        rows = self._db.execute(sorted_by_key(table, "batch, entry", as_met=self._as_given))
        for key, same in groupby(rows, itemgetter(0)):
            try:
                entry = self._merge(same)
            except Fault as fault:
                self._reading.reject(fault.at(place))
            else:
                yield key, entry

    def _merge(self, rows: Iterable[_Row]) -> Entry:
        own: list[Entry] = []
        by_alias: list[Entry] = []
        ids: set[str] = set()
        first_batch = None
        for _, batch, packed in rows:
            part = _decode(packed)
            if batch in self._numbered:
                part = _qualify_ids(part)
            ids.add(part.senses[0].id)
            check_size(part.expression, len(ids))  # stops before a runaway entry fills the memory
            if part.senses[0].by_alias and part.ranking is None:
                by_alias.append(part)
                continue
            # One source's order says nothing about where another's senses stand.
            first_batch = batch if first_batch is None else first_batch
            ordered = batch == first_batch and (part.ordered or batch in self._ordered)
            own.append(part if ordered == part.ordered else replace(part, ordered=ordered))
        entry = merge(own + by_alias, self._reading.summary)
        check_size(entry.expression, len(entry.senses))
        return entry


def _with_aliases(entries: Iterable[tuple[str, Entry]]) -> Iterator[_Row]:
    """Each entry, and a part for each other name of its senses. An export has those entries already."""
    for key, entry in entries:
        yield key, _SETTLED, _encode(entry)
        for sense in () if entry.ranking else entry.senses:
            if sense.by_alias or not (sense.aliases or sense.title):
                continue
            # The copy leaves the aliases behind: with them, an entity's records would grow as the square of its names.
            copy = (replace(sense, aliases=(), count=None, spelling=None, by_alias=True),)
            for name in (sense.title, *sense.aliases):
                if name and (name := name.strip()) and (alias_key := entry_key(entry.lang, name)) != key:
                    yield alias_key, _SETTLED, _encode(Entry(expression=name, lang=entry.lang, senses=copy))


def _qualify_ids(entry: Entry) -> Entry:
    ids = {sense.id: f"{sense.spelling or entry.expression}#{sense.id}" for sense in entry.senses}
    return replace(
        entry,
        senses=tuple([replace(sense, id=ids[sense.id]) for sense in entry.senses]),
        labels=entry.labels and tuple([ids[label] for label in entry.labels]),
        derivations=tuple([(ids[parent], ids[child]) for parent, child in entry.derivations]),
    )


def counted(entry: Entry, summary: SourceSummary) -> Entry:
    """Add a finished entry's senses to the summary."""
    summary.senses += len(entry.senses)
    for sense in entry.senses:
        if sense.by_alias:
            summary.aliases += 1
        elif not sense.description:
            summary.remarks["Senses with no description"] += 1
    return entry
