"""An external sort and merge of partial entries, in SQLite. Memory holds one entry at a time."""

import sqlite3
from collections.abc import Generator, Iterable, Iterator
from itertools import chain, groupby
from operator import itemgetter

from msgspec.structs import replace

from kb_builder.grouping.broader import with_broader_ids
from kb_builder.grouping.mentions import MentionCounts
from kb_builder.grouping.packing import Packed, decode_entry, encode_entry, pack, unpack
from kb_builder.grouping.sense_numbers import SenseNumberDetector, qualify_ids
from kb_builder.grouping.storing import FINAL_BATCH, Row, packed_part, part_row, store_parts
from kb_builder.io.limits import check_size
from kb_builder.io.reading import Fault, Reading
from kb_builder.io.scratch import insert_rows, scratch_database, sorted_by_key
from kb_builder.sources.batches import Batch
from kb_builder.sources.merging import merge
from spacy_primal.entries import Entry, entry_key

_SCHEMA = """
    CREATE TABLE parts (key, batch, entry, metadata);
    CREATE TABLE merged (key, batch, entry, metadata);
"""


def merged_entries(found: list[Batch], reading: Reading, *, aliases: bool, as_given: bool) -> Iterator[Entry]:
    """One entry for each expression and language. With `aliases`, titles and aliases get entries too.

    With `as_given`, entries come in the order in which they first appear and keep their ids. Otherwise they are
    sorted by language and key, and sense numbers become `expression#id`.
    """
    with scratch_database(_SCHEMA) as db:
        for _, entry in _Spool(db, reading, aliases, as_given).entries(found):
            yield unpack(entry) if isinstance(entry, Packed) else entry


def packed_entries(found: list[Batch], reading: Reading) -> Generator[Packed, None, None]:
    """The sorted entries, with aliases, as `merged_entries` gives them."""
    with scratch_database(_SCHEMA) as db:
        for key, entry in _Spool(db, reading, aliases=True, as_given=False).entries(found):
            yield entry if isinstance(entry, Packed) else pack(key, entry)


class _Spool:
    """Writes all parts to disk, and then reads them back by key and merges them."""

    def __init__(self, db: sqlite3.Connection, reading: Reading, aliases: bool, as_given: bool) -> None:
        self._db = db
        self._reading = reading
        self._aliases = aliases
        self._as_given = as_given
        self._ordered: set[int] = set()
        self._ids = SenseNumberDetector(db)

    def entries(self, found: list[Batch]) -> Iterator[tuple[str, Entry | Packed]]:
        reading, summary = self._reading, self._reading.summary
        stored = store_parts(self._db, found, reading, aliases=self._aliases, as_given=self._as_given)
        self._ordered = {number for number, batch in enumerate(stored) if batch.is_ordered}
        has_broader_to_resolve = any(batch.has_broader_to_resolve for batch in stored)
        self._ids.judge()
        if self._ids.shared:
            summary.remarks["Ids that stay, though their descriptions differ between expressions"] += self._ids.shared
        for number in sorted(self._ids.numbered):
            summary.notes.append(f"The ids in {found[number].name} are sense numbers, so they became expression#id.")
        table, place = "parts", ", ".join(batch.name for batch in found)
        # Aliases are made from merged senses, so that an entity has one id and one description under all its names.
        if has_broader_to_resolve or (self._aliases and any(batch.has_other_names for batch in stored)):
            merged = reading.progress.track(self._merged(table, place), "Grouping")
            if has_broader_to_resolve:
                merged = with_broader_ids(merged)
            if self._aliases:
                rows = _with_aliases(merged, MentionCounts(self._parts))
            else:
                rows = (part_row(key, FINAL_BATCH, entry) for key, entry in merged)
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

    def _parts(self) -> Iterator[Entry]:
        return (decode_entry(content) for (content,) in self._db.execute("SELECT entry FROM parts"))

    def _merged(self, table: str, place: str) -> Iterator[tuple[str, Entry | Packed]]:
        rows = self._db.execute(sorted_by_key(table, "batch, entry, metadata", as_met=self._as_given))
        for key, same in groupby(rows, itemgetter(0)):
            first, second = next(same), next(same, None)  # noqa: B031
            if second is None and first[3] and first[1] not in self._ids.numbered:
                packed = packed_part(first)
                yield key, packed._replace(ordered=True) if first[1] in self._ordered else packed
                continue
            try:
                entry = self._merge([first] if second is None else chain((first, second), same))  # noqa: B031
            except Fault as fault:
                self._reading.reject(fault.at(place))
            else:
                yield key, entry

    def _merge(self, rows: Iterable[Row]) -> Entry:
        own: list[Entry] = []
        by_alias: list[Entry] = []
        ids: set[str] = set()
        first_batch = None
        for row in rows:
            _, batch, content, metadata = row
            part = unpack(packed_part(row)) if metadata else decode_entry(content)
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


def _with_aliases(entries: Iterable[tuple[str, Entry | Packed]], mentions: MentionCounts) -> Iterator[Row]:
    """Each entry, and a part for each other name of its senses. An export has those entries already."""
    for key, given in entries:
        entry = unpack(given) if isinstance(given, Packed) else given
        own, senses = entry.expression, () if entry.ranking else entry.senses
        counted = tuple([mentions.added(sense, own, own) for sense in senses])
        yield part_row(key, FINAL_BATCH, given if counted == senses else replace(entry, senses=counted))
        for sense in senses:
            if sense.by_alias or not (sense.aliases or sense.title not in (None, own)):
                continue
            for name in (sense.title, *sense.aliases):
                if name and (name := name.strip()) and (alias_key := entry_key(entry.lang, name)) != key:
                    # The copy leaves the aliases behind: with them, records would grow as the square of the names.
                    copy = mentions.added(sense, own, name)
                    copy = replace(copy, aliases=(), count=None, spelling=None, by_alias=True, marked_only=False)
                    part = Entry(expression=name, lang=entry.lang, senses=(copy,))
                    yield alias_key, FINAL_BATCH, encode_entry(part), b""
