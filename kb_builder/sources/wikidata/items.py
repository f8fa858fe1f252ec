"""Wikidata's JSON dump."""

import re
from collections.abc import Iterable, Iterator
from itertools import chain
from typing import Any

import msgspec
from msgspec import Struct

from kb_builder.io.json_records import json_lines, json_records
from kb_builder.io.reading import Fault, Reading
from kb_builder.io.streams import Source
from kb_builder.sources.wikidata.language_codes import TermCodes
from spacy_primal.entries import Entry, Sense

DEFAULT_LANGUAGES = ("en", "zh")

_WIKI_PAGES = {
    "disambiguation items": "4167410 22808320",
    "categories": "4167836 15407973 15647814 20010800 23894233 24046192 30432511 56428020 59541917 59542487",
    "templates": "11266439 11753321 15184295 19842659 19887878",
    "lists and set indexes": "13406463 15623926 66715753",
    "other pages of a wiki": "4663903 14204246 17362920 17442446 17633526 21025364 21286738 21528878 35252665",
}
"""The numbers of the commonest classes whose items stand for a page of a wiki, and not for a thing."""
_WIKI_PAGE_CLASSES = {f"Q{number}": reason for reason, numbers in _WIKI_PAGES.items() for number in numbers.split()}
# Those classes have many subclasses, which an item does not name. Bots give all their items such descriptions.
_DESCRIBES_PAGE = re.compile(
    r"Wiki(?:media|pedia|news) (?:[a-z-]+ ){0,3}(?:article|category|list|module|page|portal|template)"
).fullmatch
_ANSWER = re.compile(r'"entities"\s*:\s*[{\[]')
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
    """Instance of."""
    P279: tuple[_Statement, ...] = ()
    """Subclass of."""


# PHP writes an empty map as [].
class _Entity(Struct, gc=False):
    id: str
    labels: dict[str, _Term] | tuple[()] = ()
    descriptions: dict[str, _Term] | tuple[()] = ()
    aliases: dict[str, list[_Term]] | tuple[()] = ()
    claims: _Claims | tuple[()] = ()
    sitelinks: dict[str, msgspec.Raw] | tuple[()] | None = None


class _Answer(Struct, gc=False):
    """What Special:EntityData and `wbgetentities` return."""

    entities: dict[str, _Entity] | list[_Entity]

    def members(self) -> Iterable[_Entity]:
        return self.entities.values() if isinstance(self.entities, dict) else self.entities


_DECODER, _ANSWER_DECODER = msgspec.json.Decoder(_Entity), msgspec.json.Decoder(_Answer)


def read(sources: list[Source], reading: Reading) -> Iterator[Entry]:
    """Stream a sense for each item in each chosen language."""
    codes = TermCodes(reading.options.languages or DEFAULT_LANGUAGES)
    if not reading.options.languages:
        reading.summary.notes.append("Took English and Chinese from Wikidata; `lang=` chooses the languages.")
    for source in sources:
        for entity in _entities(source, reading):
            types = _item_ids(entity.claims.P31) if entity.claims else ()
            if reason := _reason_to_leave_out(entity, types):
                reading.left_out[reason] += 1
                continue
            codes.register(entity.labels, entity.descriptions, entity.aliases)
            if entries := [e for tag, own in codes.by_language.items() if (e := _entry(entity, types, tag, own))]:
                reading.used["items, as senses"] += 1
                yield from entries
            else:
                reading.left_out["items with no label in the chosen languages"] += 1


def _entities(source: Source, reading: Reading) -> Iterator[_Entity]:
    if _ANSWER.search(source.head_text):
        return chain.from_iterable(json_records(source, reading, _ANSWER_DECODER, _Answer.members))
    texts = _dump_lines(source, reading) if _DUMP_LAYOUT.match(source.head_text) else None
    return json_records(source, reading, _DECODER, lambda entity: entity, texts)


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


def _item_ids(statements: tuple[_Statement, ...]) -> tuple[str, ...]:
    """The items that statements lead to. Deprecated statements, and those with an unknown value, give none."""
    ids: dict[str, None] = {}
    for statement in statements:
        given = statement.mainsnak.datavalue
        if given and isinstance(given.value, dict) and statement.rank != "deprecated":
            # Older dumps have only the number.
            if id_ := given.value.get("id"):
                ids[str(id_)] = None
            elif number := given.value.get("numeric-id"):
                ids[f"Q{number}"] = None
    return tuple(ids)


def _reason_to_leave_out(entity: _Entity, types: tuple[str, ...]) -> str | None:
    if not entity.id.startswith("Q"):
        return "properties and lexemes"
    for type_ in types:
        if type_ in _WIKI_PAGE_CLASSES:
            return _WIKI_PAGE_CLASSES[type_]
    english = entity.descriptions.get("en") if entity.descriptions else None
    return "other pages of a wiki" if english and _DESCRIBES_PAGE(english.value) else None


def _entry(entity: _Entity, types: tuple[str, ...], lang: str, codes: list[str]) -> Entry | None:
    labels, descriptions, aliases = entity.labels or {}, entity.descriptions or {}, entity.aliases or {}
    description = next((descriptions[code].value for code in codes if code in descriptions), "")
    names = [labels[code].value for code in codes if code in labels]
    if not names or not names[0].strip():
        return None
    names += [alias.value for code in codes for alias in aliases.get(code, ())]
    name, *others = dict.fromkeys(names)
    sense = Sense(
        id=entity.id,
        description=description,
        aliases=tuple(others),
        iri=f"http://www.wikidata.org/entity/{entity.id}",
        types=types,
        popularity=() if entity.sitelinks is None else (("sitelinks", len(entity.sitelinks)),),
        broader=_item_ids(entity.claims.P279) if entity.claims and entity.claims.P279 else (),
    )
    return Entry(expression=name, lang=lang, senses=(sense,))
