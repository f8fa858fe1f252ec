"""Finding the flat records in nested data: an object keyed by term or by id, or a list under some key."""

from collections.abc import Iterator, Mapping
from functools import lru_cache
from itertools import islice
from typing import Any

from kb_builder.io.reading import Reading
from kb_builder.io.trees import as_list, holds_objects
from kb_builder.sources.tables.columns import FIELDS, match_columns, plain_header
from spacy_primal.languages import is_language

_COLLECTION_KEYS = {
    *("terms", "glossary", "entries", "definitions", "items", "data", "records", "concepts", "words", "acronyms"),
    *("abbreviations", "vocabulary", "dictionary", "术语", "术语表", "词条", "词汇表"),
}
_MOST_OTHER_KEYS = 20
"""An object with more keys that name no field is a glossary, which happens to define words such as "term"."""
_MOST_KEYS = 500
"""An object with more keys is no record, whatever they are."""
_MEMBERS_JUDGED = 50
_DEEPEST = 8


class Containers:
    """Takes one file's containers apart.

    Attributes:
        ignored: The keys that stand beside the records, such as a glossary's title and version.
    """

    def __init__(self, reading: Reading) -> None:
        self._chosen = reading.options.columns
        self._remarks = reading.summary.remarks
        self._positions = lru_cache(maxsize=1024)(self._find_positions)
        self.ignored: dict[str, None] = {}

    def records(self, value: Any, path: str = "", depth: int = 0) -> Iterator[tuple[str, Any]]:
        """Each record of a file's one value, after the keys that lead to it, as in `["terms"][3]`."""
        if isinstance(value, list):
            yield from ((f"{path}[{at}]", item) for at, item in enumerate(value))
        elif not isinstance(value, dict):
            yield path, value
        elif rows := self._rows_of_columns(value):
            yield from rows
        elif depth < _DEEPEST and (keys := {key: None for key in value if self._is_collection(value, key)}):
            self.ignored |= {key: None for key in value if key not in keys}
            for key in keys:
                yield from self.records(value[key], f'{path}["{key}"]', depth + 1)
        elif "expression" in self._fields(value) and self._is_record(value) and not self._is_keyed(value):
            yield path, value
        else:
            for key, members in value.items():
                for member in as_list(members) if holds_objects(members) else [members]:
                    yield f'{path}["{key}"]', self._keyed_record(key, member)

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

    def _fields(self, value: Any) -> set[str]:
        """The fields for which an object has text."""
        if not isinstance(value, dict) or len(value) > _MOST_KEYS:
            return set()
        cells = list(value.values())
        return {
            field
            for field, at in self._positions(tuple(value)).items()
            if not isinstance(cells[at], dict) and (field == "description" or not holds_objects(cells[at]))
        }

    def _is_record(self, value: Any) -> bool:
        return len(fields := self._fields(value)) > 1 or "description" in fields

    def _is_keyed(self, value: dict[str, Any]) -> bool:
        """Whether an object's keys are terms, though some of them are usual headers."""
        others = len(match_columns(tuple(value), self._chosen).ignored)
        return others > (_MOST_OTHER_KEYS if "description" in self._fields(value) else len(value) / 2)

    def _is_collection(self, parent: dict[str, Any], key: str) -> bool:
        """Whether a key holds records, and is not a term or an id itself."""
        value = parent[key]
        is_named = len(parent) == 1 or plain_header(key) in _COLLECTION_KEYS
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
            inner = [value[name] for name in value if plain_header(name) in _COLLECTION_KEYS]
            return is_named and any(isinstance(each, dict) or holds_objects(each) for each in inner)
        return is_named or any(map(self._is_record, islice(value.values(), _MEMBERS_JUDGED)))

    def _rows_of_columns(self, value: dict[str, Any]) -> list[tuple[str, Any]]:
        """The rows of a data frame as pandas saves it by default: `{"term": {"0": …}, "definition": {"0": …}}`."""
        columns = list(value.values())
        if not 0 < len(columns) <= _MOST_KEYS:
            return []
        if not all(isinstance(cells, dict) and cells.keys() == columns[0].keys() for cells in columns):
            return []
        if "expression" not in self._positions(tuple(value)) or self._is_record(columns[0]):
            return []
        return [(f'["{row}"]', {name: cells[row] for name, cells in value.items()}) for row in columns[0]]

    def _keyed_record(self, key: str, value: Any) -> Any:
        """The record under a key. The key is its id if it has a term of its own, and else its term.

        A key in capitals, such as API beside "application programming interface", is an alias too.
        """
        if isinstance(value, dict) and ("expression" in self._fields(value) or self._translations(value)):
            fields = self._fields(value)
            term = (
                str(list(value.values())[self._positions(tuple(value))["expression"]]) if "expression" in fields else ""
            )
            if key.isalpha() and key.isupper() and key != term and key[0] == term[:1].upper():
                value = {"abbreviation": key} | value
            return value if "id" in fields else value | {"id": key}
        if isinstance(value, int | float):
            return value
        self._remarks["Keys read as terms"] += 1
        return {"expression": key} | (value if isinstance(value, dict) else {"definition": value})
