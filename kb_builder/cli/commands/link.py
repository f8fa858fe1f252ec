"""`primal link`."""

from pathlib import Path
from typing import Annotated

import typer

import kb_builder
from kb_builder.cli.commands.export import BaseOption
from kb_builder.cli.console import console_progress, note_written
from kb_builder.cli.link_options import (
    ContextOption,
    DeviceOption,
    EncoderOption,
    SpaceOption,
    ThresholdOption,
    TypesOption,
    UnderOption,
)
from kb_builder.rdf.iris import DEFAULT_BASE
from spacy_primal._wording.quantities import counted
from spacy_primal.linking.context import DEFAULT_CONTEXT


def link(
    kb: Annotated[Path, typer.Argument(metavar="KB", help="A file that `primal build` wrote.")],
    docs: Annotated[
        list[Path],
        typer.Argument(metavar="DOCS...", help="JSON Lines, NIF or plain text; - for standard input."),
    ],
    output: Annotated[
        Path | None,
        typer.Option("--output", "-o", metavar="FILE", help="JSON Lines, or NIF for the suffix of an RDF syntax."),
    ] = None,
    context: ContextOption = DEFAULT_CONTEXT,
    space: SpaceOption = None,
    encoder: EncoderOption = None,
    device: DeviceOption = None,
    threshold: ThresholdOption = None,
    types: TypesOption = None,
    under: UnderOption = None,
    lang: Annotated[str | None, typer.Option(help="The language of documents that state none.")] = None,
    encoding: Annotated[
        str | None, typer.Option(help="The documents' encoding. That of plain text is guessed.")
    ] = None,
    split: Annotated[
        str, typer.Option(metavar="line|paragraph|file", help="What a document is in plain text.")
    ] = "line",
    jobs: Annotated[
        int | None,
        typer.Option(
            "--jobs", "-j", metavar="N", help="The processes that link. By default, large files get one for each core."
        ),
    ] = None,
    base: BaseOption = DEFAULT_BASE,
) -> None:
    """Run `primal link`."""
    with console_progress() as progress:
        summary = kb_builder.link(
            kb,
            docs,
            output or "-",
            context=context,
            space=space,
            encoder=encoder,
            device=device,
            threshold=threshold,
            types=types,
            under=under,
            lang=lang,
            encoding=encoding,
            split=split,
            jobs=jobs,
            base=base,
            progress=progress,
        )
        progress.note(
            f"Linked {summary.links:,} of {counted(summary.mentions, 'mention')} "
            f"in {counted(summary.documents, 'document')}."
        )
    note_written(output)
