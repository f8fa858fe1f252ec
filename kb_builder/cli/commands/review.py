"""`primal review`."""

from pathlib import Path
from typing import Annotated

import typer

from kb_builder.cli.console import console_progress
from kb_builder.review.writer import write_review_sheet
from spacy_primal.kb.statistics import count_ambiguous
from spacy_primal.kb.store import KnowledgeBase


def review(
    kb: Annotated[Path, typer.Argument(metavar="KB", help="A file that `primal build` wrote.")],
    output: Annotated[Path, typer.Option("--output", "-o", metavar="FILE.csv", help="The sheet to write.")],
    limit: Annotated[int | None, typer.Option(metavar="N", min=1, help="List only the N least certain.")] = None,
    separator: Annotated[str, typer.Option(help="; suits Excel where the decimal mark is a comma.")] = ",",
) -> None:
    """Run `primal review`."""
    with KnowledgeBase.open(kb) as store, console_progress() as progress:
        listed = write_review_sheet(store, output, limit=limit, separator=separator, progress=progress)
        total = count_ambiguous(store).entries
        full = " Excel has no rows for more." if listed < min(total, limit or total) else ""
        progress.note(
            f"Wrote {output} with {listed:,} of the {total:,} entries that have several senses.{full}\n"
            'In the column "primal", write x on the primal sense\'s row, or none if the entry has no primal meaning.\n'
            f"Then build again with --labels {output}."
        )
