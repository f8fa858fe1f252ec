"""A ranked entry in words, and as HTML for notebooks."""

from html import escape

from spacy_primal.entries import RankedEntry, RankedSense

_MOST_ROWS = 30
_MOST_CHARACTERS = 300
_EVIDENCE = {"model": "the model", "order": "the source's order", "title": "its bare title"}

# Notebooks may drop <style>, and have light and dark themes: styles are inline, and colours suit both.
_SCORE_COLOUR = "#2f9e8f"
_PRIOR_COLOUR = "#8b83e6"
_CELL = "text-align:left;vertical-align:top;padding:6px 10px;border-top:1px solid #8884"


def shorten(text: str, most: int) -> str:
    """The text on one line of at most `most` characters."""
    line = " ".join(text.split())
    return line if len(line) <= most else line[: most - 1].rstrip() + "…"


def percent(share: float) -> str:
    """A probability in whole per cent. Rounding never makes it look impossible or certain."""
    rounded = f"{share:.0%}"
    if 0 < share < 1 - 1e-9:
        return {"0%": "<1%", "100%": ">99%"}.get(rounded, rounded)
    return rounded


def verdict_sentence(entry: RankedEntry) -> str:
    """Whether the entry has a primal meaning, and what decided that."""
    if entry.basis == "label":
        source = f" in {entry.label_source}" if entry.label_source else ""
        return f"{'The first sense is primal' if entry.primal else 'No primal meaning'}, by a label{source}."
    chance, evidence = percent(entry.has_primal), _EVIDENCE[entry.basis]
    if entry.primal is None:
        ranked = "" if entry.basis == "model" else f" The first rank is by {evidence}."
        return f"No primal meaning: the chance of one is {chance}.{ranked}"
    if len(entry.senses) == 1:
        return "The only sense is primal."
    return f"The first sense is primal, by {evidence} (chance of a primal meaning: {chance})."


def origins(entry: RankedEntry) -> list[str]:
    """For each sense: `primal`, the rank of the sense that it derives from (`from 1`), or nothing."""
    by_parent = {sense.id: f"from {sense.rank}" for sense in entry.senses}
    return ["primal" if s is entry.primal else by_parent.get(s.derived_from or "", "") for s in entry.senses]


def choices(entry: RankedEntry) -> dict[str, int | None]:
    """For each member of the model that voted, the rank of the sense that it prefers; None if its votes tie."""
    preferred: dict[str, int | None] = {}
    for member in dict.fromkeys(member for sense in entry.senses for member in sense.votes):
        votes = [sense.votes.get(member, -1) for sense in entry.senses]
        preferred[member] = votes.index(max(votes)) + 1 if votes.count(max(votes)) == 1 else None
    return preferred


def entry_html(entry: RankedEntry) -> str:
    """A table of the entry's senses, best first."""
    head = "".join(f'<th style="{_CELL}">{name}</th>' for name in ("rank", "sense", "score", "prior", "origin"))
    rows = "".join(map(_row, entry.senses[:_MOST_ROWS], origins(entry)))
    if (more := len(entry.senses) - _MOST_ROWS) > 0:
        rows += f'<tr><td colspan="5" style="{_CELL}">and {more:,} more in <code>.senses</code></td></tr>'
    lang = escape(entry.lang or "")
    # The classes keep MathJax 2 and 3 from reading the text between two dollar signs as a formula.
    return (
        f'<div class="tex2jax_ignore mathjax_ignore" lang="{lang}" style="max-width:60em">'
        f'<div style="margin:6px 10px"><b style="font-size:1.3em">{escape(entry.expression)}</b> '
        f'<span style="opacity:.7">{lang}</span><br>{escape(verdict_sentence(entry))}</div>'
        f'<table style="border-collapse:collapse;table-layout:auto"><tr>{head}</tr>{rows}</table></div>'
    )


def _row(sense: RankedSense, origin: str) -> str:
    title = f"<b>{escape(sense.title)}</b> " if sense.title else ""
    text = escape(shorten(sense.description, _MOST_CHARACTERS))
    narrow = f'<td style="{_CELL};white-space:nowrap">'
    return (
        f'<tr>{narrow}{sense.rank}</td><td style="{_CELL}">{title}'
        f'<span style="opacity:.7;font-family:monospace">{escape(sense.id)}</span><br>{text}</td>'
        f"{narrow}{_bar(sense.score, _SCORE_COLOUR)}</td>{narrow}{_bar(sense.prior, _PRIOR_COLOUR)}</td>"
        f"{narrow}{'<b>primal</b>' if origin == 'primal' else origin}</td></tr>"
    )


def _bar(share: float, colour: str) -> str:
    return (
        f'{escape(percent(share))}<div style="width:80px;height:6px;background-color:#8883">'
        f'<div style="width:{share:.1%};height:6px;background-color:{colour}"></div></div>'
    )
