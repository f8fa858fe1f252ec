"""A ranked entry as tables on a terminal."""

import re

from rich.console import Console
from rich.table import Table
from rich.text import Text

from spacy_primal.display import choices, origins, percent, shorten, verdict_sentence
from spacy_primal.entries import RankedEntry

_MOST_CHARACTERS = 240
_UNWRAPPED = 1000
_CONTROL = re.compile(r"[\x00-\x1f\x7f-\x9f]")


def plain(text: str) -> str:
    """A source's text on one short line, without the control characters that a terminal would obey."""
    return _CONTROL.sub("\ufffd", shorten(text, _MOST_CHARACTERS))


def entry_text(entry: RankedEntry, *, explain: bool = False) -> str:
    """The entry for standard output: wrapped and in colour on a terminal, a line per sense elsewhere."""
    console = Console(highlight=False)
    if not console.is_terminal:
        console.width = _UNWRAPPED
    with console.capture() as captured:
        console.print(Text.assemble((plain(entry.expression), "bold"), f" ({entry.lang})" if entry.lang else ""))
        console.print(Text(plain(verdict_sentence(entry))), end="\n\n")
        console.print(_senses(entry))
        if explain:
            console.print()
            console.print(_votes(entry))
    return "\n".join(line.rstrip() for line in captured.get().splitlines())


def _table(*numbers: str) -> Table:
    table = Table(box=None, pad_edge=False)
    for name in numbers:
        table.add_column(Text(plain(name)), justify="right", overflow="fold")
    return table


def _senses(entry: RankedEntry) -> Table:
    table = _table("rank", "score", "prior")
    for name in ("origin", "id", "description"):
        table.add_column(name, overflow="fold")
    for sense, origin in zip(entry.senses, origins(entry), strict=True):
        title = sense.title or entry.expression
        title = "" if title == entry.expression or sense.description.startswith(title) else f"{plain(title)}: "
        table.add_row(
            *(str(sense.rank), percent(sense.score), percent(sense.prior)),
            Text(origin, "bold green" if origin == "primal" else ""),
            Text(plain(sense.id), "cyan"),
            Text.assemble((title, "bold"), plain(sense.description)),
        )
    return table


def _votes(entry: RankedEntry) -> Table | str:
    members = choices(entry)
    if not members:
        return "No model voted on this entry."
    table = _table("rank", *members)
    for sense in entry.senses:
        cells = []
        for member, choice in members.items():
            vote = sense.votes.get(member)
            chosen = sense.rank == choice
            cells.append(Text("" if vote is None else "* " * chosen + percent(vote), "bold" * chosen))
        table.add_row(str(sense.rank), *cells)
    table.title = "Each model's vote (* its choice)"
    table.title_justify = "left"
    return table
