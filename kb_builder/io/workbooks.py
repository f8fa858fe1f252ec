"""The cells of a spreadsheet (.xlsx, .xls, .ods) as text."""

import datetime
import io
import re
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager

from python_calamine import CalamineError, CalamineWorkbook, SheetVisibleEnum

from kb_builder.io import limits
from kb_builder.io.cells import DecimalCell
from kb_builder.io.streams import Source
from spacy_primal.errors import PrimalError

_ZIP = b"PK\x03\x04"
_COMPOUND_FILE = b"\xd0\xcf\x11\xe0"
_LAST_CELL = re.compile(rb'<(?:\w+:)?dimension ref="[A-Z]+\d+:([A-Z]{1,3})(\d{1,7})"')


def is_workbook(head: bytes) -> bool:
    """Whether a file starts as the containers of spreadsheets do."""
    return head.startswith((_ZIP, _COMPOUND_FILE))


class Workbook:
    """A workbook. Its sheets are loaded one at a time."""

    def __init__(self, source: Source) -> None:
        self._name = source.name
        with source.binary() as stream:
            content = stream.read()
        self._tells_merges = True
        with self._errors():
            if content.startswith(_ZIP):
                archive = zipfile.ZipFile(io.BytesIO(content))
                self._check_size(archive)
                self._tells_merges = "content.xml" not in archive.namelist()  # calamine has none for .ods
            self._book = CalamineWorkbook.from_filelike(io.BytesIO(content))
        self.sheet_names = self._book.sheet_names

    def candidates(self, sheet: str | int | None) -> list[str]:
        """The sheet with this name or number. With none given, all of them, hidden ones last."""
        if sheet is None:
            hidden = {meta.name for meta in self._book.sheets_metadata if meta.visible != SheetVisibleEnum.Visible}
            return sorted(self.sheet_names, key=hidden.__contains__)
        known = {str(number): name for number, name in enumerate(self.sheet_names, 1)}
        known |= {name.casefold(): name for name in self.sheet_names}
        if str(sheet).casefold() not in known:
            raise PrimalError(f'{self._name} has no sheet "{sheet}".\nName one of: {", ".join(self.sheet_names)}.')
        return [known[str(sheet).casefold()]]

    def rows(self, name: str) -> Iterator[tuple[int, list[str]]]:
        """The rows that are not empty, after their numbers. A cell merged downwards stands in each of its rows."""
        with self._errors():
            sheet = self._book.get_sheet_by_name(name, load_merged_cells=self._tells_merges)
            merged = sheet.merged_cell_ranges if self._tells_merges else []
        if sheet.start is None:
            return
        margin = [""] * sheet.start[1]  # calamine starts at the first row, but at the first column in use
        spans: dict[int, list[tuple[int, int]]] = {}
        for (top, column), (bottom, _) in merged:
            spans.setdefault(top, []).append((column, bottom))
        carried: dict[int, tuple[int, str]] = {}
        for index, values in enumerate(sheet.iter_rows()):
            cells = margin + [value if type(value) is str else _text(value) for value in values]
            has_text = bool("".join(cells).strip())
            if spans:
                carried = {column: span for column, span in carried.items() if span[0] >= index}
                carried |= {c: (bottom, cells[c]) for c, bottom in spans.get(index, ()) if c < len(cells)}
                for column, (_, text) in carried.items():
                    cells[column] = text
            if has_text:
                yield index + 1, cells

    def _check_size(self, archive: zipfile.ZipFile) -> None:
        if sum(member.file_size for member in archive.infolist()) > limits.WORKBOOK_BYTES:
            raise PrimalError(
                f"{self._name} unpacks to more than the limit of {limits.WORKBOOK_BYTES // 2**30} GB.\nSave it as CSV."
            )
        for name in archive.namelist():
            if name.startswith("xl/worksheets/"):
                with archive.open(name) as sheet:
                    last = _LAST_CELL.search(sheet.read(4096))
                width = sum((letter - 64) * 26**place for place, letter in enumerate(last[1][::-1])) if last else 0
                if last and width * int(last[2]) > limits.SHEET_CELLS:
                    raise PrimalError(
                        f"{self._name} has a sheet that reaches to cell {(last[1] + last[2]).decode()}, beyond the "
                        f"limit of {limits.SHEET_CELLS:,} cells.\nDelete the stray cells, or save the sheet as CSV."
                    )

    @contextmanager
    def _errors(self) -> Iterator[None]:
        try:
            yield
        except (CalamineError, zipfile.BadZipFile, zlib.error, EOFError, RuntimeError) as error:
            raise PrimalError(
                f"{self._name} is not a readable workbook: {error}.\n"
                "If it is an archive, unpack it. Otherwise save it again, without a password."
            ) from error


def _text(value: object) -> str:
    """A number, date or truth value as a spreadsheet shows it by default."""
    if isinstance(value, bool):
        return str(value).upper()
    if isinstance(value, float):
        text = str(int(value)) if value.is_integer() else f"{value:.15g}"
        return DecimalCell(text) if "." in text else text
    if isinstance(value, datetime.datetime) and value.time() == datetime.time():
        return str(value.date())
    return str(value)
