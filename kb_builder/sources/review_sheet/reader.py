"""Reading a review sheet, however it was sorted and saved: its marks, or its marked entries as a source."""

from collections.abc import Iterator
from typing import NamedTuple

from kb_builder.io.cells import NO, NONE, YES, cell_text
from kb_builder.io.grids import Grid, open_grid
from kb_builder.io.reading import Fault, Reading
from kb_builder.io.scratch import scratch_database
from kb_builder.io.streams import Source
from kb_builder.sources.review_sheet.layout import (
    KEY,
    MARK,
    Key,
    column_names,
    from_cell,
    is_converted,
    is_review_header,
)
from kb_builder.sources.review_sheet.renamed_ids import current_id
from spacy_primal.entries import Entry, Sense, entry_key
from spacy_primal.errors import BadRecord
from spacy_primal.text import expression_key, fold

_READ = (KEY, MARK, "expression", "id", "lang", "title", "description")
_WORDS = YES | NO | NONE


class Mark(NamedTuple):
    """A person's verdict on one entry."""

    lang: str | None
    expression: str
    senses: tuple[Sense, ...]
    """What was marked as primal. Empty says that the entry has no primal meaning."""
    place: str
    stored_lang: str | None = None
    """The language's code as the file spells it, if `lang` may spell it differently."""

    def current_id(self, marked: Sense, entry: Entry) -> str:
        """The id to look for among the senses of `entry`, for one of the `marked` senses."""
        return current_id(marked, entry, self.stored_lang or self.lang)


class _Row(NamedTuple):
    number: int
    key: Key
    shown: Key
    """What the cells that people see say."""
    word: str
    title: str
    description: str
    stored_lang: str
    """The language's code before it was made standard."""

    @property
    def entry_key(self) -> str:
        return entry_key(self.key.lang, self.key.expression)


def open_sheet(source: Source, reading: Reading) -> Grid | None:
    """The file's table, if it is a review sheet."""
    return open_grid(source, reading, is_review_header)


def read_marks(grid: Grid, reading: Reading) -> Iterator[Mark]:
    """The sheet's marks, one for each entry that has any."""
    for row in _marked_rows(_rows(grid, reading), grid, reading).values():
        senses = (Sense(id=row.key.id, description=row.description),) if row.word in YES else ()
        yield Mark(row.key.lang, row.key.expression, senses, grid.place(row.number), row.stored_lang)


def read_entries(grid: Grid, file_name: str, reading: Reading) -> Iterator[Entry]:
    """The sheet as a source. In entries with no mark, order and scores are only a model's guesses, so they stay out.

    Entries and senses stand by key, so sorting the sheet changes nothing.
    """
    if "description" not in column_names(grid.header):
        raise BadRecord(grid.name, 'the column "description" is missing.', "Pass the sheet as `labels=` of its source.")
    with scratch_database("CREATE TABLE senses (key, id, title, description, PRIMARY KEY (key, id))") as db:

        def kept(rows: Iterator[_Row]) -> Iterator[_Row]:
            for row in rows:
                if row.key.id:
                    values = (row.entry_key, row.key.id, row.title or None, row.description)
                    db.execute("INSERT OR IGNORE INTO senses VALUES (?, ?, ?, ?)", values)
                yield row

        marked = _marked_rows(kept(_rows(grid, reading)), grid, reading)
        unused = db.total_changes
        for key, row in sorted(marked.items()):
            _refuse_lost_text(row, grid)
            found = db.execute("SELECT id, title, description FROM senses WHERE key = ? ORDER BY id", (key,))
            senses = tuple(Sense(id=id_, title=title, description=text) for id_, title, text in found)
            if not senses:
                reading.left_out["rows that name no sense"] += 1
                continue
            reading.used["rows, as senses"] += len(senses)
            unused -= len(senses)
            yield Entry(
                expression=row.key.expression,
                lang=row.key.lang or None,
                senses=senses,
                labels=(row.key.id,) if row.word in YES else (),
                label_source=file_name,
            )
        reading.left_out["rows of entries with no mark"] += unused


def _rows(grid: Grid, reading: Reading) -> Iterator[_Row]:
    names = column_names(grid.header)
    if names.count(MARK) != 1:
        problem = f'a review sheet needs one column "{MARK}", and this has {names.count(MARK)}.'
        raise BadRecord(grid.place(grid.header_number), problem, "Give that name to the column with the marks.")
    positions = [names.index(name) if name in names else None for name in _READ]
    for number, cells in grid.rows:
        if cells == grid.header:
            reading.left_out["repeated headers"] += 1
            continue
        key, mark, *texts = (cells[at] if at is not None and at < len(cells) else "" for at in positions)
        expression, id_, lang, title, description = map(from_cell, texts)
        shown, word = Key(lang, expression, id_), fold(cell_text(mark)).rstrip("\ufe0f")
        try:
            if word and word not in _WORDS:
                raise Fault(
                    f'"{mark.strip()}" in the column "{MARK}" is no mark.',
                    "Write x on the primal sense's row, or none on any row of the entry.",
                )
            if key.strip() or (expression and (id_ or word in NONE)):
                true = Key.parse(key.strip(), grid.name) if key.strip() else shown  # rows added by hand have no key
                standard = true._replace(lang=reading.language(true.lang) or "")
                yield _Row(number, standard, shown, word, title, description, true.lang)
            elif word:
                raise Fault(f"the row has a mark and no {KEY}.", "Give its expression, lang and id.")
            else:
                reading.left_out["rows that name no sense"] += 1
        except Fault as fault:
            reading.reject(fault.at(grid.place(number)), cells)


def _marked_rows(rows: Iterator[_Row], grid: Grid, reading: Reading) -> dict[str, _Row]:
    """For each entry that has a verdict, the row that gives it."""
    marked: dict[str, _Row] = {}
    denied: dict[str, _Row] = {}
    disputed = set()
    listed = set()
    for row in rows:
        listed.add(hash(row.key[1:]))
        if row.word in NO:
            denied.setdefault(row.entry_key, row)
        elif row.word and _verdict(first := marked.setdefault(row.entry_key, row)) != _verdict(row):
            problem = f'"{row.key.expression}" has another mark in row {first.number}.'
            if row.stored_lang != first.stored_lang and row.stored_lang and first.stored_lang:
                # The sheet listed two entries, as under en and eng, so both marks were right.
                reading.summary.notes.append(f"{grid.place(row.number)}: {problem} They are one entry, and that holds.")
                continue
            reading.reject(BadRecord(grid.place(row.number), problem, "Keep one of them."), row.key)
            disputed.add(row.entry_key)
    for row in marked.values():
        moved = any(
            seen != true and not is_converted(true) for seen, true in zip(row.shown[1:], row.key[1:], strict=True)
        )
        if moved and hash(row.shown[1:]) in listed:
            raise BadRecord(
                grid.place(row.number),
                f'the row shows "{row.shown.id}" of "{row.shown.expression}", but its {KEY} is another sense\'s.',
                "Some columns were sorted without the others. Undo that, or delete the keys of the marked rows.",
            )
    if undecided := [str(row.number) for key, row in denied.items() if key not in marked]:
        reading.summary.notes.append(
            f'{grid.name}: a "no" alone decides nothing (row {", ".join(undecided[:20])}'
            f"{' and more' * (len(undecided) > 20)}). Mark the primal sense with x, or the entry with none."
        )
    if not marked:
        reading.summary.notes.append(f'{grid.name} has no marks in its column "{MARK}".')
    return {key: row for key, row in marked.items() if key not in disputed}


def _verdict(row: _Row) -> str | None:
    return row.key.id if row.word in YES else None


def _refuse_lost_text(row: _Row, grid: Grid) -> None:
    """The key holds the true expression, so a cell that differs from it shows that the sheet's text is damaged."""
    true, seen = row.key.expression, row.shown.expression
    if seen and not is_converted(true) and expression_key(seen) != expression_key(true):
        raise BadRecord(
            grid.place(row.number),
            f'"{true}" reads "{seen}", so the descriptions may be damaged too.',
            'Save the sheet as "CSV UTF-8" or name its `encoding=`. Its marks still work with `labels=`.',
        )
