"""A ranked entry as HTML, which notebooks display."""

from __future__ import annotations

from functools import partial
from html import escape
from typing import TYPE_CHECKING

from spacy_primal._wording.quantities import percent, shorten
from spacy_primal._wording.verdicts import distinguishing_name, origins, verdict_sentence

if TYPE_CHECKING:
    from spacy_primal.entries import RankedEntry, RankedSense

_MOST_ROWS = 30
_MOST_CHARACTERS = 300
# Notebooks may drop <style>, and have light and dark themes: styles are inline, and colours suit both.
_SCORE_COLOUR = "#2f9e8f"
_PRIOR_COLOUR = "#8b83e6"
_CELL = "text-align:left;vertical-align:top;padding:6px 10px;border-top:1px solid #8884"


def entry_html(entry: RankedEntry) -> str:
    """A table of the entry's senses, best first."""
    head = "".join(f'<th style="{_CELL}">{name}</th>' for name in ("rank", "sense", "score", "prior", "origin"))
    rows = "".join(map(partial(_row, entry.expression), entry.senses[:_MOST_ROWS], origins(entry)))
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


def _row(expression: str, sense: RankedSense, origin: str) -> str:
    name = distinguishing_name(sense, expression)
    lead = f"<b>{escape(shorten(name, _MOST_CHARACTERS))}</b> " if name else ""
    text = escape(shorten(sense.description, _MOST_CHARACTERS))
    narrow = f'<td style="{_CELL};white-space:nowrap">'
    return (
        f'<tr>{narrow}{sense.rank}</td><td style="{_CELL}">{lead}'
        f'<span style="opacity:.7;font-family:monospace">{escape(sense.id)}</span><br>{text}</td>'
        f"{narrow}{_bar(sense.score, _SCORE_COLOUR)}</td>{narrow}{_bar(sense.prior, _PRIOR_COLOUR)}</td>"
        f"{narrow}{'<b>primal</b>' if origin == 'primal' else origin}</td></tr>"
    )


def _bar(share: float, colour: str) -> str:
    return (
        f'{escape(percent(share))}<div style="width:80px;height:6px;background-color:#8883">'
        f'<div style="width:{share:.1%};height:6px;background-color:{colour}"></div></div>'
    )
