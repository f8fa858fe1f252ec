"""Sources in, one ranked KB out."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from kb_builder.grouping import group
from kb_builder.review.marks import Marks, review_sheets
from kb_builder.sources.options import ReadOptions
from kb_builder.sources.streams import Sources, source_files
from kb_builder.sources.summary import SourceSummary
from spacy_primal.entries import RankedEntry
from spacy_primal.errors import PrimalError
from spacy_primal.kb.format import KbInfo
from spacy_primal.kb.writer import refuse_foreign_target, write_kb
from spacy_primal.outputs import StrPath, refuse_input_as_output
from spacy_primal.progress import SILENT, Progress

if TYPE_CHECKING:
    from spacy_primal.ranker import Ranker


@dataclass(frozen=True)
class BuildSummary:
    """What a build read and wrote."""

    sources: SourceSummary
    kb: KbInfo


def build(
    sources: Sources,
    output: StrPath,
    *,
    ranker: "Ranker | None" = None,
    labels: Sources = (),
    progress: Progress = SILENT,
    **read_options: Any,
) -> BuildSummary:
    """Group the sources by expression, rank each entry, and put the KB at `output` once it is whole.

    `ranker` defaults to the bundled model. `read_options` are the fields of `ReadOptions`.
    """
    from spacy_primal.ranker import Ranker

    files = source_files(sources)
    marks = Marks([*review_sheets(files), *source_files(labels)], read_options.get("lang"))
    refuse_input_as_output(output, [*files, *marks.files])
    refuse_foreign_target(output)
    chosen = ranker or Ranker.load()
    summary = SourceSummary()

    def ranked() -> Iterator[RankedEntry]:
        entries = marks.apply(group(files, ReadOptions(**read_options), summary, progress=progress))
        yield from progress.track(chosen.rank_entries(entries, use_evidence=True), "Ranking")
        if not summary.entries:
            raise PrimalError(f"Found no entries in {', '.join(map(str, files))}.\nGive a source that has some.")

    info = KbInfo(sources=tuple(file.name for file in files), scorer=chosen.scorer_name, model=chosen.fingerprint)
    info = write_kb(output, ranked(), info)
    summary.notes += marks.lines()
    return BuildSummary(summary, info)
