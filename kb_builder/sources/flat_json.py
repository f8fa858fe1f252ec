"""Flat JSON records, one for each sense, in an array or as a crawler writes them."""

from collections.abc import Callable, Iterator, Sequence
from functools import lru_cache
from itertools import chain
from typing import Any

import msgspec

from kb_builder.sources.cells import join_aliases
from kb_builder.sources.columns import FIELDS, Columns, match_columns, no_columns
from kb_builder.sources.json_records import json_records, json_texts
from kb_builder.sources.reading import Fault, Reading
from kb_builder.sources.rows import MarkedRow, labelled, row_reader
from kb_builder.sources.streams import Source
from spacy_primal.entries import Entry

_DECODER = msgspec.json.Decoder(dict[str, Any])
_KEYS_SHOWN = 50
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
        rows = json_records(source, reading, _DECODER, self._row, self._texts())
        # A label may name an earlier record, so a file that has any is gathered from its start.
        has_labels = "primal" in reading.options.columns or any(f'{name}"' in head for name in FIELDS["primal"])
        for row in rows:
            if has_labels or row.mark:
                yield from labelled(chain([row], rows), lambda n: f"{source.name}, line {n}", source.path.name, reading)
            else:
                reading.used["rows, as senses"] += 1
                yield row.entry
        if self._ignored:
            keys = ", ".join(f'"{key}"' for key in self._ignored)
            reading.summary.notes.append(f"Ignored keys of {source.name}: {keys}; --column maps them.")

    def _texts(self) -> Iterator[tuple[int, str | bytes]]:
        for number, text in json_texts(self._source):
            self._line = number
            yield number, text

    def _find_layout(self, keys: tuple[str, ...]) -> _Layout:
        chosen = self._reading.options.columns
        columns = match_columns(keys, chosen)
        if not columns.complete:
            raise no_columns(keys, chosen)
        if len(self._ignored) < _KEYS_SHOWN:
            self._ignored |= dict.fromkeys(keys[at] for at in columns.ignored)
        return row_reader(keys, columns, self._reading, str.strip), columns, columns.single.get("primal")

    def _row(self, record: dict[str, Any]) -> MarkedRow:
        keys = tuple(record)
        entry_of, columns, mark_at = self._layout(keys)
        cells = list(record.values())
        for at in columns.single.values():
            if type(cells[at]) is not str:
                cells[at] = _cell(keys[at], cells[at], " ".join)
        for at in columns.aliases:
            if type(cells[at]) is not str:
                # The last bar says that the names are split already.
                cells[at] = _cell(keys[at], cells[at], join_aliases) + "|"
        return MarkedRow(entry_of(cells), "" if mark_at is None else cells[mark_at].strip(), self._line)


def _cell(key: str, value: object, join: Callable[[list[str]], str]) -> str:
    """A JSON value as a cell. Crawlers give text as a list of its pieces."""
    if isinstance(value, list) and all(isinstance(piece, str) for piece in value):
        return join(value)
    if isinstance(value, list | dict):
        raise Fault(f'"{key}" holds nested data.', "Give it text or a number.")
    return "" if value is None else str(value)
