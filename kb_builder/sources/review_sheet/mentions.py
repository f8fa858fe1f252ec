"""The layout of a sheet of mentions, which has a row for each candidate, and reading its marks.

As in a sheet of primal senses, only a row's key says what a mark is on. Here it also holds the mention's text.
"""

from base64 import urlsafe_b64decode, urlsafe_b64encode
from collections.abc import Iterator
from typing import Self

import msgspec
from msgspec import Struct

from kb_builder.io.cells import NO, NONE, YES
from kb_builder.io.documents import Document, Span
from kb_builder.io.grids import Grid
from kb_builder.sources.review_sheet.layout import KEY, NOTE, column_names, from_cell, is_converted
from spacy_primal.errors import BadRecord
from spacy_primal.text import fold

MEANT = "meant"
MENTION_COLUMNS = ("mention", "context", MEANT, "now", "probability", "name", "description", "id", "place", NOTE, KEY)

_PREFIX = "m1:"


class MentionKey(Struct, frozen=True, array_like=True):
    """A candidate of a mention.

    Attributes:
        number: The mention's number in the sheet.
        id: The candidate's.
        expression: That of the mention's entry, or None if the text is to be looked up.
        text: The document, or the part of a long one that lies around the mention.
        start: The mention's offset in that text.
        end: The offset after it.
        lang: The document's language, if it states one.
    """

    number: int
    id: str
    expression: str | None
    text: str
    start: int
    end: int
    lang: str | None

    def __str__(self) -> str:
        return _PREFIX + urlsafe_b64encode(msgspec.msgpack.encode(self)).decode()

    @classmethod
    def parse(cls, cell: str, place: str) -> Self:
        """Read a key cell."""
        try:
            return msgspec.msgpack.decode(urlsafe_b64decode(cell.removeprefix(_PREFIX)), type=cls)
        except (ValueError, msgspec.MsgspecError) as error:
            problem = f"the row has a mark, and its {KEY} is missing or damaged."
            raise BadRecord(place, problem, "Copy the cell from a new sheet, or remove the mark.") from error


def read_mention_sheet(grid: Grid) -> Iterator[Document]:
    """A document for each mention that has a mark. A cell that is no mark is taken for the id that is meant."""
    names = column_names(grid.header)
    if names.count(MEANT) != 1:
        problem = f'a sheet of mentions needs one column "{MEANT}", and this has {names.count(MEANT)}.'
        repair = "Give that name to the column with the marks. A sheet of primal senses goes to `labels=`."
        raise BadRecord(grid.place(grid.header_number), problem, repair)
    verdicts: dict[tuple[str, int, int], tuple[str | None, int]] = {}
    for number, cells in grid.rows:
        row, place = dict(zip(names, map(from_cell, cells), strict=False)), grid.place(number)
        mark = row.get(MEANT, "")
        word = fold(mark).rstrip("\ufe0f")
        if not word or word in NO or cells == grid.header:
            continue
        key = MentionKey.parse(row.get(KEY, ""), place)
        _refuse_moved_key(row, key, place)
        id_ = key.id if word in YES else None if word in NONE else mark
        first_id, first_row = verdicts.setdefault((key.text, key.start, key.end), (id_, number))
        if first_id != id_:
            raise BadRecord(place, f"mention {key.number} has another mark in row {first_row}.", "Keep one of them.")
        span = Span(start=key.start, end=key.end, expression=key.expression, id=id_)
        if first_row == number:
            yield Document(text=key.text, spans=[span], extra={"lang": key.lang} if key.lang else {}, place=place)


def _refuse_moved_key(row: dict[str, str], key: MentionKey, place: str) -> None:
    number, id_ = row.get("mention", ""), row.get("id", "")
    is_kept_as_typed = key.id.isascii() and not is_converted(key.id)
    if (number.isdecimal() and int(number) != key.number) or (id_ and is_kept_as_typed and id_ != key.id.strip()):
        raise BadRecord(
            place,
            f'the row shows "{id_}" for mention {number}, but its {KEY} is that of "{key.id}" for {key.number}.',
            f'If some columns were sorted without the others, undo that. Write another id in the column "{MEANT}".',
        )
