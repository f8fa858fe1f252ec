"""From rows of cells, one for each sense, to entries."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import lru_cache
from itertools import groupby
from operator import itemgetter

import msgspec
from msgspec.structs import replace

from kb_builder.io.cells import NO, NONE, YES, CountColumn, cell_text, split_aliases, split_ids
from kb_builder.io.limits import check_size
from kb_builder.io.reading import Fault, Reading
from kb_builder.io.scratch import scratch_database, sorted_by_key
from kb_builder.sources.flags import read_flag
from kb_builder.sources.jsonl import unknown_sense
from kb_builder.sources.merging import merge
from kb_builder.sources.tables.columns import Columns
from spacy_primal.entries import Entry, Sense, derived_id, entry_key

_OPTIONAL = ("id", "lang", "title", "iri", "count", "name")
_COMMAS = "Aliases that hold a comma and were not split at it (| separates aliases)"


def row_reader(
    header: Sequence[str], columns: Columns, reading: Reading, text: Callable[[str], str] = cell_text
) -> Callable[[Sequence[str]], Entry]:
    """A function from a row's cells to an entry with one sense. It raises `Fault`."""
    expression_at, description_at = columns.single["expression"], columns.single["description"]
    id_at, lang_at, title_at, iri_at, count_at, name_at = (columns.single.get(field) for field in _OPTIONAL)
    alias_columns = [(at, header[at].strip().casefold() == "aliases") for at in columns.aliases]
    types_at, broader_at = columns.relations.get("types"), columns.relations.get("broader")
    flags = list(columns.flags.items())
    counts = CountColumn("" if count_at is None else header[count_at])

    def aliases(cells: Sequence[str]) -> tuple[str, ...]:
        names: list[str] = []
        for at, only_bars in alias_columns:
            if cell := cells[at]:
                names += split_aliases(text(cell), only_bars=only_bars)
                if "," in cell and "|" not in cell:
                    reading.summary.remarks[_COMMAS] += 1
        return tuple(names)

    @lru_cache(maxsize=2**12)  # many rows share a type or a parent
    def ids(cell: str) -> tuple[str, ...]:
        return tuple(dict.fromkeys(split_ids(text(cell))))

    def related(cells: Sequence[str], positions: list[int]) -> tuple[str, ...]:
        if len(positions) == 1:
            return ids(cells[positions[0]])
        return tuple({id_: None for at in positions for id_ in ids(cells[at])})

    def entry(cells: Sequence[str]) -> Entry:
        expression, description = text(cells[expression_at]), text(cells[description_at])
        if not expression:
            raise Fault(
                f'the expression ("{header[expression_at].strip()}") is empty.', "Give it on the row of every sense."
            )
        lang = reading.default_lang
        if lang_at is not None:
            lang = reading.checked_language(cells[lang_at].strip(), expression)
        sense = Sense(
            id=(id_at is not None and text(cells[id_at])) or derived_id(lang, expression, description),
            description=description,
            title=None if title_at is None else text(cells[title_at]) or None,
            aliases=aliases(cells) if alias_columns else (),
            iri=None if iri_at is None else text(cells[iri_at]) or None,
            count=None if count_at is None else counts.parse(cells[count_at]),
            name=None if name_at is None else text(cells[name_at]) or None,
            types=related(cells, types_at) if types_at else (),
            broader=related(cells, broader_at) if broader_at else (),
        )
        if flags:
            sense = replace(sense, **{flag: read_flag(flag, cells[at], reading.summary) for flag, at in flags})
        return Entry(expression=expression, senses=(sense,), lang=lang)

    return entry


class MarkedRow(msgspec.Struct, array_like=True, gc=False):
    """A row of a table that has a `primal` column."""

    entry: Entry
    mark: str
    where: int | str
    """The number of its row or line, and in nested data the keys that lead to it."""


def labelled_entries(
    rows: Iterable[MarkedRow], place: Callable[[int | str], str], file_name: str, reading: Reading
) -> Iterator[Entry]:
    """Gather each expression's rows, since a `primal` cell may name a sense on any of them."""
    decode = msgspec.msgpack.Decoder(MarkedRow).decode
    with scratch_database("CREATE TABLE marked (key, row)") as db:
        packed = ((entry_key(row.entry.lang, row.entry.expression), msgspec.msgpack.encode(row)) for row in rows)
        db.executemany("INSERT INTO marked VALUES (?, ?)", packed)
        for _, same in groupby(db.execute(sorted_by_key("marked", "row", as_met=True)), itemgetter(0)):
            if parts := list(_with_labels([decode(row) for _, row in same], place, file_name, reading)):
                reading.used["rows, as senses"] += len(parts)
                yield merge(parts, reading.summary)


def _with_labels(
    rows: list[MarkedRow], place: Callable[[int | str], str], file_name: str, reading: Reading
) -> Iterator[Entry]:
    ids = dict.fromkeys(row.entry.senses[0].id for row in rows)
    marks = {row.mark for row in rows}
    # Among sense numbers, 1 and 0 are marks, unless every row says the same: then they name a sense.
    named = marks & ids.keys() if len(marks) == 1 else (marks & ids.keys()) - YES - NO
    for row in rows:
        entry, word = row.entry, row.mark.casefold()
        sense = entry.senses[0]
        try:
            check_size(entry.expression, len(ids))
            if word and row.mark not in named and word not in YES and word not in NO and word not in NONE:
                raise unknown_sense("primal", row.mark, entry.expression, ids)
        except Fault as fault:
            reading.reject(fault.at(place(row.where)), [entry.expression, sense.id, sense.description, row.mark])
            continue
        if sense.id in named or (word in YES and row.mark not in named):
            yield replace(entry, labels=(sense.id,), label_source=file_name)
        elif word in NONE and row.mark not in named:
            yield replace(entry, labels=(), label_source=file_name)
        else:
            yield entry
