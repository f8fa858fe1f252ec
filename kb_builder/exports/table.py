"""The CSV export: a row for each sense, led by the alias, entity and prior that other linkers take."""

import csv
import io
from collections.abc import Iterable, Iterator
from itertools import groupby
from operator import itemgetter
from typing import IO

import msgspec
from msgspec.structs import replace

from kb_builder.exports.entries import unlinked_count
from kb_builder.exports.restore import EXPORT_VERSION, basis_named, check_export_version, restore
from kb_builder.io.cells import cell_text, guard, join_aliases, parse_count, parse_flag, split_aliases
from kb_builder.io.grids import Grid
from kb_builder.io.reading import Fault, Reading
from kb_builder.io.scratch import scratch_database, sorted_by_key
from spacy_primal.entries import Entry, RankedEntry, RankedSense, entry_key

VERSION_1_COLUMNS = (
    *("expression", "id", "prior", "rank", "score", "has_primal", "lang", "description", "title", "aliases", "iri"),
    *("count", "derived_from", "spelling", "by_alias", "basis", "label_source", "export_version"),
)
VERSION_2_COLUMNS = ("name", "types", "broader", "case_sensitive", "marked_only", "unlinked_count")
"""The columns that version 2 adds after those."""


def write_csv(entries: Iterable[RankedEntry], stream: IO[bytes]) -> None:
    """Write UTF-8 CSV as in RFC 4180. Text that a spreadsheet would run as a formula is guarded."""
    text = io.TextIOWrapper(stream, "utf-8", newline="")
    try:
        writer = csv.writer(text)
        writer.writerow(VERSION_1_COLUMNS + VERSION_2_COLUMNS)
        for entry in entries:
            writer.writerows(_rows(entry))
    finally:
        text.detach()  # the stream is the caller's to close


def _rows(entry: RankedEntry) -> Iterator[tuple[object, ...]]:
    """A row for each sense, with its cells in the order of the header."""
    expression, label_source = guard(entry.expression), entry.label_source and guard(entry.label_source)
    unlinked = unlinked_count(entry)
    for sense in entry.senses:
        yield (
            expression,
            guard(sense.id),
            sense.prior,
            sense.rank,
            sense.score,
            entry.has_primal,
            entry.lang and guard(entry.lang),
            guard(sense.description),
            sense.title and guard(sense.title),
            _list_cell(sense.aliases),
            sense.iri and guard(sense.iri),
            sense.count,
            sense.derived_from and guard(sense.derived_from),
            sense.spelling and guard(sense.spelling),
            int(sense.by_alias),
            entry.basis,
            label_source,
            EXPORT_VERSION,
            sense.name and guard(sense.name),
            _list_cell(sense.types),
            _list_cell(sense.broader),
            int(sense.case_sensitive),
            int(sense.marked_only),
            unlinked,
        )


def _list_cell(texts: tuple[str, ...]) -> str | None:
    return guard(join_aliases(texts)) if texts else None


def _names(header: list[str]) -> list[str]:
    return [cell_text(cell).lower().replace(" ", "_") for cell in header]


def is_export_header(header: list[str]) -> bool:
    """Whether a table is an export. One that has lost a column, or gained a `primal`, is a table like any other."""
    names = set(_names(header))
    return names.issuperset(VERSION_1_COLUMNS) and "primal" not in names


def read_grid(grid: Grid, reading: Reading) -> Iterator[Entry]:
    """Stream the entries of an export, with their rankings, however its rows have been sorted."""
    decode = msgspec.msgpack.Decoder(RankedEntry).decode
    with scratch_database("CREATE TABLE senses (key, number, part)") as db:
        db.executemany("INSERT INTO senses VALUES (?, ?, ?)", _packed_rows(grid, reading))
        for _, same in groupby(db.execute(sorted_by_key("senses", "number, part", as_met=True)), itemgetter(0)):
            _, numbers, packed = zip(*same, strict=True)
            parts = [decode(part) for part in dict.fromkeys(packed)]
            try:
                entry = restore(replace(parts[0], senses=tuple([part.senses[0] for part in parts])), reading)
            except Fault as fault:
                reading.reject(fault.at(grid.place(numbers[0])))
            else:
                yield entry


def _packed_rows(grid: Grid, reading: Reading) -> Iterator[tuple[str, int, bytes]]:
    """For each row: its entry's key, its number, and an entry of that one sense, packed."""
    names = _names(grid.header)
    empty = dict.fromkeys((*names, *VERSION_2_COLUMNS), "")
    for number, cells in grid.rows:
        if cells == grid.header:
            reading.left_out["repeated headers"] += 1
            continue
        try:
            if "".join(cells[len(names) :]).strip():
                raise Fault("the row has more cells than the header.", "Quote a cell that holds the separator.")
            row = empty | dict(zip(names, map(cell_text, cells), strict=False))
            version = _whole_number(row, "export_version")
            check_export_version(grid.name, version)
            if version == 1:  # any column with such a header is the user's own
                row |= dict.fromkeys(VERSION_2_COLUMNS, "")
            part = _one_sense_entry(row, reading)
        except Fault as fault:
            reading.reject(fault.at(grid.place(number)), cells)
        else:
            # A KB may have one expression under both `en` and `eng`, with a ranking for each.
            key = row["lang"].lower().partition("-")[0] + entry_key(part.lang, part.expression)
            yield key, number, msgspec.msgpack.encode(part)


def _one_sense_entry(row: dict[str, str], reading: Reading) -> RankedEntry:
    sense = RankedSense(
        id=row["id"],
        description=row["description"],
        name=row["name"] or None,
        title=row["title"] or None,
        aliases=tuple(split_aliases(row["aliases"])),
        iri=row["iri"] or None,
        types=tuple(split_aliases(row["types"])),
        broader=tuple(split_aliases(row["broader"])),
        count=parse_count(row["count"]) if row["count"] else None,
        spelling=row["spelling"] or None,
        by_alias=_is_true(row["by_alias"]),
        case_sensitive=_is_true(row["case_sensitive"]),
        marked_only=_is_true(row["marked_only"]),
        rank=_whole_number(row, "rank"),
        score=_number(row, "score"),
        prior=_number(row, "prior"),
        derived_from=row["derived_from"] or None,
    )
    return RankedEntry(
        expression=row["expression"],
        lang=reading.language(row["lang"]),
        senses=(sense,),
        has_primal=_number(row, "has_primal"),
        basis=basis_named(row["basis"]),
        label_source=row["label_source"] or None,
    )


def _is_true(cell: str) -> bool:
    return cell != "0" and bool(parse_flag(cell))


def _number(row: dict[str, str], name: str) -> float:
    try:
        return float(row[name].replace(",", "."))  # these numbers are small, so a comma is a decimal mark
    except ValueError:
        repair = "Correct it, or move a new sense to a table of its own beside the export."
        raise Fault(f'the {name} "{row[name]}" is not a number.', repair) from None


def _whole_number(row: dict[str, str], name: str) -> int:
    number = _number(row, name)
    if not number.is_integer() or abs(number) > 2**53:
        raise Fault(f'the {name} "{row[name]}" is not a whole number.', "Correct it.")
    return int(number)
