"""`primal export`."""

from pathlib import Path
from typing import Annotated

import typer

import kb_builder
from kb_builder._api.export import FORMATS
from kb_builder.cli.console import console_progress
from kb_builder.rdf.iris import DEFAULT_BASE
from spacy_primal._wording.quantities import totals
from spacy_primal.kb.store import KnowledgeBase

BaseOption = Annotated[str, typer.Option(metavar="IRI", help="Where RDF's IRIs are minted, if the source gave none.")]


def export(
    kb: Annotated[Path, typer.Argument(metavar="KB", help="A file that `primal build` wrote.")],
    output: Annotated[
        Path,
        typer.Option(
            "--output",
            "-o",
            metavar="FILE",
            show_default=False,
            help="Its suffixes give the format and compression: kb.ttl, kb.nt.gz. The default is standard output.",
        ),
    ] = Path("-"),
    base: BaseOption = DEFAULT_BASE,
    format: Annotated[
        str | None, typer.Option(metavar="NAME", help=f"{', '.join(FORMATS)}. Overrules the suffix.")
    ] = None,
) -> None:
    """Run `primal export`."""
    with KnowledgeBase.open(kb) as store, console_progress() as progress:
        kb_builder.export(store, output, base=base, format=format, progress=progress)
        if output != Path("-"):
            progress.note(f"Wrote {output}: {totals(store.info.entries, store.info.senses)}.")
