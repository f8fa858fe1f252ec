"""A ranked entry as HTML, for notebooks."""

from html import escape

from spacy_primal.entries import RankedEntry


def entry_html(entry: RankedEntry) -> str:
    """A table of the entry's senses, best first."""
    rows = "".join(
        f"<tr><td>{sense.rank}</td><td>{sense.score:.2f}</td><td>{sense.prior:.2f}</td>"
        f"<td>{escape(sense.id)}</td><td>{escape(sense.description)}</td></tr>"
        for sense in entry.senses
    )
    head = "<tr><th>rank</th><th>score</th><th>prior</th><th>id</th><th>description</th></tr>"
    return f"<table><caption>{escape(entry.expression)}</caption>{head}{rows}</table>"
