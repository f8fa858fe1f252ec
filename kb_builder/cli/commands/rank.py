"""`primal rank`."""

from pathlib import Path
from typing import Annotated

import msgspec
import typer

from kb_builder._api.output_names import refuse_other_format
from kb_builder._api.read import read
from kb_builder.cli.console import console_progress, note_written
from kb_builder.cli.model_options import DeviceOption, EncoderOption, ModelOption, ScorerOption
from kb_builder.cli.source_options import SourcesArgument, reads_sources
from kb_builder.io.files import source_files
from kb_builder.io.options import ReadOptions
from kb_builder.io.results import result_stream
from kb_builder.io.summary import SourceSummary
from kb_builder.overwriting import RANKINGS, check_output


@reads_sources
def rank(
    sources: SourcesArgument,
    reading: ReadOptions,
    output: Annotated[
        Path | None, typer.Option("--output", "-o", metavar="FILE", help="The default is standard output.")
    ] = None,
    model: ModelOption = None,
    scorer: ScorerOption = "hybrid",
    explain: Annotated[bool, typer.Option("--explain", help="Add each member's vote.")] = False,
    encoder: EncoderOption = None,
    device: DeviceOption = None,
) -> None:
    """Run `primal rank`."""
    files = source_files(sources)
    check_output(output, RANKINGS, files, options=reading, encoder=encoder)
    refuse_other_format(output)

    from spacy_primal.ranking.ranker import Ranker

    ranker = Ranker.load(model, scorer=scorer, encoder=encoder, device=device)
    with console_progress() as progress, result_stream(output) as stream:
        summary = SourceSummary()
        ranked = ranker.rank_entries(read(files, reading, summary=summary))
        for entry in ranked if stream.isatty() else progress.track(ranked, "Ranking"):
            stream.write(msgspec.json.encode(entry.to_dict(explain=explain)) + b"\n")
        stream.flush()
        progress.note("\n".join(summary.lines()))
    note_written(output)
