"""`primal build`."""

from pathlib import Path
from typing import Annotated

import typer

import kb_builder
from kb_builder.cli.console import console_progress
from kb_builder.cli.model_options import DeviceOption, EncoderOption, LabelsOption, ModelOption, ScorerOption
from kb_builder.cli.source_options import SourcesArgument, reads_sources
from kb_builder.sources.options import ReadOptions


@reads_sources
def build(
    sources: SourcesArgument,
    output: Annotated[Path, typer.Option("--output", "-o", metavar="KB", help="The KB file to write.")],
    reading: ReadOptions,
    model: ModelOption = None,
    scorer: ScorerOption = "hybrid",
    labels: LabelsOption = None,
    encoder: EncoderOption = None,
    device: DeviceOption = None,
) -> None:
    """Rank the senses of every expression and write a KB."""
    from spacy_primal.ranker import Ranker

    ranker = Ranker.load(model, scorer=scorer, encoder=encoder, device=device)
    with console_progress() as progress:
        summary = kb_builder.build(
            sources, output, ranker=ranker, labels=labels or (), progress=progress, **vars(reading)
        )
        for note in summary.sources.lines():
            progress.note(note)
        progress.note(f"Wrote {output}: {summary.kb.entries:,} entries with {summary.kb.senses:,} senses.")
