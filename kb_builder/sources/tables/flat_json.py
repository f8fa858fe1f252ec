"""Flat JSON records, one for each sense, in an array or as a crawler writes them."""

import re
from collections.abc import Callable, Iterator, Sequence
from functools import lru_cache
from itertools import chain
from typing import Any

import msgspec
from msgspec.structs import replace

from kb_builder.io.cells import YES, DecimalCell, join_aliases
from kb_builder.io.json_records import json_records, json_strings, json_texts
from kb_builder.io.reading import Fault, Reading
from kb_builder.io.streams import Source
from kb_builder.sources.tables.columns import FIELDS, Columns, match_columns, missing_column_fault, plain_header
from kb_builder.sources.tables.rows import MarkedRow, labelled_entries, row_reader
from spacy_primal.entries import Entry

_DECODER = msgspec.json.Decoder(dict[str, Any])
_KEYS_SHOWN = 50
_RUNNING_TEXT = ("abstract", "summary", "text", "content", "摘要", "简介", "内容", "正文")
"""Under these keys, a list holds the paragraphs of one description."""
_DEFINITION = re.compile("def|gloss|meaning|sense|释义|定义|含义|词义|义项|意思|bedeutung").match
"""Under these keys, a list holds definitions, however they are padded."""
_PIECE = re.compile(r"[a-z]$|[,.;:)，。；：）、](?![A-Za-z\d])").match
_Layout = tuple[Callable[[Sequence[str]], Entry], Columns, int | None]


def read(sources: list[Source], reading: Reading) -> Iterator[Entry]:
    """Stream the senses of each file."""
    for source in sources:
        yield from _Records(source, reading).entries()


class _Records:
    def __init__(self, source: Source, reading: Reading) -> None:
        self._source = source
        self._reading = reading
        self._line = 0
        self._ignored: dict[str, None] = {}
        # Records may differ in their keys, but a file has few such sets.
        self._layout = lru_cache(maxsize=1024)(self._find_layout)

    def entries(self) -> Iterator[Entry]:
        source, reading = self._source, self._reading
        head = source.head_text.casefold()
        rows = chain.from_iterable(json_records(source, reading, _DECODER, self._rows, self._texts()))
        # A label may name an earlier record, so a file that has any is gathered from its start.
        has_labels = "primal" in reading.options.columns or any(f'{name}"' in head for name in FIELDS["primal"])
        for row in rows:
            if has_labels or row.mark:
                yield from labelled_entries(
                    chain([row], rows), lambda n: f"{source.name}, line {n}", source.path.name, reading
                )
            else:
                reading.used["rows, as senses"] += 1
                yield row.entry
        if self._ignored:
            keys = ", ".join(f'"{key}"' for key in self._ignored)
            reading.summary.notes.append(f"Ignored keys of {source.name}: {keys}; `columns=` maps them.")

    def _texts(self) -> Iterator[tuple[int, str | bytes]]:
        for number, text in json_texts(self._source):
            self._line = number
            yield number, text

    def _find_layout(self, keys: tuple[str, ...]) -> _Layout:
        chosen = self._reading.options.columns
        columns = match_columns(keys, chosen)
        if not columns.complete:
            raise missing_column_fault(keys, chosen)
        if len(self._ignored) < _KEYS_SHOWN:
            self._ignored |= dict.fromkeys(keys[at] for at in columns.ignored)
        return row_reader(keys, columns, self._reading, str.strip), columns, columns.single.get("primal")

    def _rows(self, record: dict[str, Any]) -> list[MarkedRow]:
        """A row for each sense of the record. There are several where it lists definitions."""
        keys = tuple(record)
        entry_of, columns, mark_at = self._layout(keys)
        cells = list(record.values())
        expression_at, description_at = columns.single["expression"], columns.single["description"]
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
            return [MarkedRow(_with_aliases(entry_of(cells), names[1:]), mark, self._line)]
        if mark.casefold() in YES:
            raise Fault("the record is marked as primal, and lists several definitions.", "Give each its own record.")
        if "count" in columns.single and cells[columns.single["count"]]:
            self._reading.summary.remarks["Counts left out, since each stood for several definitions"] += 1
        return [
            MarkedRow(_with_aliases(entry_of(row), names[1:]), mark, self._line)
            for row in _sense_cells(cells, columns, definitions)
        ]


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
        raise Fault(f'"{key}" holds nested data.', "Give it text or a number.")
    if isinstance(value, float) and not value.is_integer():
        return DecimalCell(value)
    return "" if value is None else str(value)
