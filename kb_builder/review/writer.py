"""Writing a KB's least certain entries as a sheet."""

import csv
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from kb_builder.overwriting import SHEET, check_output
from kb_builder.sources.review_sheet.layout import COLUMNS, Key, to_cell
from spacy_primal._compute.progress import SILENT, Progress
from spacy_primal._files.outputs import replacing_file
from spacy_primal._files.paths import StrPath
from spacy_primal.entries import RankedEntry
from spacy_primal.errors import PrimalError
from spacy_primal.kb.statistics import entry_with_certainty, least_certain
from spacy_primal.kb.store import KnowledgeBase

# Excel holds 1,048,576 rows, and 32,767 UTF-16 units in a cell. A character takes one or two.
MOST_ROWS = 1_048_576
_MOST_CHARACTERS = 16_000
_SEPARATORS = (",", ";")


@contextmanager
def new_sheet(
    path: Path, inputs: Iterable[Path], separator: str
) -> Iterator[Callable[[Iterable[Iterable[str]]], None]]:
    """Yield a function that writes rows, of a sheet which is put at `path` once it is whole."""
    check_output(path, SHEET, inputs)
    if path.suffix.lower() != ".csv":
        raise PrimalError(f"A review sheet is CSV, and {path} is not named so.\nEnd the name with .csv.")
    if separator not in _SEPARATORS:
        raise PrimalError(f'Excel does not split CSV at "{separator}".\nChoose "," or ";" as the separator.')
    # Without the byte order mark, Excel reads the file in the system's code page.
    with replacing_file(path) as draft, draft.open("w", encoding="utf-8-sig", newline="") as file:
        yield csv.writer(file, delimiter=separator).writerows


def write_review_sheet(
    kb: KnowledgeBase, output: StrPath, *, limit: int | None = None, separator: str = ",", progress: Progress = SILENT
) -> int:
    """List the entries that have two or more senses, least certain first, and return how many were listed.

    The list ends after `limit` entries, or where Excel's rows do.
    """
    listed, rows = 0, 1
    with new_sheet(Path(output), [kb.path], separator) as write_rows:
        numbers = least_certain(kb, MOST_ROWS if limit is None else min(limit, MOST_ROWS))
        write_rows([COLUMNS])
        for number in progress.track(numbers, "Listing", len(numbers)):
            entry, certainty = entry_with_certainty(kb, number)
            if (rows := rows + len(entry.senses)) > MOST_ROWS:
                break
            listed += 1
            write_rows(_rows(listed, entry, certainty))
    return listed


def _rows(number: int, entry: RankedEntry, certainty: float) -> Iterator[list[str]]:
    """Shares are whole per cents, which have no decimal mark for a locale to misread."""
    for sense in entry.senses:
        cells = {
            "entry": str(number),
            "expression": to_cell(entry.expression),
            "now": "" if sense.rank > 1 else "primal" if entry.primal else "none",
            "score": f"{sense.score:.0%}",
            "title": to_cell(sense.title or ""),
            "description": to_cell(sense.description[:_MOST_CHARACTERS]),
            "certainty": f"{certainty:.0%}",
            "decided_by": to_cell(entry.label_source or entry.basis),
            "lang": entry.lang or "",
            "id": to_cell(sense.id),
            "review_key": str(Key(entry.lang or "", entry.expression, sense.id)),
        }
        yield [cells.get(name, "") for name in COLUMNS]
