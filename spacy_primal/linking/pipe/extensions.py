"""`span._.confidence`, `_.entity`, `_.offsets`, `_.primal` and `_.senses`, and how a `Doc` stores them.

spaCy keys an extension's value by the span's offsets alone, so two pipes would share it. Here each pipe keeps a record
of its own at those offsets, and a span's `id_` names the pipe's group. Records are plain values under a key of spaCy's
form, so they travel with `DocBin`, `Doc.from_docs` and `Span.as_doc`.
"""

import logging
from collections.abc import Iterable
from functools import cache, partial
from itertools import islice
from typing import Any

from msgspec.structs import asdict
from spacy.tokens import Doc, Span

from spacy_primal._compute.memo import Memo
from spacy_primal.kb.store import KnowledgeBase
from spacy_primal.linking.mentions.candidates import CACHED_ENTRIES, Candidates
from spacy_primal.linking.mentions.passage import Mention

NAMES = ("confidence", "entity", "offsets", "primal", "senses")
ALL_VALUES = "primal_meaning"
"""The extension that gives all of them as a dict, also where another component has taken one of their names."""

FURTHER = "#"
"""Where the same tokens hold several names, the `id_` of the second span is its group's name, this mark and 2."""

_MIRRORED = ("confidence", "primal")
"""The first pipe's values of these are also kept in spaCy's usual place, which is where `Doc.to_json` looks."""

_RECORDS = "primal_records"
_Record = dict[str, Any]
"""The span's `kb_id`, the linked `id`, its `confidence`, the `primal` sense, and `entry`.

`entry` has the entry's `senses` and the `entities` that were linked, by id. A document holds that once.
In the records of later mentions, `entry` is the start and end of the first one, counted from their own start.
Where the tokens hold more than the name, `margins` counts their characters before and after it.
"""


def register() -> None:
    """Add the extensions to `Span`. One that another component has registered stays that component's."""
    Span.set_extension(ALL_VALUES, getter=values_of, force=True)
    for name in NAMES:
        if not Span.has_extension(name):
            Span.set_extension(name, getter=partial(_get, name), setter=partial(_set, name))
        elif not _is_ours(name):
            _warn_of_taken_name(name)


def _is_ours(name: str) -> bool:
    return Span.has_extension(name) and getattr(Span.get_extension(name)[2], "func", None) is _get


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
    found = _record(span)
    if name == "offsets" and not (found and name in found[1]):
        before, after = found[1].get("margins", (0, 0)) if found else (0, 0)
        return span.start_char + before, span.end_char - after
    if found is None:
        return [] if name == "senses" else None
    group, record = found
    if name in record:
        return record[name]
    if not isinstance(entry := record["entry"], dict):
        user_data: dict[Any, Any] = span.doc.user_data
        start, end = (span.start_char + distance for distance in entry)
        entry = user_data["._.", _RECORDS, start, end][group]["entry"]
    if name == "entity":
        entity = entry["entities"].get(record["id"])
        return entity and _own_copy(entity)  # all documents share the stored one
    if isinstance(entry["senses"], tuple):  # the pipe's own, which all documents share until one is read
        entry["senses"] = list(map(_own_copy, entry["senses"]))
    return entry["senses"]


def _own_copy(shared: dict[str, Any]) -> dict[str, Any]:
    return {key: list(value) if isinstance(value, list | tuple) else value for key, value in shared.items()}


def _get(name: str, span: Span) -> Any:
    """Outside a pipe's group, a value in spaCy's usual place comes first: someone set it, or a `DocBin` held it."""
    user_data: dict[Any, Any] = span.doc.user_data
    key = _key(name, span)
    if key in user_data and _named_group(span) is None and not _is_mirror(name, user_data[key], _records(span)):
        return user_data[key]
    return _recorded(name, span)


def _is_mirror(name: str, value: object, records: dict[str, _Record]) -> bool:
    return name in _MIRRORED and any(record[name] == value for record in islice(records.values(), 1))


def _set(name: str, span: Span, value: object) -> None:
    user_data: dict[Any, Any] = span.doc.user_data
    if (group := _named_group(span)) is None:
        user_data[_key(name, span)] = value
    else:
        records = _records(span)
        user_data[_key(_RECORDS, span)] = records | {group: records[group] | {name: value}}


def join_group(span: Span, group: str, mention: Mention | None) -> Span:
    """A copy of another component's span for a pipe's group, with that pipe's link or none.

    It keeps an `id_`, unless that would hide whose span it is.
    """
    span_id = span.id if span.id and _records(span).keys() <= {group} else group
    kb_id = mention.sense.id if mention and mention.sense else 0
    return Span(span.doc, span.start, span.end, span.label, kb_id=kb_id, span_id=span_id)


def forget(doc: Doc, group: str) -> None:
    """Drop the values of an earlier run of the pipe, also those that release 0.1.0 kept in spaCy's usual place."""
    user_data: dict[Any, Any] = doc.user_data
    for key in [key for key in user_data if isinstance(key, tuple) and key[0] == "._."]:
        name, place = key[1], key[2:]
        if name == _RECORDS and group in (records := user_data[key]):
            stale = [n for n in _MIRRORED if _is_mirror(n, user_data.get(("._.", n, *place)), records)]
            user_data[key] = {
                other: record
                for other, record in records.items()
                if other != group and not other.startswith(group + FURTHER)
            }
        elif name == "senses" and all(("._.", n, *place) in user_data for n in _MIRRORED):
            stale = [name, *_MIRRORED]
        else:
            continue
        for own in filter(_is_ours, stale):
            user_data.pop(("._.", own, *place), None)


class Recorder:
    """Writes one pipe's values into documents.

    Args:
        kb: The KB that the pipe links to.
        group: The pipe's `spans_key`.
    """

    def __init__(self, kb: KnowledgeBase, group: str) -> None:
        self._group = group
        self._senses: Memo[Candidates, tuple[dict[str, Any], ...]] = Memo(
            lambda candidates: tuple([sense.to_dict() for sense in candidates.entry.senses]), CACHED_ENTRIES
        )
        # Their tuples become lists when they are read. Until then, the garbage collector need not follow them.
        self._entities: Memo[tuple[Candidates, int], dict[str, Any]] = Memo(
            lambda link: asdict(kb.linked_entity(link[0].entry, link[0].entry.senses[link[1] - 1])), CACHED_ENTRIES
        )

    def _near_senses(self, mention: Mention) -> tuple[dict[str, Any], ...]:
        labels = [{"near": n.candidates.entry.expression, "near_chance": n.chance} for n in mention.near]
        named = zip(mention.near, labels, strict=True)
        return tuple([sense | label for near, label in named for sense in self._senses[near.candidates]])

    def record(self, doc: Doc, linked: Iterable[tuple[Span, Mention | None]]) -> None:
        """Store the values of spans. The mention is None where the KB has no entry for the span."""
        user_data: dict[Any, Any] = doc.user_data
        group, mirrored = self._group, list(filter(_is_ours, _MIRRORED))
        first_mentions: dict[tuple[str, str], tuple[int, int, dict[str, Any]]] = {}
        for span, mention in linked:
            start, end = span.start_char, span.end_char
            earlier = user_data.get(key := ("._.", _RECORDS, start, end), {})
            is_further = group in earlier
            if is_further and (span.id_ in earlier or not span.id_.startswith(group + FURTHER)):
                continue
            record: _Record = {"kb_id": span.kb_id, "id": None, "confidence": None, "primal": None}
            user_data[key] = earlier | {span.id_ if is_further else group: record}
            if mention is None:
                record["entry"] = {"senses": (), "entities": {}}
                continue
            candidates, sense = mention.candidates, mention.sense
            if mention.start != start or mention.end != end:
                record["margins"] = (mention.start - start, end - mention.end)
            entities: dict[str, Any] = {}
            if mention.near or is_further:
                senses = self._near_senses(mention) if mention.near else self._senses[candidates]
                record["entry"] = {"senses": senses, "entities": entities}
            elif first := first_mentions.get(candidates.name):
                first_start, first_end, entities = first
                record["entry"] = (first_start - start, first_end - start)
            else:
                first_mentions[candidates.name] = (start, end, entities)
                record["entry"] = {"senses": self._senses[candidates], "entities": entities}
            primal = None if mention.near and sense is None else candidates.entry.primal
            record["confidence"], record["primal"] = mention.confidence, primal and primal.id
            if sense is not None:
                record["id"] = sense.id
                entities[sense.id] = self._entities[candidates, sense.rank]
            for name in () if earlier else mirrored:
                user_data.setdefault(("._.", name, start, end), record[name])
