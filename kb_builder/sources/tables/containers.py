"""Finding the flat records in nested data: an object keyed by term or by id, a list under some key, or groups."""

import re
from collections.abc import Iterable, Iterator, Mapping
from functools import lru_cache
from itertools import islice
from typing import Any

from kb_builder.io.reading import Reading
from kb_builder.io.trees import holds_objects
from kb_builder.sources.tables.columns import FIELDS, match_columns, plain_header
from spacy_primal.languages import is_language

Placed = tuple[str, Any]
"""The keys that lead to a record, as in `["terms"][3]`, and the record."""

_GLOSSARY_KEYS = {
    *("terms", "glossary", "entries", "definitions", "concepts", "words", "acronyms", "abbreviations", "vocabulary"),
    *("dictionary", "术语", "术语表", "词条", "词汇表"),
}
_COLLECTION_KEYS = {*_GLOSSARY_KEYS, "items", "data", "records"}
_NARROWER_KEYS = {"children", "subterms", "subentries", "narrower", "subcategories", "subsections"}
_METADATA_KEYS = {
    *("title", "name", "description", "version", "schema", "meta", "metadata", "info", "comment", "defaults", "date"),
    *("updated", "lastupdated", "license", "author", "authors", "sources", "references", "tags", "categories"),
}
_LOOSE_HEADERS = {"name", "title", "label", "名称", "标题", "description", "desc", "summary", "描述", "说明", "简介"}
"""A glossary and its sections have these too, while only a record has a key such as `term` or `definition`."""
_MOST_OTHER_KEYS = 20
"""An object with more keys that name no field is a glossary, which happens to define words such as "term"."""
_MOST_KEYS = 500
"""An object with more keys is no record, whatever they are."""
_MEMBERS_JUDGED = 50
_DEEPEST = 64
_THREE_WORDS = re.compile(r"\s*+\S++\s++\S++\s++\S|.*?[\u4e00-\u9fff]{6}").match
_PROSE = re.compile(r"(?!https?://).*?[^\W\d_]{2}", re.DOTALL).match


class Containers:
    """Takes one file's containers apart.

    Attributes:
        ignored: The keys that stand beside the records, such as a glossary's title and version.
    """

    def __init__(self, reading: Reading) -> None:
        self._chosen = reading.options.columns
        self._summary = reading.summary
        self._positions = lru_cache(maxsize=1024)(self._find_positions)
        self._nesting_keys = lru_cache(maxsize=1024)(_find_nesting_keys)
        self.ignored: dict[str, None] = {}

    def records(self, value: Any, path: str = "", depth: int = 0) -> Iterator[Placed]:
        """Each record of a value that holds them all, such as a file's only one."""
        if isinstance(value, list):
            for at, item in enumerate(value):
                yield from self.unnested(item, f"{path}[{at}]", depth)
        elif not isinstance(value, dict):
            yield path, value
        elif rows := self._rows_of_columns(value):
            yield from ((f"{path}[{label}]", row) for label, row in rows)
        elif depth < _DEEPEST and (keys := self._collection_keys(value)):
            yield from self._collections(value, keys, path, depth)
        elif self._is_one_record(value):
            yield from self.unnested(value, path, depth)
        elif metadata := self._metadata_keys(value):
            self.ignored |= metadata
            yield from self.records({key: value[key] for key in value if key not in metadata}, path, depth)
        else:
            for key, members in value.items():
                for member in members if holds_objects(members) else [members]:
                    yield from self.unnested(member, f'{path}["{key}"]', depth, key)

    def unnested(self, record: Any, path: str = "", depth: int = 0, key: str | None = None) -> Iterable[Placed]:
        """A record, and those that stand inside it. A group, `{"name": "Boats", "terms": […]}`, gives only its members.

        `key` is the one under which the record stands in a keyed object.
        """
        names = self._nesting_keys(tuple(record)) if type(record) is dict else ()
        if not names or depth >= _DEEPEST or not (nested := [n for n in names if self._holds_members(record, n)]):
            return ((path, record if key is None else self._keyed_record(key, record)),)
        found: list[Placed] = []
        own = {name: value for name, value in record.items() if name not in nested}
        is_group = any(plain_header(name) in _COLLECTION_KEYS for name in nested)
        if self._is_term(own) or ("description" in self._fields(own) and not is_group):
            found += self.unnested(own, path, depth, key)
        else:
            self._summary.left_out["headings of groups"] += 1
        for name in nested:
            found += self.records(record[name], f'{path}["{name}"]', depth + 1)
        return found

    def inner_records(self, record: dict[str, Any]) -> list[Any]:
        """The records inside one that has no term: its languages, or its only member, as in `- kettle: A pot`."""
        if len(record) == 1 and not self._fields(record) and not self._translations(record):
            return [self._keyed_record(*member) for member in record.items()]
        return self._translations(record)

    def _translations(self, record: Mapping[str, Any]) -> list[dict[str, Any]]:
        """The records of one that has a part for each language, as in `{"slug": …, "en": {"term": …}}`."""
        parts = {key: part for key, part in record.items() if "expression" in self._fields(part) and is_language(key)}
        shared = {"id" if key == "slug" else key: value for key, value in record.items() if key not in parts}
        return [shared | {"lang": lang} | part for lang, part in parts.items()]

    def _find_positions(self, keys: tuple[str, ...]) -> dict[str, int]:
        positions = dict(match_columns(keys, self._chosen).single)
        at = positions.get("expression")
        if at is not None and "expression" not in self._chosen and plain_header(keys[at]) in FIELDS["aliases"]:
            del positions["expression"]  # an acronym stands in for a term only where there is no key
        return positions

    def _fields(self, value: Any) -> dict[str, str]:
        """For each field for which an object has text, the key that holds it."""
        if not isinstance(value, dict) or len(value) > _MOST_KEYS:
            return {}
        keys = tuple(value)
        return {
            field: keys[at]
            for field, at in self._positions(keys).items()
            if not isinstance(cell := value[keys[at]], dict) and (field == "description" or not holds_objects(cell))
        }

    def _main_headers(self, value: Any) -> frozenset[str]:
        """The headers of an object's expression and description, as far as it has them."""
        fields = self._fields(value)
        return frozenset(plain_header(fields[field]) for field in ("expression", "description") if field in fields)

    def _is_record(self, value: Any) -> bool:
        if len(fields := self._fields(value)) < 2 and "description" not in fields:
            return False
        # A short glossary may define "word" and "sense". Unlike a record, it has a sentence under every key.
        return "expression" not in fields or len(value) < len(fields) + 3 or not all(map(_is_sentence, value.values()))

    def _is_term(self, value: Any) -> bool:
        """Whether an object's keys show that it is a term's record, and no heading or metadata."""
        return bool(self._main_headers(value) - _LOOSE_HEADERS - _GLOSSARY_KEYS)

    def _is_one_record(self, value: dict[str, Any]) -> bool:
        """Whether an object is a record, and no glossary that has a title or defines some usual headers."""
        fields = self._fields(value)
        if "expression" not in fields or not self._is_record(value):
            return False
        others = len(match_columns(tuple(value), self._chosen).ignored)
        if others > (_MOST_OTHER_KEYS if "description" in fields else len(value) / 2):
            return False
        return self._is_term(value) or sum("description" in self._fields(member) for member in value.values()) < 2

    def _holds_members(self, record: dict[str, Any], key: str) -> bool:
        """Whether one of a record's `_nesting_keys` holds other terms, and not its own senses or data."""
        value, name = record[key], plain_header(key)
        if not isinstance(value, list | dict) or (name not in _NARROWER_KEYS and self._is_term(record)):
            return False
        if name not in _GLOSSARY_KEYS and name not in _NARROWER_KEYS and "description" in self._fields(record):
            return False
        members = list(islice(value.values() if isinstance(value, dict) else value, _MEMBERS_JUDGED))
        if name in FIELDS["description"] or name in FIELDS["aliases"]:
            return any(self._main_headers(member) & {*FIELDS["expression"]} - _LOOSE_HEADERS for member in members)
        if isinstance(value, dict):
            return any(self._is_record(each) or (name in _GLOSSARY_KEYS and _is_prose(each)) for each in members)
        return any(
            len(self._main_headers(member)) == 2
            or self._nesting_keys(tuple(member))
            or (name in _GLOSSARY_KEYS and len(member) == 1 and not self._fields(member))
            for member in members
            if isinstance(member, dict)
        )

    def _collection_keys(self, parent: dict[str, Any]) -> list[str]:
        """The keys that hold records, and are not terms or ids themselves."""
        if self._is_sectioned(parent):
            return list(parent)
        keys = [key for key in parent if self._is_collection(parent, key)]
        return [key for key in keys if plain_header(key) not in _METADATA_KEYS] or keys

    def _collections(self, parent: dict[str, Any], keys: list[str], path: str, depth: int) -> Iterator[Placed]:
        """The records under some keys, which may name their languages, and any terms beside those keys."""
        is_by_language = "en" in keys and all(map(is_language, keys))
        collections = set(keys)
        for key, value in parent.items():
            place = f'{path}["{key}"]'
            if key in collections:
                for inner, record in self.records(value, place, depth + 1):
                    yield inner, {"lang": key} | record if is_by_language and isinstance(record, dict) else record
            elif self._is_term(value):
                yield from self.unnested(value, place, depth, key)
            else:
                self.ignored[key] = None

    def _is_sectioned(self, parent: dict[str, Any]) -> bool:
        """Whether an object is like `{"Boats": {"oar": …}, "Cars": {"tyre": …}}`. Records would share their keys."""
        sections = list(islice(parent.values(), _MEMBERS_JUDGED))
        if len(sections) < 2 or not all(isinstance(each, dict) and not self._is_term(each) for each in sections):
            return False
        terms = [term for section in sections for term, text in section.items() if _is_prose(text)]
        is_shared = 2 * len(set(terms)) <= len(terms) or set(terms).intersection(*sections)
        return not is_shared and not any(map(self._is_record, sections)) and len(terms) > len(sections)

    def _is_collection(self, parent: dict[str, Any], key: str) -> bool:
        value = parent[key]
        is_named = len(parent) == 1 or plain_header(key) in _COLLECTION_KEYS
        if plain_header(key) in _NARROWER_KEYS and self._is_record(parent):
            return False
        if isinstance(value, list):
            # A record may have a list of its own, such as links with their titles.
            items = [fields for item in value[:_MEMBERS_JUDGED] if "expression" in (fields := self._fields(item))]
            if items and (any("description" in fields for fields in items) or not self._is_record(parent)):
                return True
            return is_named and holds_objects(value)
        if not isinstance(value, dict) or self._translations(value):
            return False
        if self._is_record(value) and len(value) <= _MOST_OTHER_KEYS:
            # {"glossary": {"title": …, "description": …, "terms": […]}}
            return is_named and any(self._holds_members(value, name) for name in self._nesting_keys(tuple(value)))
        return is_named or any(map(self._is_record, islice(value.values(), _MEMBERS_JUDGED)))

    def _metadata_keys(self, parent: dict[str, Any]) -> dict[str, None]:
        """Keys such as `version` among terms. A glossary may define that word too, but then as it does the others."""

        def form(value: Any) -> object:
            first = value[0] if isinstance(value, list) and value else value
            return self._main_headers(first) if isinstance(first, dict) else _is_prose(first)

        named = {key: form(value) for key, value in parent.items() if plain_header(key) in _METADATA_KEYS}
        if len(named) in (0, len(parent)):
            return {}
        usual = {form(value) for key, value in parent.items() if key not in named}
        return {key: None for key, own in named.items() if not own or own not in usual}

    def _rows_of_columns(self, value: dict[str, Any]) -> list[tuple[object, dict[str, Any]]]:
        """The labelled rows of a data frame that pandas saved by column, or as its `columns` and `data`."""
        names, data = value.get("columns"), value.get("data")
        if isinstance(names, list) and isinstance(data, list):
            is_table = all(isinstance(row, list) and len(row) == len(names) for row in data)
            return [(at, dict(zip(map(str, names), row, strict=True))) for at, row in enumerate(data) if is_table]
        if not 0 < len(value) <= _MOST_KEYS or "expression" not in (fields := self._positions(tuple(value))):
            return []
        columns = list(value.values())
        if all(isinstance(cells, list) and not holds_objects(cells) for cells in columns) and "description" in fields:
            columns = [dict(enumerate(cells)) for cells in columns]
        elif self._is_record(columns[0]):
            return []
        if not all(isinstance(cells, dict) and cells.keys() == columns[0].keys() for cells in columns):
            return []
        return [(row, {name: cells[row] for name, cells in zip(value, columns, strict=True)}) for row in columns[0]]

    def _keyed_record(self, key: str, value: Any) -> Any:
        """The record under a key. The key is its id if it has a term of its own, and else its term.

        A key that abbreviates the term, such as XML beside "extensible markup language", is an alias too.
        """
        fields = self._fields(value)
        if "expression" in fields or (isinstance(value, dict) and self._translations(value)):
            if "expression" in fields and _abbreviates(key, str(value[fields["expression"]])):
                value = {"abbreviation": key} | value
            if "id" in fields:
                return value
            self._summary.remarks["Keys read as ids"] += 1
            return value | {"id": key}
        if isinstance(value, int | float):
            return value
        self._summary.remarks["Keys read as terms"] += 1
        return {"expression": key} | (value if isinstance(value, dict) else {"definition": value})


def _find_nesting_keys(keys: tuple[str, ...]) -> tuple[str, ...]:
    """Those of a record's keys under which other records may stand."""
    return tuple(key for key in keys if (name := plain_header(key)) in _COLLECTION_KEYS or name in _NARROWER_KEYS)


def _is_prose(value: Any) -> bool:
    """Whether a value may be a definition, unlike a number, a date or an address."""
    return isinstance(value, str) and _PROSE(value) is not None


def _is_sentence(value: Any) -> bool:
    return isinstance(value, str) and _THREE_WORDS(value) is not None


def _abbreviates(key: str, term: str) -> bool:
    """Whether a key has only capitals, which stand in the term in that order."""
    letters = iter(term.upper())
    return len(key) > 1 and key.isalpha() and key.isupper() and key != term and all(letter in letters for letter in key)
