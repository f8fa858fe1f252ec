"""`primal train`."""

from pathlib import Path
from typing import Annotated

import typer

import kb_builder
from kb_builder.cli.console import console_progress
from kb_builder.cli.model_options import DeviceOption, EncoderOption, LabelsOption
from kb_builder.cli.source_options import SourcesArgument, reads_sources
from kb_builder.io.options import ReadOptions


@reads_sources
def train(
    sources: SourcesArgument,
    output: Annotated[Path, typer.Option("--output", "-o", metavar="DIR", help="The model folder to write.")],
    reading: ReadOptions,
    dev: Annotated[
        list[Path] | None,
        typer.Option(metavar="SOURCE", help="Labelled entries to hold out. The default is 15% of the sources."),
    ] = None,
    corpus: Annotated[
        list[Path] | None,
        typer.Option(metavar="FILE", help="Running text for the unsupervised models. The default is the descriptions."),
    ] = None,
    labels: LabelsOption = None,
    preset: Annotated[str, typer.Option(metavar="compact|paper", help="The size of the paper's models.")] = "compact",
    weak: Annotated[bool, typer.Option("--weak", help="Learn from the first-listed sense alone.")] = False,
    from_scratch: Annotated[bool, typer.Option("--from-scratch", help="Do not start from the bundled model.")] = False,
    epochs: Annotated[int | None, typer.Option(metavar="N", min=1, help="The default is the preset's.")] = None,
    seed: Annotated[int, typer.Option(metavar="N", min=0, help="The same seed gives the same model.")] = 0,
    scorer: Annotated[
        str, typer.Option(metavar="NAME", help="sentence-transformers also fits a head on the encoder.")
    ] = "hybrid",
    encoder: EncoderOption = None,
    device: DeviceOption = None,
) -> None:
    """Run `primal train`."""
    with console_progress() as progress:
        kb_builder.train(
            sources,
            output,
            dev=dev or (),
            corpus=corpus or (),
            labels=labels or (),
            preset=preset,
            weak=weak,
            from_scratch=from_scratch,
            epochs=epochs,
            seed=seed,
            scorer=scorer,
            encoder=encoder,
            device=device,
            progress=progress,
            **vars(reading),
        )
        progress.note(f"Wrote {output}. Its README.md has the held-out figures.")
