"""`primal export`."""

from pathlib import Path
from typing import Annotated

import typer

from kb_builder.cli.console import console_progress
from kb_builder.export import FORMATS
from kb_builder.export import export as export_kb
from kb_builder.rdf.iris import DEFAULT_BASE
from spacy_primal.kb.store import KnowledgeBase
from spacy_primal.progress import SILENT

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
    """Write a KB as RDF, JSON Lines or CSV."""
    with KnowledgeBase.open(kb) as store, console_progress() as progress:
        if output == Path("-"):
            export_kb(store, output, base=base, format=format, progress=SILENT)
            return
        export_kb(store, output, base=base, format=format, progress=progress)
        progress.note(f"Wrote {output}: {store.info.entries:,} entries with {store.info.senses:,} senses.")
