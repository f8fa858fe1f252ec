"""The tables of a Markdown file, as GitHub shows them."""

import re
from collections.abc import Iterable, Iterator
from functools import cache
from itertools import chain, groupby, pairwise
from operator import itemgetter

from markdown_it import MarkdownIt

from kb_builder.io.encodings import text_encoding
from kb_builder.io.grids import TABLE_RULE, Grid
from kb_builder.io.reading import Reading
from kb_builder.io.streams import Source

_BAR = re.compile(r"(?<!\\)\|")
_HAS_MARKUP = re.compile(r"[*_`\[<&\\~]").search
_LINE_BREAK = re.compile(r"<br\s*/?>", re.IGNORECASE)
_FOOTNOTE = re.compile(r"\[\^\d+\]")
_TAG = re.compile(r"</?(?:a|abbr|b|code|div|em|i|img|kbd|li|ol|p|small|span|strong|sub|sup|u|ul)\b|<!--", re.IGNORECASE)
"""Anything else in angle brackets, as in `List<T>`, is meant as text."""


def markdown_grids(source: Source, reading: Reading) -> Iterator[Grid]:
    """Each table, with the plain text of its cells. A grid's rows must be taken before the next grid."""
    with source.text(text_encoding(source, reading.summary.notes.append)) as text:
        for header_number, table in groupby(_table_lines(source.all_lines(text)), itemgetter(0)):
            rows = ((number, cells) for _, number, line in table if any(cells := _cells(line)))
            if header := next(rows, None):
                yield Grid(source.name, header[1], header_number, _padded(rows, len(header[1])), unit="line")


def _padded(rows: Iterable[tuple[int, list[str]]], width: int) -> Iterator[tuple[int, list[str]]]:
    """A row may leave out its last cells. A lone cell is rather the end of a wrapped row, so that stays too short."""
    return ((number, cells + [""] * (width - len(cells)) if len(cells) > 1 else cells) for number, cells in rows)


def _table_lines(lines: Iterable[str]) -> Iterator[tuple[int, int, str]]:
    """For each header and row: the number of the header's line, its own number, and its text.

    A row that starts with a bar belongs to the last table, even where a blank line or a heading has cut that off.
    """
    header_number, is_in_table, is_code = 0, False, False
    unquoted = (line.lstrip(" \t>") for line in chain(lines, [""]))
    for number, (line, following) in enumerate(pairwise(unquoted), 1):
        is_code ^= line.startswith(("```", "~~~")) and "`" not in line.lstrip("`")
        if is_code or "|" not in line:
            is_in_table = False
            continue
        if not is_in_table and TABLE_RULE.match(following):
            header_number = number
        is_in_table |= number == header_number or (header_number > 0 and line.startswith("|"))
        if is_in_table and number != header_number + 1:
            yield header_number, number, line


def _cells(line: str) -> list[str]:
    cells = _BAR.split(line.strip().removeprefix("|"))
    return [_plain(cell.strip()) for cell in (cells if cells[-1] else cells[:-1])]


def _plain(cell: str) -> str:
    """A cell without its emphasis, links and tags."""
    if not _HAS_MARKUP(cell):
        return cell
    (inline,) = _parser().parseInline(_LINE_BREAK.sub("\n", _FOOTNOTE.sub("", cell).replace("\\|", "|")))
    return "".join(
        "\n" if token.type.endswith("break") else token.content
        for token in inline.children or ()
        if token.type != "image" and not (token.type == "html_inline" and _TAG.match(token.content))
    ).strip()


@cache
def _parser() -> MarkdownIt:
    return MarkdownIt().enable("strikethrough")
