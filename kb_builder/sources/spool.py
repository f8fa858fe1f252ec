"""Putting the parts of entries on disk, and taking them back merged. Memory holds one entry at a time."""

import sqlite3
from collections.abc import Iterable, Iterator
from itertools import groupby, islice
from operator import itemgetter

import msgspec
from msgspec.structs import replace

from kb_builder.order import OrderEvidence
from kb_builder.sources.formats import Batch
from kb_builder.sources.merging import check_size, entry_key, merge
from kb_builder.sources.reading import Fault, Reading
from kb_builder.sources.scratch import scratch_database, sorted_by_key
from kb_builder.sources.summary import SourceSummary
from spacy_primal.entries import Entry, Sense
from spacy_primal.progress import Progress

_SCHEMA = """
    CREATE TABLE parts (key, batch, listed_as, entry);
    CREATE TABLE ids (scoped_id, batch, expression, description);
"""
_BATCHES_WITH_SENSE_NUMBERS = """
    SELECT DISTINCT group_concat(DISTINCT batch) FROM ids GROUP BY scoped_id
    HAVING min(description) != max(description) AND min(expression) != max(expression)
"""
_ROWS_AT_ONCE = 1000
_EXPORTED = -1
"""The batch of entries that come with a ranking. Their ids and their order stay as they are."""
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
        summary.entries += self._db.execute("SELECT count(*) FROM (SELECT 1 FROM parts GROUP BY key)").fetchone()[0]
        rows = self._db.execute(sorted_by_key("parts", "batch, listed_as, entry", as_met=self._as_given))
        for _, same in groupby(rows, itemgetter(0)):
            try:
                entry = self._merge(same)
            except Fault as fault:
                summary.entries -= 1
                reading.reject(fault.at(", ".join(batch.name for batch in found)))
            else:
                yield counted(entry, summary)

    def _put(self, batch: int, entries: Iterator[Entry], *, check_ids: bool) -> None:
        evidence = OrderEvidence()
        while chunk := list(islice(entries, _ROWS_AT_ONCE)):
            parts: list[tuple[str, int, str, bytes]] = []
            ids: list[tuple[int, int, int, int]] = []
            for entry in chunk:
                if entry.ranking is not None:
                    parts.append((entry_key(entry.lang, entry.expression), _EXPORTED, "", _encode(entry)))
                    continue
                if entry.senses[0].by_alias and not self._aliases:
                    continue
                key = entry_key(entry.lang, entry.expression)
                parts.append((key, batch, "", _encode(entry)))
                if entry.labels:
                    evidence.add(entry)
                for sense in entry.senses:
                    if self._aliases and (sense.aliases or sense.title):
                        parts += _alias_parts(entry, sense, key, batch)
                    if check_ids and sense.description:
                        # Bare numbers that clash between two files are sense numbers too; other ids are judged
                        # file by file. Hashes sort faster than text, and at 64 bits do not collide by chance.
                        scope = (key.partition("\t")[0], sense.id, -1 if sense.id.isdigit() else batch)
                        ids.append((hash(scope), batch, hash(entry.expression), hash(sense.description)))
            self._db.executemany("INSERT INTO parts VALUES (?, ?, ?, ?)", parts)
            self._db.executemany("INSERT INTO ids VALUES (?, ?, ?, ?)", ids)
        if evidence.shows_order:
            self._ordered.add(batch)

    def _merge(self, rows: Iterable[tuple[str, int, str, bytes]]) -> Entry:
        own: list[Entry] = []
        by_alias: list[Entry] = []
        ids: set[str] = set()
        first_batch = None
        for _, batch, listed_as, packed in rows:
            part = _decode(packed)
            if batch in self._numbered:
                part = _qualify_ids(part, listed_as or part.expression)
            if part.senses[0].by_alias and part.ranking is None:
                by_alias.append(part)
                continue
            # One source's order says nothing about where another's senses stand.
            first_batch = batch if first_batch is None else first_batch
            ordered = batch == first_batch and (part.ordered or batch in self._ordered)
            own.append(part if ordered == part.ordered else replace(part, ordered=ordered))
            ids.add(part.senses[0].id)
            check_size(part.expression, len(ids))  # stops before a runaway entry fills the memory
        entry = merge(own + by_alias, self._reading.summary)
        check_size(entry.expression, len(entry.senses))
        return entry


def _alias_parts(entry: Entry, sense: Sense, key: str, batch: int) -> Iterator[tuple[str, int, str, bytes]]:
    # The copy leaves the aliases behind: with them, an entity's records would grow as the square of its names.
    copy = (replace(sense, aliases=(), count=None, spelling=None, by_alias=True),)
    for name in (sense.title, *sense.aliases):
        if name and (name := name.strip()) and (alias_key := entry_key(entry.lang, name)) != key:
            part = Entry(expression=name, lang=entry.lang, senses=copy)
            yield alias_key, batch, sense.spelling or entry.expression, _encode(part)


def _qualify_ids(entry: Entry, expression: str) -> Entry:
    ids = {sense.id: f"{sense.spelling or expression}#{sense.id}" for sense in entry.senses}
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
