"""The project's own format: an entry on each line."""

from collections.abc import Iterable, Iterator
from functools import partial
from typing import Annotated, Any

import msgspec
from msgspec import UNSET, Struct, UnsetType
from msgspec.structs import replace

from kb_builder.io.json_records import json_records, json_strings
from kb_builder.io.limits import check_size
from kb_builder.io.reading import Fault, Reading
from kb_builder.io.streams import Source
from kb_builder.sources.flags import FLAGS, read_flag
from kb_builder.sources.merging import merge_sense
from spacy_primal.entries import Entry, Sense, derived_id

_IDS_SHOWN = 12


class _SenseRecord(Struct, gc=False):
    description: str | None
    id: str | int | None = None
    title: str | None = None
    aliases: tuple[str, ...] | None = None
    iri: str | None = None
    count: Annotated[int, msgspec.Meta(ge=0, le=2**53)] | None = None
    name: Any = None
    types: Any = None
    broader: Any = None
    case_sensitive: Any = None
    marked_only: Any = None


class _EntryRecord(Struct, gc=False):
    expression: str | int
    senses: list[str | _SenseRecord]
    lang: str | None = None
    primal: str | int | UnsetType | None = UNSET
    derivations: list[tuple[str | int, str | int]] | None = None


_DECODER = msgspec.json.Decoder(_EntryRecord)


def read(sources: list[Source], reading: Reading) -> Iterator[Entry]:
    """Stream one entry for each record."""
    for source in sources:
        for entry in json_records(source, reading, _DECODER, partial(_entry, source.path.name, reading)):
            reading.used["entries"] += 1
            yield entry


def unknown_sense(key: str, id_: str, expression: str, ids: Iterable[str]) -> Fault:
    """The fault of a field that names a sense which its entry lacks."""
    known = list(ids)
    listed = ", ".join(known[:_IDS_SHOWN]) + (" and others" if len(known) > _IDS_SHOWN else "")
    return Fault(f'"{key}" names sense "{id_}", but the senses of "{expression}" are {listed}.', "Correct the id.")


def _entry(file_name: str, reading: Reading, record: _EntryRecord) -> Entry:
    expression = str(record.expression).strip()
    if not expression:
        raise Fault('"expression" is empty.', "Give the word or name that the senses share.")
    if not record.senses:
        raise Fault(f'"{expression}" has no senses.', "Give it at least one.")
    check_size(expression, len(record.senses))
    lang = reading.checked_language(record.lang, expression)
    senses: dict[str, Sense] = {}
    for given in record.senses:
        if isinstance(given, str):
            given = _SenseRecord(given)
        description = given.description.strip() if given.description else ""
        id_ = derived_id(lang, expression, description) if given.id is None or given.id == "" else str(given.id)
        sense = Sense(
            id=id_,
            description=description,
            title=given.title or None,
            aliases=given.aliases or (),
            iri=given.iri or None,
            count=given.count,
            name=given.name.strip() or None if isinstance(given.name, str) else None,
            types=() if given.types is None else json_strings(given.types, reading),
            broader=() if given.broader is None else json_strings(given.broader, reading),
        )
        if given.case_sensitive or given.marked_only:
            sense = replace(sense, **{flag: read_flag(flag, getattr(given, flag), reading.summary) for flag in FLAGS})
        if id_ in senses:
            if senses[id_].description != description:
                raise Fault(f'two senses of "{expression}" have the id "{id_}".', "Give each its own id.")
            sense = merge_sense([senses[id_], sense], reading.summary)
        senses[id_] = sense

    def known(key: str, id_: str | int) -> str:
        if str(id_) not in senses:
            raise unknown_sense(key, str(id_), expression, senses)
        return str(id_)

    labels = None if record.primal is UNSET else () if record.primal is None else (known("primal", record.primal),)
    pairs = record.derivations
    return Entry(
        expression=expression,
        lang=lang,
        senses=tuple(senses.values()),
        labels=labels,
        label_source=None if labels is None else file_name,
        derivations=tuple((known("derivations", a), known("derivations", b)) for a, b in pairs) if pairs else (),
    )
