"""Writing the parts that readers yield to disk, in this process or in workers.

A *part* is an `Entry` as a reader yields it, such as one row of a table. Parts with one key make one merged entry.
"""

import sqlite3
from collections.abc import Iterable, Sequence
from functools import partial
from operator import attrgetter
from typing import NamedTuple

import msgspec

from kb_builder.grouping.order import OrderEvidence
from kb_builder.grouping.packing import Packed, encode_entry, pack
from kb_builder.grouping.sense_numbers import SenseNumberDetector
from kb_builder.io import limits
from kb_builder.io.meter import metered
from kb_builder.io.reading import Reading
from kb_builder.io.scratch import Inserter
from kb_builder.io.spreading import fill_tables
from kb_builder.sources.batches import Batch
from kb_builder.sources.formats import BUILT_IN_FORMATS
from spacy_primal.entries import Entry, entry_key

Row = tuple[str, int, bytes, bytes]
"""Most sources give most entries whole, and those can pass through without being unpacked. So a part that might be
one is stored as a `Packed`: `entry` is its content, and `metadata` the fields after that. Other parts have none."""
FINAL_BATCH = -1
"""The batch of entries whose ids and order stay as they are: exported ones, and those that were merged before."""
_BY_ALIAS, _DESCRIPTION = attrgetter("by_alias"), attrgetter("description")
_encode_metadata = msgspec.msgpack.Encoder().encode
_decode_metadata = msgspec.msgpack.Decoder(tuple[str | None, bool, int, bool]).decode


class Stored(NamedTuple):
    """What the parts of one batch were like."""

    is_ordered: bool
    """Its labels show that the order of its senses is evidence."""
    has_other_names: bool
    has_broader_to_resolve: bool


def store_parts(
    db: sqlite3.Connection, found: list[Batch], reading: Reading, *, aliases: bool, as_given: bool
) -> list[Stored]:
    """Fill the table `parts`, and those of the `SenseNumberDetector`. The options are those of `merged_entries`."""
    sources = [source for batch in found for source in batch.sources]
    fill, numbered = partial(_store_batches, aliases, as_given), list(enumerate(found))
    with metered(sources, reading.progress):
        # A reader that joins files spreads them itself, and a user's format may exist only in this process.
        if any(batch.format.joins_files or batch.format not in BUILT_IN_FORMATS.values() for batch in found):
            return fill(db, numbered, reading)
        return [stored for some in fill_tables(db, fill, numbered, sources, reading) for stored in some]


def _store_batches(
    aliases: bool, as_given: bool, db: sqlite3.Connection, found: Sequence[tuple[int, Batch]], reading: Reading
) -> list[Stored]:
    ids, parts = SenseNumberDetector(db), Inserter(db, "parts")
    stored = []
    for number, batch in found:
        entries = reading.progress.track(batch.format.read(batch.sources, reading), f"Entries of {batch.name}")
        stored.append(_store(number, entries, parts, None if as_given or batch.format.entity_ids else ids, aliases))
    parts.flush()
    ids.flush()
    return stored


def _store(
    batch: int, entries: Iterable[Entry], parts: Inserter, ids: SenseNumberDetector | None, aliases: bool
) -> Stored:
    evidence = OrderEvidence()
    has_other_names = has_broader = False
    for entry in entries:
        key = entry_key(entry.lang, entry.expression)
        if entry.ranking is not None:
            parts.add(key, FINAL_BATCH, encode_entry(entry), b"")
            continue
        if entry.senses[0].by_alias and not aliases:
            continue
        if entry.labels:
            evidence.add(entry)
        if ids is not None:
            ids.add(key, batch, entry)
            for sense in entry.senses:
                if sense.broader:
                    has_broader = True
        if not has_other_names:
            for sense in entry.senses:
                if sense.aliases or sense.title:
                    has_other_names = True
        # A lone sense is mostly one row of several.
        parts.add(*part_row(key, batch, entry) if len(entry.senses) > 1 else (key, batch, encode_entry(entry), b""))
    return Stored(evidence.shows_order, has_other_names, has_broader)


def part_row(key: str, batch: int, entry: Entry | Packed) -> Row:
    """The row of a part that may well be a whole entry."""
    if isinstance(entry, Entry):
        senses = entry.senses
        # The summary counts senses that stand under an alias or lack a description, so those must be looked at.
        if len(senses) > limits.SENSES or any(map(_BY_ALIAS, senses)) or not all(map(_DESCRIPTION, senses)):
            return key, batch, encode_entry(entry), b""
        entry = pack(key, entry)
    return key, batch, entry.content, _encode_metadata(entry[2:])


def packed_part(row: Row) -> Packed:
    """The part in a row that has metadata."""
    return Packed(row[0], row[2], *_decode_metadata(row[3]))
