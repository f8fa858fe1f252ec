"""Flat records, one for each sense, in JSON, YAML or Parquet."""

import dataclasses
import json
import math
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import lru_cache
from itertools import chain, islice
from typing import Any, NamedTuple

from msgspec.structs import replace

from kb_builder.io.cells import YES, DecimalCell, join_aliases
from kb_builder.io.json_records import json_strings, json_values
from kb_builder.io.parquet import parquet_rows
from kb_builder.io.reading import Fault, Reading
from kb_builder.io.streams import Source
from kb_builder.io.trees import NullWord, Tree, holds_objects
from kb_builder.sources.tables.columns import FIELDS, Columns, match_columns, missing_column_fault, plain_header
from kb_builder.sources.tables.containers import Containers
from kb_builder.sources.tables.rows import MarkedRow, labelled_entries, row_reader
from spacy_primal._compute.imports import DeferredModule
from spacy_primal.entries import Entry
from spacy_primal.errors import BadRecord

_yaml = DeferredModule("kb_builder.io.yaml_values")

_KEYS_SHOWN = 50
_LEVELS_OF_SENSES = 3
"""A dictionary has a word's definitions under its parts of speech, and those perhaps under a language."""
_RUNNING_TEXT = ("abstract", "summary", "text", "content", "摘要", "简介", "内容", "正文")
"""Under these keys, a list holds the paragraphs of one description."""
_DEFINITION = re.compile("def|gloss|meaning|sense|释义|定义|含义|词义|义项|意思|bedeutung").match
"""Under these keys, a list holds definitions, however they are padded."""
_PIECE = re.compile(r"[a-z]$|[,.;:)，。；：）、](?![A-Za-z\d])").match


class _Layout(NamedTuple):
    """How to read the records that have certain keys."""

    keys: tuple[str, ...]
    """With one more at the end, if none of them is a description's."""
    columns: Columns
    entry_of: Callable[[Sequence[str]], Entry]
    mark_at: int | None


def read(sources: list[Source], reading: Reading) -> Iterator[Entry]:
    """Stream the senses of JSON files."""
    for source in sources:
        yield from _Records(source, reading, "line").entries(json_values(source, reading))


def read_yaml(sources: list[Source], reading: Reading) -> Iterator[Entry]:
    """Stream the senses of YAML files."""
    for source in sources:
        yield from _Records(source, reading, "line").entries(_yaml.yaml_values(source, reading))


def read_parquet(sources: list[Source], reading: Reading) -> Iterator[Entry]:
    """Stream the senses of Parquet files."""
    for source in sources:
        yield from _Records(source, reading, "row").entries((*row, False) for row in parquet_rows(source))


class _Records:
    def __init__(self, source: Source, reading: Reading, unit: str) -> None:
        self._source = source
        self._reading = reading
        self._unit = unit
        self._containers = Containers(reading)
        self._ignored = self._containers.ignored
        self._where: int | str = 0
        self._has_descriptions = reading.options.columns.get("description") == ""
        self._no_description: BadRecord | None = None
        # A label may name an earlier record, so a file that has any is gathered from its start.
        self._has_labels = "primal" in reading.options.columns or any(
            f"{name}{end}" in head
            for head in [source.head_text.casefold()]
            for name in FIELDS["primal"]
            for end in '":'
        )
        # Records may differ in their keys, but a file has few such sets.
        self._layout = lru_cache(maxsize=1024)(self._find_layout)

    def entries(self, trees: Iterable[Tree]) -> Iterator[Entry]:
        source, reading = self._source, self._reading
        rows = self._all_rows(trees)
        for row in rows:
            if self._has_labels or row.mark:
                yield from labelled_entries(chain([row], rows), self._place, source.path.name, reading)
            else:
                reading.used["rows, as senses"] += 1
                yield row.entry
        # Some records may lack a description. If all do, it probably stands under a key that is not a usual one.
        if self._no_description and not self._has_descriptions:
            raise self._no_description
        if self._ignored:
            keys = ", ".join(f'"{key}"' for key in islice(self._ignored, _KEYS_SHOWN))
            reading.summary.notes.append(f"Ignored keys of {source.name}: {keys}; `columns=` maps them.")

    def _place(self, where: int | str) -> str:
        return f"{self._source.name}, {self._unit} {where}"

    def _all_rows(self, trees: Iterable[Tree]) -> Iterator[MarkedRow]:
        records, unnested = self._containers.records, self._containers.unnested
        for number, value, is_whole in trees:
            for path, record in records(value) if is_whole else unnested(value):
                self._where = f"{number}, at {path}" if path else number
                try:
                    yield from self._rows(record)
                except Fault as fault:
                    text = json.dumps(record, ensure_ascii=False, default=str)
                    self._reading.reject(fault.at(self._place(self._where)), text)

    def _find_layout(self, keys: tuple[str, ...]) -> _Layout | None:
        chosen = self._reading.options.columns
        columns = match_columns(keys, chosen)
        if "expression" not in columns.single:
            return None
        if len(self._ignored) < _KEYS_SHOWN:
            self._ignored |= dict.fromkeys(keys[at] for at in columns.ignored)
        self._has_labels |= "primal" in columns.single
        if not columns.complete:
            if self._no_description is None and (columns.ignored or "description" in chosen):
                self._no_description = missing_column_fault(keys, chosen).at(self._place(self._where))
            columns = dataclasses.replace(columns, single=columns.single | {"description": len(keys)})
            keys = (*keys, "description")
        return _Layout(keys, columns, row_reader(keys, columns, self._reading, str.strip), columns.single.get("primal"))

    def _rows(self, record: Any, *, depth: int = 0) -> list[MarkedRow]:
        """A row for each sense of the record. There are several where it lists definitions."""
        if type(record) is not dict:
            raise Fault("this is no record.", "Give a term and its definition, each under a key.")
        if (layout := self._layout(tuple(record))) is None:
            if depth or not (inner := self._containers.inner_records(record)):
                raise missing_column_fault(tuple(record), self._reading.options.columns)
            return [row for each in inner for row in self._rows(each, depth=1)]
        keys, columns, entry_of, mark_at = layout
        cells = [*record.values(), ""]
        expression_at, description_at = columns.single["expression"], columns.single["description"]
        if set(map(type, cells)) == {str} and description_at < len(record):  # as most records are
            self._has_descriptions = True
            return [MarkedRow(entry_of(cells), "" if mark_at is None else cells[mark_at].strip(), self._where)]
        cells = list(map(_without_nulls, cells))
        if holds_objects(senses := cells[description_at]) and depth < _LEVELS_OF_SENSES:
            # {"term": "bank", "definitions": [{"text": …}, …]}. An id or a count cannot stand for them all.
            dropped = ["description", *(("id", "iri", "count") if len(senses) > 1 else ())]
            if len(senses) > 1 and mark_at is not None and str(cells[mark_at]).casefold() in YES - _ids(senses):
                raise _marked_list()
            own = {keys[at] for field, at in columns.single.items() if field in dropped}
            shared = {key: value for key, value in record.items() if key not in own}
            inner = [shared | (sense if isinstance(sense, dict) else {"definition": sense}) for sense in senses]
            return [row for each in inner for row in self._rows(each, depth=depth + 1)]
        self._has_descriptions |= description_at < len(record)
        if type(cells[expression_at]) is NullWord:
            cells[expression_at] = str(cells[expression_at])
        names = _items(keys[expression_at], cells[expression_at])
        definitions = _items(keys[description_at], cells[description_at])
        has_pieces = type(cells[description_at]) is list and len(cells[description_at]) > 1 and not definitions
        if has_pieces:
            self._reading.summary.remarks["Lists read as the pieces of one description"] += 1
        for at in columns.single.values():
            if type(cells[at]) is not str:
                cells[at] = _cell(keys[at], cells[at], " ".join)
        for at in columns.aliases:
            if type(cells[at]) is not str:
                # The last bar says that the names are split already.
                cells[at] = _cell(keys[at], cells[at], join_aliases) + "|"
        for positions in columns.relations.values():
            for at in positions:
                if type(cells[at]) is not str:
                    cells[at] = join_aliases(json_strings(cells[at], self._reading)) + "|"
        mark = "" if mark_at is None else cells[mark_at].strip()
        if names:
            cells[expression_at] = names[0]
        if len(definitions) < 2 or plain_header(keys[description_at]) in _RUNNING_TEXT:
            return [MarkedRow(_with_aliases(entry_of(cells), names[1:]), mark, self._where)]
        if mark.casefold() in YES:
            raise _marked_list()
        if "count" in columns.single and cells[columns.single["count"]]:
            self._reading.summary.remarks["Counts left out, since each stood for several definitions"] += 1
        return [
            MarkedRow(_with_aliases(entry_of(row), names[1:]), mark, self._where)
            for row in _sense_cells(cells, columns, definitions)
        ]


def _marked_list() -> Fault:
    return Fault("the record is marked as primal, and lists several definitions.", "Give each its own record.")


def _ids(senses: Iterable[Any]) -> set[str]:
    return {str(sense.get("id")) for sense in senses if isinstance(sense, dict)}


def _without_nulls(value: Any) -> Any:
    """A value less the nulls in its list. A data frame's NaN is a null too."""
    if type(value) is list:
        return [item for item in value if item is not None and (type(item) is not NullWord or item != "~")]
    return None if type(value) is float and math.isnan(value) else value


def _items(key: str, value: object) -> list[str]:
    """The separate texts that the value of a key lists, if any.

    Crawlers also give one text as a list, cut at each tag of the page. The cuts leave a space beside some pieces
    and not others, or leave a lone letter or punctuation mark.
    """
    if not isinstance(value, list) or not all(isinstance(item, str) for item in value):
        return []
    texts = [item for item in value if item.strip()]
    paddings = {(text[0] == " ", text[-1] == " ") for text in texts}
    is_cut_at_spaces = len(paddings) > 1 and not texts[0].startswith(" ") and not _DEFINITION(plain_header(key))
    if is_cut_at_spaces or any(_PIECE(text.strip()) for text in texts):
        return []
    return list(dict.fromkeys(text.strip() for text in texts))


def _sense_cells(cells: list[str], columns: Columns, definitions: list[str]) -> Iterator[list[str]]:
    """A record's cells for each of its definitions. An id or IRI names one entity, so only the first keeps those."""
    for number, definition in enumerate(definitions, 1):
        changed = {"description": definition, "count": ""}
        if number > 1:
            id_ = cells[columns.single["id"]].strip() if "id" in columns.single else ""
            changed |= {"id": id_ and f"{id_}~{number}", "iri": ""}
        by_position = {at: changed[field] for field, at in columns.single.items() if field in changed}
        yield [by_position.get(at, cell) for at, cell in enumerate(cells)]


def _with_aliases(entry: Entry, names: list[str]) -> Entry:
    if not names:
        return entry
    (sense,) = entry.senses
    return replace(entry, senses=(replace(sense, aliases=(*names, *sense.aliases)),))


def _cell(key: str, value: object, join: Callable[[list[str]], str]) -> str:
    """A JSON value as a cell. `join` makes one text of a list of texts."""
    if isinstance(value, list) and all(isinstance(piece, str) for piece in value):
        return join(value)
    if isinstance(value, list | dict):
        raise Fault(f'"{key}" holds nested data.', "Give it text or a number; `columns=` can turn a field off.")
    if isinstance(value, float) and not value.is_integer():
        return DecimalCell(value)
    if isinstance(value, bytes):  # as older programs write Parquet's text
        return value.decode(errors="replace")
    return "" if value is None or isinstance(value, NullWord) else str(value)
