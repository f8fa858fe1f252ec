"""An external sort and merge of partial entries, in SQLite. Memory holds one entry at a time.

A *part* is an `Entry` as a reader yields it, such as one row of a table. Parts with one key make one merged entry.
"""

import sqlite3
from collections.abc import Generator, Iterable, Iterator
from itertools import chain, groupby
from operator import attrgetter, itemgetter

import msgspec
from msgspec.structs import replace

from kb_builder.grouping.broader import with_broader_ids
from kb_builder.grouping.order import OrderEvidence
from kb_builder.grouping.packing import Packed, decode_entry, encode_entry, pack, unpack
from kb_builder.grouping.sense_numbers import SenseNumberDetector, qualify_ids
from kb_builder.io import limits
from kb_builder.io.limits import check_size
from kb_builder.io.meter import metered
from kb_builder.io.reading import Fault, Reading
from kb_builder.io.scratch import Inserter, insert_rows, scratch_database, sorted_by_key
from kb_builder.sources.batches import Batch
from kb_builder.sources.merging import merge
from spacy_primal._compute.progress import Progress
from spacy_primal.entries import Entry, entry_key

_SCHEMA = """
    CREATE TABLE parts (key, batch, entry, metadata);
    CREATE TABLE merged (key, batch, entry, metadata);
"""
_Row = tuple[str, int, bytes, bytes]
"""Most sources give most entries whole, and those can pass through without being unpacked. So a part that might be
one is stored as a `Packed`: `entry` is its content, and `metadata` the fields after that. Other parts have none."""
_FINAL_BATCH = -1
"""The batch of entries whose ids and order stay as they are: exported ones, and those that were merged before."""
_BY_ALIAS, _DESCRIPTION = attrgetter("by_alias"), attrgetter("description")
_encode_metadata = msgspec.msgpack.Encoder().encode
_decode_metadata = msgspec.msgpack.Decoder(tuple[str | None, bool, int, bool]).decode


def merged_entries(
    found: list[Batch], reading: Reading, progress: Progress, *, aliases: bool, as_given: bool
) -> Iterator[Entry]:
    """One entry for each expression and language. With `aliases`, titles and aliases get entries too.

    With `as_given`, entries come in the order in which they first appear and keep their ids. Otherwise they are
    sorted by language and key, and sense numbers become `expression#id`.
    """
    with scratch_database(_SCHEMA) as db:
        for _, entry in _Spool(db, reading, aliases, as_given).entries(found, progress):
            yield unpack(entry) if isinstance(entry, Packed) else entry


def packed_entries(found: list[Batch], reading: Reading, progress: Progress) -> Generator[Packed, None, None]:
    """The sorted entries, with aliases, as `merged_entries` gives them."""
    with scratch_database(_SCHEMA) as db:
        for key, entry in _Spool(db, reading, aliases=True, as_given=False).entries(found, progress):
            yield entry if isinstance(entry, Packed) else pack(key, entry)


class _Spool:
    """Writes all parts to disk, and then reads them back by key and merges them."""

    def __init__(self, db: sqlite3.Connection, reading: Reading, aliases: bool, as_given: bool) -> None:
        self._db = db
        self._reading = reading
        self._aliases = aliases
        self._as_given = as_given
        self._has_other_names = False
        self._has_broader_to_resolve = False
        self._ordered: set[int] = set()
        self._ids = SenseNumberDetector(db)

    def entries(self, found: list[Batch], progress: Progress) -> Iterator[tuple[str, Entry | Packed]]:
        reading, summary = self._reading, self._reading.summary
        with metered([source for batch in found for source in batch.sources], progress):
            for number, batch in enumerate(found):
                parts = progress.track(batch.format.read(batch.sources, reading), f"Entries of {batch.name}")
                self._store(number, parts, check_ids=not (self._as_given or batch.format.entity_ids))
        self._ids.judge()
        if self._ids.shared:
            summary.remarks["Ids that stay, though their descriptions differ between expressions"] += self._ids.shared
        for number in sorted(self._ids.numbered):
            summary.notes.append(f"The ids in {found[number].name} are sense numbers, so they became expression#id.")
        table, place = "parts", ", ".join(batch.name for batch in found)
        # Aliases are made from merged senses, so that an entity has one id and one description under all its names.
        if self._has_broader_to_resolve or (self._aliases and self._has_other_names):
            merged = progress.track(self._merged(table, place), "Grouping")
            if self._has_broader_to_resolve:
                merged = with_broader_ids(merged)
            rows = _with_aliases(merged) if self._aliases else (_row(key, _FINAL_BATCH, entry) for key, entry in merged)
            table = "merged"
            insert_rows(self._db, table, rows)
        (expected,) = self._db.execute(f"SELECT count(*) FROM (SELECT 1 FROM {table} GROUP BY key)").fetchone()
        summary.entries += expected
        for key, entry in self._merged(table, place):
            expected -= 1
            if isinstance(entry, Packed):
                summary.senses += entry.senses
            else:
                summary.count_senses(entry)
            yield key, entry
        summary.entries -= expected  # those that were rejected

    def _store(self, batch: int, entries: Iterable[Entry], *, check_ids: bool) -> None:
        evidence = OrderEvidence()
        parts = Inserter(self._db, "parts")
        for entry in entries:
            key = entry_key(entry.lang, entry.expression)
            if entry.ranking is not None:
                parts.add(key, _FINAL_BATCH, encode_entry(entry), b"")
                continue
            if entry.senses[0].by_alias and not self._aliases:
                continue
            if entry.labels:
                evidence.add(entry)
            if check_ids:
                self._ids.add(key, batch, entry)
                for sense in entry.senses:
                    if sense.broader:
                        self._has_broader_to_resolve = True
            if not self._has_other_names:
                for sense in entry.senses:
                    if sense.aliases or sense.title:
                        self._has_other_names = True
            # A lone sense is mostly one row of several.
            parts.add(*_row(key, batch, entry) if len(entry.senses) > 1 else (key, batch, encode_entry(entry), b""))
        parts.flush()
        if evidence.shows_order:
            self._ordered.add(batch)

    def _merged(self, table: str, place: str) -> Iterator[tuple[str, Entry | Packed]]:
        rows = self._db.execute(sorted_by_key(table, "batch, entry, metadata", as_met=self._as_given))
        for key, same in groupby(rows, itemgetter(0)):
            first, second = next(same), next(same, None)  # noqa: B031
            if second is None and first[3] and first[1] not in self._ids.numbered:
                packed = _packed(first)
                yield key, packed._replace(ordered=True) if first[1] in self._ordered else packed
                continue
            try:
                entry = self._merge([first] if second is None else chain((first, second), same))  # noqa: B031
            except Fault as fault:
                self._reading.reject(fault.at(place))
            else:
                yield key, entry

    def _merge(self, rows: Iterable[_Row]) -> Entry:
        own: list[Entry] = []
        by_alias: list[Entry] = []
        ids: set[str] = set()
        first_batch = None
        for row in rows:
            _, batch, content, metadata = row
            part = unpack(_packed(row)) if metadata else decode_entry(content)
            if batch in self._ids.numbered:
                part = qualify_ids(part, self._ids.numbered[batch])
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


def _row(key: str, batch: int, entry: Entry | Packed) -> _Row:
    """The row of a part that may well be a whole entry."""
    if isinstance(entry, Entry):
        senses = entry.senses
        # The summary counts senses that stand under an alias or lack a description, so those must be looked at.
        if len(senses) > limits.SENSES or any(map(_BY_ALIAS, senses)) or not all(map(_DESCRIPTION, senses)):
            return key, batch, encode_entry(entry), b""
        entry = pack(key, entry)
    return key, batch, entry.content, _encode_metadata(entry[2:])


def _packed(row: _Row) -> Packed:
    return Packed(row[0], row[2], *_decode_metadata(row[3]))


def _with_aliases(entries: Iterable[tuple[str, Entry | Packed]]) -> Iterator[_Row]:
    """Each entry, and a part for each other name of its senses. An export has those entries already."""
    for key, entry in entries:
        yield _row(key, _FINAL_BATCH, entry)
        if isinstance(entry, Packed):
            entry = unpack(entry)
        for sense in () if entry.ranking else entry.senses:
            if sense.by_alias or not (sense.aliases or sense.title not in (None, entry.expression)):
                continue
            # The copy leaves the aliases behind: with them, an entity's records would grow as the square of its names.
            copy = (replace(sense, aliases=(), count=None, spelling=None, by_alias=True, marked_only=False),)
            for name in (sense.title, *sense.aliases):
                if name and (name := name.strip()) and (alias_key := entry_key(entry.lang, name)) != key:
                    yield (
                        alias_key,
                        _FINAL_BATCH,
                        encode_entry(Entry(expression=name, lang=entry.lang, senses=copy)),
                        b"",
                    )
