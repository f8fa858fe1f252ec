"""The header and rows of a table, however it was saved."""

import codecs
import csv
import io
import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from itertools import islice
from typing import Any

from kb_builder.io import limits
from kb_builder.io.reading import Reading
from kb_builder.io.streams import Source, too_long
from kb_builder.io.workbooks import Workbook, is_workbook
from spacy_primal._compute.imports import DeferredModule
from spacy_primal.errors import PrimalError

chardet = DeferredModule("chardet")


Row = tuple[int, list[str]]
"""A row's number, as a spreadsheet shows it, and its cells as they stand (see `cells.cell_text`)."""
IsHeader = Callable[[list[str]], bool]

_DELIMITERS = "\t,;|，"
_WORDS = re.compile(rb"[\x40-\xff]+").findall
_ASCII_AND_MARKS = bytes(range(0xA1))
"""Windows has its curly quotes and dashes right after ASCII."""
_NON_ASCII_WORDS = re.compile(r"[A-Za-z]{0,10}[^\0-\x7f][^\0-@\[-`{-\x7f]*").findall
_WORDS_SHOWN, _WORD_CHARACTERS = 5, 16
_TITLE_ROWS = 30
_DELIMITER_HINT = re.compile(r"sep=(.)\r?\n")


@dataclass
class Grid:
    """A table from its header on. Empty rows are left out."""

    name: str
    header: list[str]
    header_number: int
    rows: Iterator[Row]

    def place(self, number: int) -> str:
        """A row's place, for messages."""
        return f"{self.name}, row {number}"


def open_grid(source: Source, reading: Reading, *tests: IsHeader) -> Grid | None:
    """The table under the first row that passes the first test; failing that, the next test; failing all, None."""
    if is_workbook(source.head):
        return _sheet_grid(source, reading, tests)
    encoding = table_encoding(source)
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
            if not source.encoding and not encoding.startswith("utf"):
                reading.summary.notes.append(_encoding_note(source, encoding, sample))
            number, header = found[-1]
            reading.left_out["rows above the header"] += len(found) - 1
            return Grid(source.name, header, number, _text_rows(source, encoding, dialect, number))
    return None


def _encoding_note(source: Source, encoding: str, sample: str) -> str:
    """Show some words as they were decoded, since only a reader can tell whether the encoding is the right one."""
    words = dict.fromkeys(word[:_WORD_CHARACTERS] for word in _NON_ASCII_WORDS(sample))
    shown = ", ".join(map(repr, islice(words, _WORDS_SHOWN)))
    return f"Read {source.name} as {encoding}, which gives {shown}. If that is garbled, name another with `encoding=`."


def _regularity(sample: str, dialect: dict[str, Any], header: Row) -> int:
    """How many of the first rows are as wide as the header. A mark inside cells splits only some of them."""
    return sum(len(cells) == len(header[1]) for _, cells in islice(_sample_rows(sample, dialect), 2 * _TITLE_ROWS))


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


def table_encoding(source: Source) -> str:
    """The encoding that the user named, or else the one that the start of the file suggests."""
    if source.encoding or source.head.isascii():
        return source.unicode_encoding
    sample = _foreign_words(source.head) or source.head
    found = chardet.detect(
        sample,
        encoding_era=chardet.EncodingEra.MODERN_WEB,
        prefer_superset=True,
        compat_names=False,
        max_bytes=len(sample),
    )
    return found["encoding"] or "utf-8"


def _foreign_words(head: bytes) -> bytes:
    """The words in another script. An English table with a few Chinese terms must be judged by those alone."""
    if b"\0" in head or head.startswith(codecs.BOM_UTF8):  # the file as a whole shows its form of Unicode
        return b""
    words = _WORDS(b" ".join([word for word in head.split() if not word.isascii()]))
    # Such a word has more other bytes than accents would give it.
    return b" ".join(w for w in words if len(w.translate(None, _ASCII_AND_MARKS)) >= max(3, len(w) / 2))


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
