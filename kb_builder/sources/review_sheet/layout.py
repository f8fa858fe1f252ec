"""The layout of a review sheet: a row for each sense.

Spreadsheets reorder rows, turn `007` into 7, and can save Chinese as question marks. So each row
carries a key, in ASCII that no spreadsheet changes, and only that key says which sense a mark is on.
"""

import re
from typing import NamedTuple, Self
from urllib.parse import quote, unquote

from kb_builder.io.cells import cell_text, guard
from kb_builder.io.reading import Fault
from spacy_primal.errors import check_format_version

FORMAT_VERSION = 1
KEY, MARK, NOTE = "review_key", "primal", "note"
COLUMNS = (
    *("entry", "expression", MARK, "now", "score", "title", "description"),
    *("certainty", "decided_by", "lang", "id", NOTE, KEY),
)

_KEY = re.compile(r"v(\d{1,4}):(.*)")
_MONTH = r"(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]{0,6}"
_CONVERTED = re.compile(
    rf"""'*(?! [1-9]\d{{0,10}}$ | 0$ )  # a short whole number is shown as it is typed
    (?: true | false | (?=.*\d) (?: [\d\s.,:/%()$€£¥年月日-] | e[+-]?\d | [ap]m | {_MONTH} )++ )""",
    re.IGNORECASE | re.VERBOSE,
)


class Key(NamedTuple):
    """What identifies a sense from one build to the next."""

    lang: str
    expression: str
    id: str

    def __str__(self) -> str:
        return ":".join([f"v{FORMAT_VERSION}", *(quote(part, safe="") for part in self)])

    @classmethod
    def parse(cls, cell: str, file_name: str) -> Self:
        """Read a key cell. Raises `Fault` if it is damaged."""
        if match := _KEY.fullmatch(cell):
            check_format_version(file_name, int(match[1]), FORMAT_VERSION, "write a new sheet with `primal review`")
            parts = match[2].split(":")
            if len(parts) == len(cls._fields) and all(parts[1:]):
                return cls(*map(unquote, parts))
        raise Fault(f'"{cell}" is no {KEY}.', "Copy the cell from a new sheet, or empty it.")


def is_converted(text: str) -> bool:
    """Whether a spreadsheet may take the text for a number, date or truth value, and write it differently."""
    return _CONVERTED.fullmatch(text) is not None


def to_cell(text: str) -> str:
    """The cell that a spreadsheet neither runs nor converts."""
    return f"'{text}" if is_converted(text) else guard(text)


def from_cell(cell: str) -> str:
    """The text that `to_cell` was given, without the space around it."""
    cell = cell.strip()
    return cell[1:] if cell.startswith("'") and is_converted(cell[1:]) else cell_text(cell)


def column_names(header: list[str]) -> list[str]:
    """A header's cells as they are spelled in `COLUMNS`."""
    return [cell.strip().casefold().replace(" ", "_") for cell in header]


def is_review_header(cells: list[str]) -> bool:
    """Whether a row is the header of a review sheet."""
    return KEY in column_names(cells)
