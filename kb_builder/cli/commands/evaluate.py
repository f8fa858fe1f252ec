"""`primal evaluate`."""

import json
from pathlib import Path
from typing import Annotated

import typer

import kb_builder
from kb_builder.cli.console import console_progress
from kb_builder.cli.model_options import SCORER_HELP, DeviceOption, EncoderOption, ModelOption
from kb_builder.cli.source_options import SourcesArgument, reads_sources
from kb_builder.sources.options import ReadOptions


@reads_sources
def evaluate(
    sources: SourcesArgument,
    reading: ReadOptions,
    model: ModelOption = None,
    scorer: Annotated[
        list[str] | None,
        typer.Option(metavar="NAME", help=f"{SCORER_HELP} Repeat it for several. The default is the first six."),
    ] = None,
    predictions: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Another system's rankings, as `primal rank` writes them.")
    ] = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print the figures as JSON.")] = False,
    encoder: EncoderOption = None,
    device: DeviceOption = None,
) -> None:
    """Measure P@1, MAP and mean rank on labelled entries."""
    from spacy_primal.evaluation.table import markdown_table, result_rows

    with console_progress() as progress:
        evaluation = kb_builder.evaluate(
            sources,
            model=model,
            scorers=scorer or (),
            predictions=predictions,
            encoder=encoder,
            device=device,
            progress=progress,
            **vars(reading),
        )
        figures = evaluation.figures()
        print(json.dumps(figures) if as_json else markdown_table(result_rows(figures)), flush=True)
        progress.note(
            f"Scored {len(evaluation.entries):,} entries; {evaluation.skipped:,} more have no label or one sense. "
            "Intervals are 95%, by bootstrap, and paired for differences."
        )
