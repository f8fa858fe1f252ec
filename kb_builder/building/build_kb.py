"""A build from start to end: group the sources, apply the marks, rank and write the entries, and finish the KB."""

from collections.abc import Sequence
from contextlib import closing
from pathlib import Path

from kb_builder.building.adaptation import adaptation
from kb_builder.building.dask_pool import DaskPool
from kb_builder.building.entry_writing import write_entries
from kb_builder.building.lazy_ranker import LazyRanker
from kb_builder.building.learning import check_mentions, learn_in_draft, learned_by_old_kb
from kb_builder.building.local_pool import LocalPool
from kb_builder.building.marks import take_over_marks, with_marks
from kb_builder.building.pools import Pool
from kb_builder.building.summary import BuildSummary
from kb_builder.grouping.entries import group_packed
from kb_builder.io.options import ReadOptions
from kb_builder.io.summary import SourceSummary
from kb_builder.review.marks import Marks
from spacy_primal._compute.progress import Progress
from spacy_primal._files.paths import StrPath
from spacy_primal._wording.quantities import counted
from spacy_primal.errors import PrimalError
from spacy_primal.kb.format import KbInfo
from spacy_primal.kb.store import KnowledgeBase
from spacy_primal.kb.writer import drafting


def build_kb(
    files: Sequence[Path],
    output: StrPath,
    *,
    options: ReadOptions,
    ranker: LazyRanker,
    marks: Marks,
    corpus: Sequence[Path],
    mentions: Sequence[Path],
    update: bool,
    clear_marks: bool,
    jobs: int | None,
    scheduler: str | None,
    progress: Progress,
) -> BuildSummary:
    """Do the work of `kb_builder.build`, which checks and explains the arguments. `corpus` is its `adapt`."""
    summary = SourceSummary()
    keep_marks = update and not clear_marks
    marked_entries: list[int] = []
    check_mentions(mentions, options)
    with drafting(output, resume=True) as draft:
        old_marks = take_over_marks(Path(output), marks, keep=keep_marks, progress=progress)
        earlier = learned_by_old_kb(Path(output), mentions, options, keep=update, progress=progress)
        with (
            closing(_open_pool(ranker, jobs, scheduler, progress)) as pool,
            closing(group_packed(files, options, summary, progress, jobs)) as grouped,
        ):
            if isinstance(pool, LocalPool):
                pool.start_early(sum(file.stat().st_size for file in files if file.is_file()), update=update)
            entries = with_marks(grouped, marks, marked_entries)
            counts = write_entries(draft, entries, summary, ranker, pool, Path(output) if update else None, progress)
        if not summary.entries:
            raise PrimalError(f"Found no entries in {', '.join(map(str, files))}.\nGive a source that has some.")
        draft.add_marks(marked_entries, marks.kept_unmatched)
        names = tuple(file.name for file in files)
        if counts.exported == summary.entries:
            info = KbInfo(sources=names, scorer="export", model="")
        else:
            info = KbInfo(sources=names, scorer=ranker.scorer_name, model=ranker.fingerprint)
        info = draft.finish(info, adaptation(corpus, options.encoding, progress) if corpus else None)
        learning = None
        if mentions or earlier:
            learning = learn_in_draft(draft.path, mentions, options, earlier, progress)
            with KnowledgeBase.open(draft.path) as kb:
                info = kb.info
    summary.notes += marks.lines()
    if old_marks and not keep_marks:
        way = "" if clear_marks else " `update=True` keeps a KB's marks, and `labels=` applies a sheet's again."
        summary.notes.append(f"The KB that this build replaced had {counted(old_marks, 'mark')}.{way}")
    return BuildSummary(summary, info, counts.resumed, counts.unchanged, old_marks, marks.kept, learning)


def _open_pool(ranker: LazyRanker, jobs: int | None, scheduler: str | None, progress: Progress) -> Pool:
    return LocalPool(ranker, jobs, progress) if scheduler is None else DaskPool(scheduler, ranker, progress)
