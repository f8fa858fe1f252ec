"""The project's own format: an entry on each line."""

from collections.abc import Iterator
from pathlib import Path
from typing import Annotated

import msgspec
from msgspec import UNSET, Struct, UnsetType

from kb_builder.sources.options import ReadOptions
from kb_builder.sources.streams import decode_json, numbered_lines
from spacy_primal.entries import Entry, Sense, derived_id
from spacy_primal.errors import BadRecord
from spacy_primal.text import language_tag


class _SenseRecord(Struct, gc=False):
    description: str | None
    id: str | int | None = None
    title: str | None = None
    aliases: tuple[str, ...] | None = None
    iri: str | None = None
    count: Annotated[int, msgspec.Meta(ge=0, le=2**53)] | None = None


class _EntryRecord(Struct, gc=False):
    expression: str | int
    senses: list[str | _SenseRecord]
    lang: str | None = None
    primal: str | int | UnsetType | None = UNSET
    derivations: list[tuple[str | int, str | int]] | None = None


_DECODER = msgspec.json.Decoder(_EntryRecord)


def read_entries(path: Path, options: ReadOptions) -> Iterator[Entry]:
    """Stream the entries of one JSON Lines file."""
    for place, line in numbered_lines(path, options.encoding):
        yield _entry(decode_json(place, line, _DECODER), place, path.name, options)


def _entry(record: _EntryRecord, place: str, file_name: str, options: ReadOptions) -> Entry:
    expression = str(record.expression).strip()
    if not expression:
        raise BadRecord(place, '"expression" is empty.', "Give the word or name that the senses share.")
    if not record.senses:
        raise BadRecord(place, f'"{expression}" has no senses.', "Give it at least one, or remove the line.")
    lang = language_tag(record.lang or options.lang)
    senses: dict[str, Sense] = {}
    for given in record.senses:
        sense = _sense(given, expression, lang)
        if senses.setdefault(sense.id, sense).description != sense.description:
            raise BadRecord(place, f'two senses of "{expression}" have the id "{sense.id}".', "Give each its own id.")

    def known(key: str, id_: str | int) -> str:
        if str(id_) not in senses:
            problem = f'"{key}" names sense "{id_}", but the senses of "{expression}" are {", ".join(senses)}.'
            raise BadRecord(place, problem, "Correct the id.")
        return str(id_)

    labels = None if record.primal is UNSET else () if record.primal is None else (known("primal", record.primal),)
    return Entry(
        expression=expression,
        lang=lang,
        senses=tuple(senses.values()),
        labels=labels,
        label_source=None if labels is None else file_name,
        derivations=tuple((known("derivations", a), known("derivations", b)) for a, b in record.derivations or ()),
    )


def _sense(given: str | _SenseRecord, expression: str, lang: str | None) -> Sense:
    record = _SenseRecord(given) if isinstance(given, str) else given
    description = (record.description or "").strip()
    return Sense(
        id=derived_id(lang, expression, description) if record.id in (None, "") else str(record.id),
        description=description,
        title=record.title or None,
        aliases=record.aliases or (),
        iri=record.iri or None,
        count=record.count,
    )
