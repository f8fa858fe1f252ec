"""Merging the records of all sources into one entry per expression and language, on disk."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing
from dataclasses import dataclass, field
from itertools import groupby
from pathlib import Path

import msgspec
from msgspec.structs import replace

from kb_builder.order import OrderEvidence
from kb_builder.sources import read
from kb_builder.sources.options import ReadOptions
from kb_builder.sources.streams import Sources, source_files
from spacy_primal.entries import Entry, Sense
from spacy_primal.progress import SILENT, Progress
from spacy_primal.text import base_language, expression_key

_SCHEMA = """
    CREATE TABLE records (language, key, source, by_alias, listed_as, entry);
    CREATE TABLE ids (language, id, scope, source, expression, description);
"""
_SOURCES_WITH_SENSE_NUMBERS = """
    SELECT DISTINCT group_concat(DISTINCT source) FROM ids GROUP BY language, id, scope
    HAVING min(description) != max(description) AND min(expression) != max(expression)
"""
_DECODER = msgspec.msgpack.Decoder(Entry)


@dataclass
class SourceSummary:
    """What became of the sources' records. It is complete once the last entry has been taken."""

    records: int = 0
    entries: int = 0
    """Known once the first entry has been taken."""
    notes: list[str] = field(default_factory=list)


def group(
    sources: Sources,
    options: ReadOptions,
    summary: SourceSummary,
    *,
    aliases: bool = True,
    progress: Progress = SILENT,
) -> Iterator[Entry]:
    """Stream the merged entries, by language and key. With `aliases`, titles and aliases get entries too."""
    files = source_files(sources)
    with closing(sqlite3.connect("")) as db:  # an empty name is a temporary file that SQLite removes
        db.executescript(_SCHEMA)
        ordered = [_spool(db, number, path, options, summary, aliases, progress) for number, path in enumerate(files)]
        numbered = {int(n) for (found,) in db.execute(_SOURCES_WITH_SENSE_NUMBERS) for n in found.split(",")}
        summary.notes += [f"The ids in {files[n]} are sense numbers, so they became expression#id." for n in numbered]
        db.execute("CREATE INDEX by_key ON records (language, key, by_alias)")
        (summary.entries,) = db.execute("SELECT count(*) FROM (SELECT DISTINCT language, key FROM records)").fetchone()
        rows = db.execute(
            "SELECT language, key, source, listed_as, entry FROM records ORDER BY language, key, by_alias, rowid"
        )
        for _, records in groupby(rows, lambda row: row[:2]):
            parts = []
            for _, _, source, listed_as, packed in records:
                part = _DECODER.decode(packed)
                part = _qualify_ids(part, listed_as) if source in numbered else part
                parts.append(replace(part, ordered=True) if ordered[source] else part)
            yield _merge(parts)


def _spool(
    db: sqlite3.Connection,
    source: int,
    path: Path,
    options: ReadOptions,
    summary: SourceSummary,
    aliases: bool,
    progress: Progress,
) -> bool:
    """Put one file's records on disk. Returns whether its labels show that its order means something."""
    evidence = OrderEvidence()
    for entry in progress.track(read(path, options), f"Reading {path.name}"):
        summary.records += 1
        evidence.add(entry)
        language = base_language(entry.lang)
        db.executemany(
            "INSERT INTO records VALUES (?, ?, ?, ?, ?, ?)",
            [
                (language, expression_key(e.expression), source, e is not entry, entry.expression, _pack(e))
                for e in (entry, *(_alias_entries(entry) if aliases else ()))
            ],
        )
        # Bare numbers that clash between two files are sense numbers too; other ids are judged file by file.
        db.executemany(
            "INSERT INTO ids VALUES (?, ?, ?, ?, ?, ?)",
            [
                (language, s.id, -1 if s.id.isdigit() else source, source, entry.expression, hash(s.description))
                for s in entry.senses
            ],
        )
    return evidence.shows_order


def _pack(entry: Entry) -> bytes:
    return msgspec.msgpack.encode(entry)


def _alias_entries(entry: Entry) -> Iterator[Entry]:
    key = expression_key(entry.expression)
    for sense in entry.senses:
        for name in (sense.title, *sense.aliases):
            if name and expression_key(name) not in ("", key):
                alias = replace(sense, count=None, spelling=None, by_alias=True)
                yield Entry(expression=name.strip(), lang=entry.lang, senses=(alias,))


def _qualify_ids(entry: Entry, expression: str) -> Entry:
    return replace(
        entry,
        senses=tuple(replace(sense, id=f"{expression}#{sense.id}") for sense in entry.senses),
        labels=entry.labels and tuple(f"{expression}#{label}" for label in entry.labels),
        derivations=tuple((f"{expression}#{a}", f"{expression}#{b}") for a, b in entry.derivations),
    )


def _merge(parts: list[Entry]) -> Entry:
    first = parts[0]
    if len(parts) == 1:
        return first
    senses: dict[str, Sense] = {}
    for part in parts:
        for sense in part.senses:
            spelling = sense.spelling or part.expression
            senses.setdefault(sense.id, replace(sense, spelling=None if spelling == first.expression else spelling))
    labelled = [part for part in parts if part.labels is not None]
    return Entry(
        expression=first.expression,
        lang=first.lang if all(part.lang == first.lang for part in parts) else base_language(first.lang),
        senses=tuple(senses.values()),
        labels=tuple(dict.fromkeys(id_ for part in labelled for id_ in part.labels or ())) if labelled else None,
        label_source=labelled[0].label_source if labelled else None,
        derivations=tuple(dict.fromkeys(pair for part in parts for pair in part.derivations)),
        ordered=all(part.ordered for part in parts),
    )
