"""`kb_builder.build`."""

from collections.abc import Iterable, Iterator
from contextlib import ExitStack, closing
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

from kb_builder.building.adaptation import adaptation
from kb_builder.building.choice import Choice
from kb_builder.building.cluster import Cluster
from kb_builder.building.filling import fill
from kb_builder.building.old_marks import take_over_marks
from kb_builder.building.pools import Pool, ThisMachine
from kb_builder.grouping.entries import group_packed
from kb_builder.grouping.packing import Packed, pack, unpack
from kb_builder.io.files import Sources, source_files
from kb_builder.io.options import ReadOptions
from kb_builder.io.summary import SourceSummary
from kb_builder.overwriting import KB, check_output
from kb_builder.review.marks import Marks
from spacy_primal._compute.progress import SILENT, Progress
from spacy_primal._files.paths import StrPath
from spacy_primal._wording.quantities import counted
from spacy_primal.errors import PrimalError
from spacy_primal.kb.format import KbInfo
from spacy_primal.kb.writer import drafting

if TYPE_CHECKING:
    from spacy_primal.ranking.protocol import Scorer
    from spacy_primal.ranking.ranker import Ranker


@dataclass(frozen=True)
class BuildSummary:
    """What a build read and wrote."""

    sources: SourceSummary
    kb: KbInfo
    resumed: int
    """The entries that an interrupted build had ranked."""
    unchanged: int
    """The entries that an update took from the old KB."""
    old_marks: int = 0
    """The marks that the KB which this build replaced had."""
    kept_marks: int = 0
    """Those of them that an update applied again."""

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
    clear_marks: bool = False,
    jobs: int | None = None,
    scheduler: str | None = None,
    progress: Progress = SILENT,
    **read_options: Any,
) -> BuildSummary:
    """Group the sources by expression, rank each entry, and put the KB at `output` once it is whole.

    The arguments are the options of `primal build`, and `read_options` the fields of `ReadOptions`. A loaded `ranker`
    may stand for `model`, `scorer`, `encoder` and `device`. An interrupted build goes on where it stopped.

    With `update`, the marks that earlier `labels` left in the KB at `output` are kept, unless `clear_marks` is set.
    """
    if jobs is not None and jobs < 1:
        raise PrimalError(f"`jobs=` is {jobs}.\nGive 1 or more, or leave it out to use every core.")
    if jobs is not None and scheduler is not None:
        raise PrimalError("`jobs=` counts this machine's processes, and `scheduler=` uses none.\nPass one of them.")
    options = ReadOptions(**read_options)
    files = source_files(sources)
    marks = Marks(labels, options.lang, among=files)
    corpus = source_files(adapt)
    check_output(output, KB, [*files, *marks.files, *corpus], options=options, encoder=encoder)
    summary = SourceSummary()

    pool: Pool
    with drafting(output, resume=True) as draft, ExitStack() as stack:
        keep_marks = update and not clear_marks
        old_marks = take_over_marks(Path(output), marks, keep=keep_marks, progress=progress)
        if scheduler is None:
            choice = Choice(ranker, model, scorer, encoder, device)
            pool = stack.enter_context(closing(machine := ThisMachine(choice, jobs, progress)))
            machine.expect(sum(file.stat().st_size for file in files if file.is_file()), update=update)
        else:
            # A ranker that was sent from a GPU would need one on every worker.
            choice = Choice(
                ranker, model, scorer, encoder, "cpu" if ranker is None and device in (None, "auto") else device
            )
            pool = stack.enter_context(closing(Cluster(scheduler, choice, progress)))
        grouped = stack.enter_context(closing(group_packed(files, options, summary, progress)))
        marked_entries: list[int] = []
        entries = _marked(grouped, marks, marked_entries)
        filled = fill(draft, entries, summary, choice, pool, Path(output) if update else None, progress)
        pool.close()
        if not summary.entries:
            raise PrimalError(f"Found no entries in {', '.join(map(str, files))}.\nGive a source that has some.")
        scorer_name, weights = ("export", "") if filled.exported == summary.entries else (choice.scorer, choice.model)
        draft.add_marks(marked_entries, marks.kept_unmatched)
        info = KbInfo(sources=tuple(file.name for file in files), scorer=scorer_name, model=weights)
        info = draft.finish(info, adaptation(corpus, options.encoding, progress) if corpus else None)
    summary.notes += marks.lines()
    if old_marks and not keep_marks:
        way = "" if clear_marks else " `update=True` keeps a KB's marks, and `labels=` applies a sheet's again."
        summary.notes.append(f"The KB that this build replaced had {counted(old_marks, 'mark')}.{way}")
    return BuildSummary(summary, info, filled.resumed, filled.unchanged, old_marks, marks.kept)


def _marked(entries: Iterable[Packed], marks: Marks, marked_entries: list[int]) -> Iterator[Packed]:
    """Stream the entries with their marks, and add the numbers of those that a mark decides to `marked_entries`."""
    for number, entry in enumerate(entries, 1):
        if entry.key not in marks:
            yield entry
            continue
        (marked,) = marks.apply([unpack(entry)])
        if entry.key in marks.corrected:
            marked_entries.append(number)
        yield pack(entry.key, marked)
