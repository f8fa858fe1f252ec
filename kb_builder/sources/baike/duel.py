"""Baidu Baike as the `kb_data` of the DuEL and CCKS linking tasks."""

from collections.abc import Iterator
from typing import Any

import msgspec

from kb_builder.io.json_records import json_records, json_strings
from kb_builder.io.reading import Reading
from kb_builder.io.streams import Source
from kb_builder.sources.baike.pages import baike_entry
from spacy_primal.entries import Entry


class _Fact(msgspec.Struct, gc=False):
    predicate: str
    object: str


class _Subject(msgspec.Struct, gc=False):
    subject_id: str | int
    subject: str
    alias: tuple[str, ...] = ()
    data: tuple[_Fact, ...] = ()
    type: Any = None
    """A list, or one text with `|` between the types."""


_DECODER = msgspec.json.Decoder(_Subject)


def read(sources: list[Source], reading: Reading) -> Iterator[Entry]:
    """Stream a sense for each subject."""

    def entry(record: _Subject) -> Entry:
        facts = {fact.predicate: fact.object for fact in record.data}
        types = json_strings(record.type.split("|") if isinstance(record.type, str) else record.type, reading)
        id_ = str(record.subject_id)
        return baike_entry(id_, record.subject, facts, len(record.data), record.alias, reading.default_lang, types)

    for source in sources:
        for found in json_records(source, reading, _DECODER, entry):
            reading.used["subjects, as senses"] += 1
            yield found
