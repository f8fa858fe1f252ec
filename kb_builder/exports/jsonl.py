"""The JSON Lines export: the `ranked` record of each entry, with all else that the KB holds about it."""

from collections.abc import Iterable, Iterator
from functools import partial
from typing import IO

import msgspec

from kb_builder.exports.entries import unlinked_count
from kb_builder.exports.restore import EXPORT_VERSION, check_export_version, restore
from kb_builder.io.json_records import json_records
from kb_builder.io.reading import Reading
from kb_builder.io.streams import Source
from spacy_primal.entries import Entry, RankedEntry


class _Line(RankedEntry, frozen=True, kw_only=True):
    export_version: int


def write_jsonl(entries: Iterable[RankedEntry], stream: IO[bytes]) -> None:
    """Write a line for each entry."""
    for entry in entries:
        record = entry.to_dict(explain=True)
        if count := unlinked_count(entry):
            record["unlinked_count"] = count
        for sense, written in zip(entry.senses, record["senses"], strict=True):
            if sense.by_alias:
                written["by_alias"] = True
        stream.write(msgspec.json.encode({"export_version": EXPORT_VERSION} | record) + b"\n")


def read(sources: list[Source], reading: Reading) -> Iterator[Entry]:
    """Stream the entries of exports, with their rankings."""
    decoder = msgspec.json.Decoder(_Line)
    for source in sources:
        yield from json_records(source, reading, decoder, partial(_entry, source.name, reading))


def _entry(name: str, reading: Reading, line: _Line) -> Entry:
    check_export_version(name, line.export_version)
    return restore(line, reading)
