"""Sources in, one ranked KB out."""

from collections.abc import Iterable, Iterator
from contextlib import ExitStack, closing
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

from kb_builder.grouping import group_packed
from kb_builder.review.marks import Marks
from kb_builder.sources.files import Sources, source_files
from kb_builder.sources.options import ReadOptions
from kb_builder.sources.packing import Packed, pack, unpack
from kb_builder.sources.summary import SourceSummary
from spacy_primal.errors import PrimalError
from spacy_primal.kb.format import KbInfo
from spacy_primal.kb.writer import drafting
from spacy_primal.outputs import StrPath, refuse_input_as_output
from spacy_primal.progress import SILENT, Progress

if TYPE_CHECKING:
    from spacy_primal.ranker import Ranker
    from spacy_primal.scorers.protocol import Scorer


@dataclass(frozen=True)
class BuildSummary:
    """What a build read and wrote."""

    sources: SourceSummary
    kb: KbInfo
    resumed: int
    """The entries that an interrupted build had ranked."""
    unchanged: int
    """The entries that an update took from the old KB."""

    @property
    def ranked(self) -> int:
        """The other entries."""
        return self.kb.entries - self.resumed - self.unchanged


def build(
    sources: Sources,
    output: StrPath,
    *,
    model: StrPath | None = None,
    scorer: "str | Scorer" = "hybrid",
    encoder: str | None = None,
    device: str | None = None,
    ranker: "Ranker | None" = None,
    labels: Sources = (),
    adapt: Sources = (),
    update: bool = False,
    jobs: int | None = None,
    scheduler: str | None = None,
    progress: Progress = SILENT,
    **read_options: Any,
) -> BuildSummary:
    """Group the sources by expression, rank each entry, and put the KB at `output` once it is whole.

    The arguments are the options of `primal build`, and `read_options` the fields of `ReadOptions`. A loaded `ranker`
    may stand for `model`, `scorer`, `encoder` and `device`. An interrupted build goes on where it stopped.
    """
    from kb_builder.adapt import adaptation
    from kb_builder.building.choice import Choice
    from kb_builder.building.filling import fill
    from kb_builder.building.pools import Pool, ThisMachine

    if jobs is not None and jobs < 1:
        raise PrimalError(f"--jobs is {jobs}.\nGive 1 or more, or leave it out to use every core.")
    if jobs is not None and scheduler is not None:
        raise PrimalError("--jobs counts this machine's processes, and --scheduler uses none.\nPass one of them.")
    options = ReadOptions(**read_options)
    files = source_files(sources)
    marks = Marks(labels, options.lang, among=files)
    corpus = source_files(adapt)
    refuse_input_as_output(output, [*files, *marks.files, *corpus])
    summary = SourceSummary()

    pool: Pool
    with drafting(output, resume=True) as draft, ExitStack() as stack:
        if scheduler is None:
            choice = Choice(ranker, model, scorer, encoder, device)
            pool = stack.enter_context(closing(machine := ThisMachine(choice, jobs, progress)))
            machine.expect(sum(file.stat().st_size for file in files if file.is_file()), update=update)
        else:
            from kb_builder.building.cluster import Cluster

            # A ranker that was sent from a GPU would need one on every worker.
            choice = Choice(
                ranker, model, scorer, encoder, "cpu" if ranker is None and device in (None, "auto") else device
            )
            pool = stack.enter_context(closing(Cluster(scheduler, choice, progress)))
        entries = _marked(stack.enter_context(closing(group_packed(files, options, summary, progress))), marks)
        filled = fill(draft, entries, summary, choice, pool, Path(output) if update else None, progress)
        pool.close()
        if not summary.entries:
            raise PrimalError(f"Found no entries in {', '.join(map(str, files))}.\nGive a source that has some.")
        scorer_name, weights = ("export", "") if filled.exported == summary.entries else (choice.scorer, choice.model)
        info = KbInfo(sources=tuple(file.name for file in files), scorer=scorer_name, model=weights)
        info = draft.finish(info, adaptation(corpus, options.encoding, progress) if corpus else None)
    summary.notes += marks.lines()
    return BuildSummary(summary, info, filled.resumed, filled.unchanged)


def _marked(entries: Iterable[Packed], marks: Marks) -> Iterator[Packed]:
    for entry in entries:
        yield pack(entry.key, next(marks.apply([unpack(entry)]))) if entry.key in marks else entry
