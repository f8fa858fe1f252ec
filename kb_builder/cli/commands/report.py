"""`primal report`."""

import sys
from pathlib import Path
from typing import Annotated

import typer

from kb_builder.report.kb_page import write_kb_page
from spacy_primal._wording.quantities import counted
from spacy_primal.kb.store import KnowledgeBase


def report(
    kb: Annotated[Path, typer.Argument(metavar="KB", help="A file that `primal build` wrote.")],
    output: Annotated[Path, typer.Option("--output", "-o", metavar="FILE.html", help="The page to write.")],
    megabytes: Annotated[float, typer.Option(min=0.1, max=200, help="The room that entries may take.")] = 5,
) -> None:
    """Run `primal report`."""
    with KnowledgeBase.open(kb) as store:
        shown = write_kb_page(store, output, megabytes=megabytes)
    held = f"{counted(shown, 'entry')}."
    if shown < len(store):
        held = f"{shown:,} of {len(store):,} entries: the least certain, and those with most senses. "
        held += "Raise --megabytes for more."
    print(f"Wrote {output} with {held}", file=sys.stderr)
