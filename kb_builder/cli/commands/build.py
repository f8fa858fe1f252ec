"""`primal build`."""

from pathlib import Path
from typing import Annotated

import typer

import kb_builder
from kb_builder.cli.console import console_progress
from kb_builder.cli.link_options import AdaptOption
from kb_builder.cli.model_options import EncoderOption, LabelsOption, ModelOption, ScorerOption
from kb_builder.cli.source_options import SourcesArgument, reads_sources
from kb_builder.io.options import ReadOptions
from spacy_primal._wording.quantities import counted, totals

_UPDATE = "Rank only the entries that changed since the KB was built, and keep its marks and what it learned."
_MENTIONS = "Labelled mentions to learn from: JSON Lines, NIF, a DocBin, Prodigy's export or a marked sheet."
_CLEAR_MARKS = "With --update, drop the marks that earlier --labels left in the KB."
_JOBS = "Processes that read and rank. The default is one for each core, if the input is large enough."
_DEVICE = "cpu, cuda or cuda:N. By default, an encoder or the paper preset takes a GPU if there is one."
_SCHEDULER = "Rank on the Dask cluster that has this scheduler, such as tcp://host:8786."


@reads_sources
def build(
    sources: SourcesArgument,
    output: Annotated[Path, typer.Option("--output", "-o", metavar="KB", help="The KB file to write.")],
    reading: ReadOptions,
    model: ModelOption = None,
    scorer: ScorerOption = "hybrid",
    labels: LabelsOption = None,
    adapt: AdaptOption = None,
    mentions: Annotated[list[Path] | None, typer.Option(metavar="DOCS", help=_MENTIONS)] = None,
    update: Annotated[bool, typer.Option("--update", help=_UPDATE)] = False,
    clear_marks: Annotated[bool, typer.Option("--clear-marks", help=_CLEAR_MARKS)] = False,
    jobs: Annotated[int | None, typer.Option("--jobs", "-j", metavar="N", help=_JOBS)] = None,
    scheduler: Annotated[str | None, typer.Option(metavar="ADDRESS", help=_SCHEDULER)] = None,
    encoder: EncoderOption = None,
    device: Annotated[str | None, typer.Option(metavar="NAME", help=_DEVICE)] = None,
) -> None:
    """Run `primal build`."""
    with console_progress() as progress:
        summary = kb_builder.build(
            sources,
            output,
            model=model,
            scorer=scorer,
            encoder=encoder,
            device=device,
            labels=labels or (),
            adapt=adapt or (),
            mentions=mentions or (),
            update=update,
            clear_marks=clear_marks,
            jobs=jobs,
            scheduler=scheduler,
            progress=progress,
            **vars(reading),
        )
        for note in summary.sources.lines():
            progress.note(note)
        if summary.learning:
            progress.note("\n".join(summary.learning.lines()))
        if update:
            progress.note(f"Ranked {counted(summary.ranked, 'entry')}, and kept {summary.unchanged:,} unchanged.")
        progress.note(f"Wrote {output}: {totals(summary.kb.entries, summary.kb.senses)}.")
