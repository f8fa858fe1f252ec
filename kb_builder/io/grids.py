"""The header and rows of a table, however it was saved."""

import csv
import io
import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from itertools import islice
from typing import Any

from kb_builder.io import limits
from kb_builder.io.encodings import text_encoding
from kb_builder.io.reading import Reading
from kb_builder.io.streams import Source, too_long
from kb_builder.io.workbooks import Workbook, is_workbook
from spacy_primal.errors import PrimalError

Row = tuple[int, list[str]]
"""A row's number, as a spreadsheet shows it, and its cells as they stand (see `cells.cell_text`)."""
IsHeader = Callable[[list[str]], bool]

TABLE_RULE = re.compile(r"^(?=.*\|)\|? *:?-+:? *(?:\| *:?-+:? *)+\|?[ \t\r]*$", re.MULTILINE)
"""The line under the header of a Markdown table."""

_DELIMITERS = "\t,;|，"
_TITLE_ROWS = 30
_DELIMITER_HINT = re.compile(r"sep=(.)\r?\n")


@dataclass
class Grid:
    """A table from its header on. Empty rows are left out."""

    name: str
    header: list[str]
    header_number: int
    rows: Iterator[Row]
    unit: str = "row"
    is_regular: bool = True
    """Whether the file looks like a table at all: most of its first rows have the same number of cells."""

    def place(self, number: int | str) -> str:
        """A row's place, for messages."""
        return f"{self.name}, {self.unit} {number}"


def open_grid(source: Source, reading: Reading, *tests: IsHeader) -> Grid | None:
    """The table under the first row that passes the first test; failing that, the next test; failing all, None."""
    if is_workbook(source.head):
        return _sheet_grid(source, reading, tests)
    encoding = text_encoding(source, reading.summary.notes.append)
    sample = source.head.decode(encoding, "replace")
    dialects = list(_dialects(sample))
    for is_header in tests:
        readings = [
            (found, dialect)
            for dialect in dialects
            if (found := _find_header(_sample_rows(sample, dialect), is_header))
        ]
        if readings:
            found, dialect = max(readings, key=lambda pair: _regularity(sample, pair[1], pair[0][-1]))
            number, header = found[-1]
            reading.left_out["rows above the header"] += len(found) - 1
            rows = _text_rows(source, encoding, dialect, number)
            return Grid(source.name, header, number, rows, is_regular=_is_regular(sample, dialect))
    return None


def _regularity(sample: str, dialect: dict[str, Any], header: Row) -> int:
    """How many of the first rows are as wide as the header. A mark inside cells splits only some of them."""
    return sum(len(cells) == len(header[1]) for _, cells in islice(_sample_rows(sample, dialect), 2 * _TITLE_ROWS))


def _is_regular(sample: str, dialect: dict[str, Any]) -> bool:
    widths = Counter(len(cells) for _, cells in islice(_sample_rows(sample, dialect), 2 * _TITLE_ROWS))
    return any(width > 1 and rows > widths.total() / 2 for width, rows in widths.items())


def _find_header(rows: Iterable[Row], is_header: IsHeader) -> list[Row]:
    """The rows up to and including the header, or none."""
    seen = []
    for row in islice(rows, _TITLE_ROWS):
        seen.append(row)
        if is_header(row[1]):
            return seen
    return []


def _sheet_grid(source: Source, reading: Reading, tests: Iterable[IsHeader]) -> Grid | None:
    workbook = Workbook(source)
    for is_header in tests:
        for name in workbook.candidates(reading.options.sheet):
            rows = workbook.rows(name)
            if found := _find_header(rows, is_header):
                if ignored := ", ".join(f'"{other}"' for other in workbook.sheet_names if other != name):
                    reading.summary.notes.append(
                        f'Read sheet "{name}" of {source.name} and ignored {ignored}; `sheet=` picks another.'
                    )
                number, header = found[-1]
                reading.left_out["rows above the header"] += len(found) - 1
                return Grid(f'{source.name}, sheet "{name}"', header, number, rows)
    return None


def _dialects(sample: str) -> Iterator[dict[str, Any]]:
    csv.field_size_limit(max(csv.field_size_limit(), limits.RECORD_BYTES))
    hint = _DELIMITER_HINT.match(sample)
    for delimiter in hint[1] if hint else _DELIMITERS:
        dialect: dict[str, Any] = {"delimiter": delimiter, "skipinitialspace": True}
        # Spreadsheets quote the cells of a TSV file, and scripts do not.
        if delimiter == "\t" and not _is_quoted(sample, dialect):
            dialect["quoting"] = csv.QUOTE_NONE
        yield dialect


def _is_quoted(sample: str, dialect: dict[str, Any]) -> bool:
    try:
        for _ in csv.reader(io.StringIO(sample, newline=""), strict=True, **dialect):
            pass
    except csv.Error as error:
        return "end of data" in str(error)  # the sample may end inside a cell
    return True


def _sample_rows(sample: str, dialect: dict[str, Any]) -> Iterator[Row]:
    rows = enumerate(csv.reader(io.StringIO(sample, newline=""), **dialect), 1)
    return ((number, cells) for number, cells in rows if "".join(cells).strip())


def _text_rows(source: Source, encoding: str, dialect: dict[str, Any], after: int) -> Iterator[Row]:
    with source.text(encoding, newline="") as text:
        lines = source.all_lines(text)
        for _ in islice(csv.reader(lines, **dialect), after):
            pass
        number = after
        try:
            for number, cells in enumerate(csv.reader(lines, strict=True, **dialect), after + 1):
                if cells and (cells[0].strip() or "".join(cells).strip()):
                    yield number, cells
        except csv.Error as error:
            place = f"{source.name}, row {number + 1}"
            if "field limit" in str(error):
                raise too_long(place) from error
            # Such a cell may have swallowed any number of rows, so it is not one record that could be skipped.
            raise PrimalError(
                f"{place}: a cell opens a quotation mark and does not end with one.\n"
                'Put the whole cell in quotation marks, and double those inside it: "a ""b"" c".'
            ) from error
