"""`primal evaluate`."""

import json
from pathlib import Path
from typing import Annotated

import typer

import kb_builder
from kb_builder.cli.console import console_progress
from kb_builder.cli.link_options import ContextsOption, SpaceOption, ThresholdOption, TypesOption, UnderOption
from kb_builder.cli.model_options import SCORER_HELP, DeviceOption, EncoderOption, ModelOption
from kb_builder.cli.source_options import SourcesArgument, reads_sources
from kb_builder.io.corpora import read_corpus
from kb_builder.io.files import source_files
from kb_builder.io.options import ReadOptions
from kb_builder.linking.figures import LINKING_NOTE, linking_rows
from kb_builder.linking.judged import judged_text
from kb_builder.report.pages import refuse_bad_page_path
from spacy_primal._wording.quantities import counted
from spacy_primal.errors import PrimalError
from spacy_primal.evaluation.table import markdown_table, result_rows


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
    report: Annotated[
        Path | None, typer.Option(metavar="FILE.html", help="Also write a page with figures and the worst errors.")
    ] = None,
    corpus: Annotated[
        list[Path] | None, typer.Option(metavar="FILE", help="Running text, for the page's P@1 by frequency.")
    ] = None,
    kb: Annotated[
        Path | None, typer.Option("--kb", metavar="KB", help="Score linking instead: the sources are documents.")
    ] = None,
    context: ContextsOption = None,
    space: SpaceOption = None,
    threshold: ThresholdOption = None,
    types: TypesOption = None,
    under: UnderOption = None,
    encoder: EncoderOption = None,
    device: DeviceOption = None,
) -> None:
    """Run `primal evaluate`."""
    if kb is None:
        _refuse("only with --kb", context=context, space=space, threshold=threshold, type=types, under=under)
    else:
        _refuse("only without --kb", model=model, scorer=scorer, predictions=predictions, report=report)
    if report is None:
        _refuse("only with --report", corpus=corpus)

    with console_progress() as progress:
        if kb is not None:
            by_context = kb_builder.evaluate_linking(
                sources,
                kb,
                contexts=context or (),
                space=space,
                encoder=encoder,
                device=device,
                threshold=threshold,
                types=types,
                under=under,
                lang=reading.default_lang,
                encoding=reading.encoding,
                progress=progress,
            )
            print(json.dumps(by_context) if as_json else markdown_table(linking_rows(by_context)), flush=True)
            if not as_json:
                print("\n" + judged_text(*next(iter(by_context.items()))), flush=True)
            progress.note(LINKING_NOTE)
            return

        from kb_builder.report.evaluation_page import write_evaluation_page

        texts = source_files(corpus or [])
        if report is not None:
            refuse_bad_page_path(report, [*source_files(sources), *texts, predictions], reading)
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
            f"Scored {counted(len(evaluation.entries), 'entry')}; {evaluation.skipped:,} more have no label or one "
            "sense. Intervals are 95%, by bootstrap, and paired for differences."
        )
        if report is not None:
            documents = progress.track(read_corpus(texts, reading.encoding), "Counting expressions") if texts else None
            write_evaluation_page(evaluation, report, sources=[path.name for path in sources], corpus=documents)
            progress.note(f"Wrote {report}.")


def _refuse(when: str, **options: object) -> None:
    """Refuse options that would have no effect, since the figures would not be the ones asked for."""
    for name, value in options.items():
        if value:
            raise PrimalError(f"--{name} applies {when}.\nLeave it out.")
