"""`span._.confidence`, `span._.primal` and `span._.senses`, and how a `Doc` stores them.

spaCy keys an extension's value by the span's offsets alone, so two pipes would share it. Here each pipe keeps a record
of its own at those offsets, and a span's `id_` names the pipe's group. Records are plain values under a key of spaCy's
form, so they travel with `DocBin`, `Doc.from_docs` and `Span.as_doc`.
"""

import logging
from collections.abc import Iterable
from functools import cache, partial
from typing import Any

from spacy.tokens import Doc, Span

from spacy_primal._compute.memo import Memo
from spacy_primal.linking.mentions.candidates import CACHED_ENTRIES, Candidates
from spacy_primal.linking.mentions.passage import Mention

NAMES = ("confidence", "primal", "senses")
ALL_VALUES = "primal_meaning"
"""The extension that gives all of them as a dict, also where another component has taken one of their names."""

_RECORDS = "primal_records"
_Record = dict[str, Any]
"""`kb_id` and `confidence`, and `entry`: the entry's `primal` and `senses`. A document holds each entry once. In the
records of its later mentions, `entry` is the start and end of the first one, counted from their own start."""

_SENSES: Memo[Candidates, list[dict[str, Any]]] = Memo(
    lambda candidates: [sense.to_dict() for sense in candidates.entry.senses], CACHED_ENTRIES
)


def register() -> None:
    """Add the extensions to `Span`. One that another component has registered stays that component's."""
    Span.set_extension(ALL_VALUES, getter=values_of, force=True)
    for name in NAMES:
        if not Span.has_extension(name):
            Span.set_extension(name, getter=partial(_get, name), setter=partial(_set, name))
        elif getattr(Span.get_extension(name)[2], "func", None) is not _get:
            _warn_of_taken_name(name)


@cache
def _warn_of_taken_name(name: str) -> None:
    logging.getLogger("spacy_primal").warning(
        'span._.%s belongs to another component, and is left alone. Read span._.%s["%s"].', name, ALL_VALUES, name
    )


def values_of(span: Span) -> dict[str, Any]:
    """The span's value of each extension, by name."""
    if _record(span) is None:
        return {name: _get(name, span) for name in NAMES}
    return {name: _recorded(name, span) for name in NAMES}


def _key(name: str, span: Span) -> tuple[str, str, int, int]:
    return "._.", name, span.start_char, span.end_char


def _records(span: Span) -> dict[str, _Record]:
    """The records at the span's offsets, by group, in the order of the pipes."""
    user_data: dict[Any, Any] = span.doc.user_data
    records: dict[str, _Record] = user_data.get(_key(_RECORDS, span), {})
    return records


def _named_group(span: Span) -> str | None:
    return next((group for group in _records(span) if span.doc.vocab.strings[group] == span.id), None)


def _record(span: Span) -> tuple[str, _Record] | None:
    """The group that the span names. For one that names none, such as an entity, that of the pipe that linked it."""
    records = _records(span)
    linked_by = (group for group, record in records.items() if record["kb_id"] == span.kb_id)
    group = _named_group(span) or next(linked_by, None) or next(iter(records), None)
    return None if group is None else (group, records[group])


def _recorded(name: str, span: Span) -> Any:
    if (found := _record(span)) is None:
        return [] if name == "senses" else None
    group, record = found
    if name in record:
        return record[name]
    if not isinstance(entry := record["entry"], dict):
        user_data: dict[Any, Any] = span.doc.user_data
        start, end = (span.start_char + distance for distance in entry)
        entry = user_data["._.", _RECORDS, start, end][group]["entry"]
    return entry[name]


def _get(name: str, span: Span) -> Any:
    """Outside a pipe's group, a value in spaCy's usual place comes first: someone set it, or a `DocBin` held it."""
    user_data: dict[Any, Any] = span.doc.user_data
    if (key := _key(name, span)) in user_data and _named_group(span) is None:
        return user_data[key]
    return _recorded(name, span)


def _set(name: str, span: Span, value: object) -> None:
    user_data: dict[Any, Any] = span.doc.user_data
    if (group := _named_group(span)) is None:
        user_data[_key(name, span)] = value
    else:
        records = _records(span)
        user_data[_key(_RECORDS, span)] = records | {group: records[group] | {name: value}}


def join_group(span: Span, group: str) -> Span:
    """A copy of another component's span for a pipe's group. It keeps an `id_` unless that would hide whose it is."""
    span_id = span.id if span.id and _records(span).keys() <= {group} else group
    return Span(span.doc, span.start, span.end, span.label, kb_id=span.kb_id, span_id=span_id)


def forget(doc: Doc, group: str) -> None:
    """Drop the records of an earlier run of the pipe."""
    user_data: dict[Any, Any] = doc.user_data
    for key, records in list(user_data.items()):
        if isinstance(key, tuple) and key[:2] == ("._.", _RECORDS):
            user_data[key] = {name: record for name, record in records.items() if name != group}


def describe(doc: Doc, group: str, linked: Iterable[tuple[Span, Mention | None]]) -> None:
    """Record a pipe's values for spans. The mention is None where its KB has no entry for the span."""
    user_data: dict[Any, Any] = doc.user_data
    first_mentions: dict[tuple[str, str], tuple[int, int]] = {}
    for span, mention in linked:
        start, end = span.start_char, span.end_char
        earlier = user_data.get(key := ("._.", _RECORDS, start, end), {})
        if group in earlier:
            continue
        entry: object
        if mention is None:
            entry = {"primal": None, "senses": []}
        elif first := first_mentions.get(mention.candidates.name):
            entry = (first[0] - start, first[1] - start)
        else:
            candidates = mention.candidates
            first_mentions[candidates.name] = (start, end)
            primal = candidates.entry.primal
            entry = {"primal": primal and primal.id, "senses": list(map(dict.copy, _SENSES[candidates]))}
        record: _Record = {"kb_id": span.kb_id, "confidence": mention and mention.confidence, "entry": entry}
        user_data[key] = earlier | {group: record}
