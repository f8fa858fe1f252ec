"""CSV, TSV, spreadsheets and Markdown tables: a row for each sense."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import replace
from itertools import chain

from kb_builder.exports.table import is_export_header, read_grid
from kb_builder.io.cells import cell_text
from kb_builder.io.grids import TABLE_RULE, Grid, open_grid
from kb_builder.io.reading import Fault, Reading
from kb_builder.io.streams import Source
from kb_builder.sources.review_sheet.layout import is_review_header
from kb_builder.sources.review_sheet.reader import read_entries as read_review
from kb_builder.sources.tables.columns import Columns, match_columns, missing_column_fault, missing_columns
from kb_builder.sources.tables.rows import MarkedRow, labelled_entries, row_reader
from kb_builder.sources.unread import unread_format
from spacy_primal._compute.imports import DeferredModule
from spacy_primal.entries import Entry

_markdown = DeferredModule("kb_builder.io.markdown")

_TUTORIAL_COLUMNS = {"id": 1, "expression": 2, "description": 3}
_TOTALS = ("total", "grand total", "summe", "gesamt", "合计", "总计")
_REPAIR = "Add what is missing, and put a cell that holds the separator in quotation marks."
_MARKDOWN_REPAIR = "Keep each row on one line, and write a bar inside a cell as \\|, in code too."
_ENTITY_ID = re.compile(r"[A-Za-z_:]{0,12}\d+")


def read(sources: list[Source], reading: Reading) -> Iterator[Entry]:
    """Stream the senses of each table."""
    for source in sources:
        grid, columns = _open(source, reading)
        if is_export_header(grid.header):
            yield from read_grid(grid, reading)
            continue
        if is_review_header(grid.header):
            yield from read_review(grid, source.path.name, reading)
            continue
        yield from _senses(source, grid, columns, reading, _REPAIR)


def read_markdown(sources: list[Source], reading: Reading) -> Iterator[Entry]:
    """Stream the senses of all the tables that have a usable header."""
    chosen = reading.options.columns
    for source in sources:
        is_read, unusable = False, None
        for grid in _markdown.markdown_grids(source, reading):
            if _fits(grid.header, chosen):
                is_read = True
                yield from _senses(source, grid, match_columns(grid.header, chosen), reading, _MARKDOWN_REPAIR)
            else:
                unusable = unusable or missing_column_fault(grid.header, chosen).at(grid.place(grid.header_number))
                reading.left_out["rows of other tables"] += sum(1 for _ in grid.rows)
        if not is_read:
            raise unusable or unread_format(source, "Markdown with no table")


def _senses(source: Source, grid: Grid, columns: Columns, reading: Reading, repair: str) -> Iterator[Entry]:
    """The senses of one table. `repair` is the advice for a row with too few or too many cells."""
    if ignored := [f'"{grid.header[at].strip()}"' for at in columns.ignored if grid.header[at].strip()]:
        reading.summary.notes.append(f"Ignored columns of {grid.name}: {', '.join(ignored)}; `columns=` maps them.")
    rows = _entries(grid, columns, reading, repair)
    if (mark_at := columns.single.get("primal")) is not None:
        marked = (MarkedRow(entry, cell_text(cells[mark_at]), number) for entry, cells, number in rows)
        yield from labelled_entries(marked, grid.place, source.path.name, reading)
        return
    for entry, _, _ in rows:
        reading.used["rows, as senses"] += 1
        yield entry


def _fits(cells: list[str], columns: Mapping[str, str | int]) -> bool:
    return not missing_columns(cells, columns) and match_columns(cells, columns).complete


def _open(source: Source, reading: Reading) -> tuple[Grid, Columns]:
    chosen = reading.options.columns
    numbered = all(str(chosen.get(field)).isdigit() for field in ("expression", "description"))

    def is_header(cells: list[str]) -> bool:
        # Any row has numbered columns, so only the usual names can show that it is a header.
        return _fits(cells, chosen) and (not numbered or _fits(cells, {}))

    # The last test takes the first row that has several cells: either data, or a header to name in the error.
    grid = open_grid(source, reading, is_header, lambda cells: sum(bool(cell.strip()) for cell in cells) > 1)
    if grid is None:
        raise unread_format(source)
    first = grid.header
    if is_header(first):
        return grid, match_columns(first, chosen)
    if not chosen and _is_tutorial_row(first):
        chosen, numbered = _TUTORIAL_COLUMNS, True
    if not numbered or not _fits(first, chosen):
        if not grid.is_regular:  # prose and code have commas too
            raise unread_format(source)
        raise missing_column_fault(first, chosen).at(grid.place(grid.header_number))
    header = [f"column {number}" for number in range(1, len(first) + 1)]
    listed = ", ".join(f"{field}={number}" for field, number in chosen.items())
    reading.summary.notes.append(f"Read {grid.name} as a table with no header, and the columns {listed}.")
    rows = chain([(grid.header_number, first)], grid.rows)
    return replace(grid, header=header, rows=rows), match_columns(header, chosen)


def _is_tutorial_row(cells: list[str]) -> bool:
    width = len(_TUTORIAL_COLUMNS)
    return len(cells) >= width and not "".join(cells[width:]).strip() and bool(_ENTITY_ID.fullmatch(cells[0].strip()))


def _entries(grid: Grid, columns: Columns, reading: Reading, repair: str) -> Iterator[tuple[Entry, list[str], int]]:
    header, width = grid.header, len(grid.header)
    entry_of = row_reader(header, columns, reading)
    needed = max(columns.single["expression"], columns.single["description"]) + 1
    named = max(at for at, name in enumerate(header, 1) if name.strip())
    for number, cells in grid.rows:
        try:
            if len(cells) != width:
                if len(cells) < needed or "".join(cells[named if len(cells) > width else width :]).strip():
                    raise Fault(
                        f"the header has {width} cells, and this row has {len(cells)}.",
                        repair,
                    )
                cells += [""] * (width - len(cells))
            if cells == header:
                reading.left_out["repeated headers"] += 1
                continue
            if number == grid.header_number + 1 and TABLE_RULE.match("|".join(cells)):
                reading.left_out["rules under the header"] += 1
                continue
            entry = entry_of(cells)
            if not entry.senses[0].description and entry.expression.casefold() in _TOTALS:
                reading.left_out["rows of totals"] += 1
                continue
        except Fault as fault:
            reading.reject(fault.at(grid.place(number)), cells)
        else:
            yield entry, cells, number
