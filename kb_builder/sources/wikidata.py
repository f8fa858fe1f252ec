"""Wikidata's JSON dump."""

import re
from collections.abc import Iterator
from typing import Any

import msgspec
from msgspec import Struct

from kb_builder.sources.json_records import json_lines, json_records
from kb_builder.sources.reading import Fault, Reading
from kb_builder.sources.streams import Source
from spacy_primal.entries import Entry, Sense
from spacy_primal.text import base_language

DEFAULT_LANGUAGES = ("en", "zh")

_NOT_THINGS = {
    **dict.fromkeys(["4167410", "22808320"], "disambiguation items"),
    **dict.fromkeys(["4167836", "15407973", "15647814"], "categories"),
    **dict.fromkeys(["11266439", "15184295"], "templates"),
}
# Where a language's terms are spread over several codes, in the order of preference. zh-yue and zh-classical
# are other languages.
_VARIANTS = {
    "zh": ("zh-hans", "zh-cn", "zh", "zh-sg", "zh-my", "zh-hant", "zh-tw", "zh-hk", "zh-mo"),
    "en": ("en", "en-us", "en-gb", "en-ca"),
    "de": ("de", "de-at", "de-ch"),
    "pt": ("pt", "pt-br"),
}
_DUMP_LAYOUT = re.compile(r'\[\r?\n\{"')


class _Term(Struct, gc=False):
    value: str


class _Value(Struct, gc=False):
    value: Any = None


class _Snak(Struct, gc=False):
    datavalue: _Value | None = None


class _Statement(Struct, gc=False):
    mainsnak: _Snak
    rank: str = "normal"


class _Claims(Struct, gc=False):
    P31: tuple[_Statement, ...] = ()


# PHP writes an empty map as [].
class _Entity(Struct, gc=False):
    id: str
    labels: dict[str, _Term] | tuple[()] = ()
    descriptions: dict[str, _Term] | tuple[()] = ()
    aliases: dict[str, list[_Term]] | tuple[()] = ()
    claims: _Claims | tuple[()] = ()


_DECODER = msgspec.json.Decoder(_Entity)


def read(sources: list[Source], reading: Reading) -> Iterator[Entry]:
    """Stream a sense for each item in each chosen language."""
    languages = {
        tag: tuple(dict.fromkeys([tag.lower(), *_VARIANTS.get(base_language(tag), [base_language(tag)])]))
        for tag in reading.options.languages or DEFAULT_LANGUAGES
    }
    if not reading.options.languages:
        reading.summary.notes.append("Took English and Chinese from Wikidata; --lang chooses the languages.")
    for source in sources:
        texts = _dump_lines(source, reading) if _DUMP_LAYOUT.match(source.head_text) else None
        for entity in json_records(source, reading, _DECODER, lambda entity: entity, texts):
            if reason := _why_no_thing(entity):
                reading.left_out[reason] += 1
            elif entries := [e for tag, codes in languages.items() if (e := _entry(entity, tag, codes))]:
                reading.used["items, as senses"] += 1
                yield from entries
            else:
                reading.left_out["items with no label in the chosen languages"] += 1


def _dump_lines(source: Source, reading: Reading) -> Iterator[tuple[int, str | bytes]]:
    """The dump is one array with an entity on each line, which is much faster to read by the line."""
    number, closed = 0, False
    for number, line in json_lines(source):
        text = line.rstrip()
        closed = text[-1:] in ("]", b"]")
        if len(text) > 1:
            yield number, text[:-1] if closed or text[-1:] in (",", b",") else text
    if not closed:
        fault = Fault("the dump is cut short: it has no closing ].", "Fetch it again, or end a slice with a line ].")
        reading.reject(fault.at(f"{source.name}, line {number}"))


def _why_no_thing(entity: _Entity) -> str | None:
    if not entity.id.startswith("Q"):
        return "properties and lexemes"
    for statement in entity.claims.P31 if entity.claims else ():
        given = statement.mainsnak.datavalue
        if given and isinstance(given.value, dict) and statement.rank != "deprecated":
            number = given.value.get("numeric-id") or given.value.get("id")
            if reason := _NOT_THINGS.get(str(number).removeprefix("Q")):
                return reason
    return None


def _entry(entity: _Entity, lang: str, codes: tuple[str, ...]) -> Entry | None:
    labels, descriptions, aliases = entity.labels or {}, entity.descriptions or {}, entity.aliases or {}
    description = next((descriptions[code].value for code in codes if code in descriptions), "")
    names = [labels[code].value for code in codes if code in labels]
    # "mul" holds a name that is the same in many languages. It is in Latin script, so it does not make an item Chinese.
    if "mul" in labels and (names or description or lang == "en"):
        codes = (*codes, "mul")
        names.append(labels["mul"].value)
    if not names or not names[0].strip():
        return None
    names += [alias.value for code in codes for alias in aliases.get(code, ())]
    name, *others = dict.fromkeys(names)
    iri = f"http://www.wikidata.org/entity/{entity.id}"
    return Entry(
        expression=name,
        lang=lang,
        senses=(Sense(id=entity.id, description=description, aliases=tuple(others), iri=iri),),
    )
