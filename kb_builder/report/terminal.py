"""A ranked entry or an entity as text on a terminal."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from rich.cells import cell_len
from rich.console import Console
from rich.table import Table
from rich.text import Text

from spacy_primal._wording.quantities import percent, shorten
from spacy_primal._wording.verdicts import distinguishing_name, member_choices, origins, verdict_sentence
from spacy_primal.entries import Entity, RankedEntry, RankedSense
from spacy_primal.kb.related import EntitiesById

_MOST_CHARACTERS = 240
_MOST_ON_A_TERMINAL = 500
"""Senses. Wrapping is slow, and a terminal keeps only so many lines."""
_CONTROL = re.compile(r"[\x00-\x1f\x7f-\x9f]")


def printable(text: str, most: int = _MOST_CHARACTERS) -> str:
    """A source's text on one line of at most `most` characters, without control characters for a terminal to obey."""
    return _CONTROL.sub("\ufffd", shorten(text, most))


class _Cell(NamedTuple):
    text: str
    style: str = ""
    lead: str = ""
    """Stands before the text, in bold."""


class _Table(NamedTuple):
    numeric: Sequence[str]
    """The names of the first columns, which are aligned to the right."""
    worded: Sequence[str]
    """The names of the others."""
    rows: list[list[_Cell]]


def entry_text(entry: RankedEntry, *, explain: bool = False) -> str:
    """The entry for standard output: its first senses wrapped and in colour on a terminal, a line for each elsewhere.

    `explain` adds each model's vote.
    """
    console = Console(highlight=False)
    shown = entry.senses[:_MOST_ON_A_TERMINAL] if console.is_terminal else entry.senses
    heading = _Cell(f" ({entry.lang})" if entry.lang else "", lead=printable(entry.expression))
    blank = _Cell("")
    parts: list[_Cell | _Table] = [heading, _Cell(printable(verdict_sentence(entry))), blank, _senses(entry, shown)]
    if explain and (members := member_choices(entry)):
        parts += [blank, _Cell("Each model's vote (* its choice)", "italic"), _votes(members, shown)]
    elif explain:
        parts += [blank, _Cell("No model voted on this entry.")]
    if more := len(entry.senses) - len(shown):
        parts += [blank, _Cell(f"And {more:,} more. Send the output to a file or a pager to see every sense.")]

    if console.is_terminal:
        with console.capture() as captured:
            for part in parts:
                console.print(_styled(part) if isinstance(part, _Cell) else _wrapped(part))
        lines = captured.get().splitlines()
    else:
        lines = [line for p in parts for line in ([p.lead + p.text] if isinstance(p, _Cell) else _aligned(p))]
    return "\n".join(line.rstrip() for line in lines)


def entity_text(entity: Entity, related: EntitiesById) -> str:
    """The entity for standard output, with a line for each value. `related` names its types and broader entities."""

    def with_name(id_: str) -> str:
        other = related.get(id_, entity.lang)
        return f"{other.name} ({id_})" if other and other.name != id_ else id_

    fields = {
        "id": [entity.id],
        "description": [entity.description],
        "aliases": list(entity.aliases),
        "iri": [entity.iri or ""],
        "types": list(map(with_name, entity.types)),
        "broader": list(map(with_name, entity.broader)),
    }
    width = max(map(len, fields))
    lines = [printable(entity.name) + (f" ({entity.lang})" if entity.lang else ""), ""]
    for field, texts in fields.items():
        for place, text in enumerate(filter(None, texts)):
            lines.append(f"{'' if place else field:{width}}  {printable(text, len(text))}")
    return "\n".join(lines)


def _senses(entry: RankedEntry, shown: Sequence[RankedSense]) -> _Table:
    rows = []
    for sense, origin in zip(shown, origins(entry), strict=False):
        name = distinguishing_name(sense, entry.expression)
        lead = (
            "" if not name or sense.description.startswith(name) else printable(name) + ": " * bool(sense.description)
        )
        limits = " [case-sensitive]" * sense.case_sensitive + " [marked only]" * sense.marked_only
        rows.append(
            [
                *map(_Cell, (str(sense.rank), percent(sense.score), percent(sense.prior))),
                _Cell(origin, "bold green" if origin == "primal" else ""),
                _Cell(printable(sense.id), "cyan"),
                _Cell(printable(sense.description) + limits, lead=lead),
            ]
        )
    return _Table(("rank", "score", "prior"), ("origin", "id", "description"), rows)


def _votes(members: dict[str, int | None], shown: Sequence[RankedSense]) -> _Table:
    rows = []
    for sense in shown:
        cells = [_Cell(str(sense.rank))]
        for member, choice in members.items():
            vote = sense.votes.get(member)
            chosen = sense.rank == choice
            cells.append(_Cell("" if vote is None else "* " * chosen + percent(vote), "bold" * chosen))
        rows.append(cells)
    return _Table(("rank", *map(printable, members)), (), rows)


def _styled(cell: _Cell) -> Text:
    return Text.assemble((cell.lead, "bold"), (cell.text, cell.style))


def _wrapped(table: _Table) -> Table:
    wrapped = Table(box=None, pad_edge=False)
    for name in table.numeric:
        wrapped.add_column(Text(name), justify="right", overflow="fold")
    for name in table.worded:
        wrapped.add_column(name, overflow="fold")
    for row in table.rows:
        wrapped.add_row(*map(_styled, row))
    return wrapped


def _aligned(table: _Table) -> list[str]:
    """The table's lines, with no wrapping or style."""
    columns = []
    for place, name in enumerate((*table.numeric, *table.worded)):
        texts = [name, *(row[place].lead + row[place].text for row in table.rows)]
        widths = [len(text) if text.isascii() else cell_len(text) for text in texts]
        widest = max(widths)
        align = str.rjust if place < len(table.numeric) else str.ljust
        columns.append([align(text, len(text) + widest - width) for text, width in zip(texts, widths, strict=True)])
    return list(map("  ".join, zip(*columns, strict=True)))
