"""Writing every entry into a draft: from an interrupted build, from the old KB, or by ranking it."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

from kb_builder.building.lazy_ranker import LazyRanker
from kb_builder.building.pools import Pool, ranked_in_order
from kb_builder.building.reuse import Update, numbered, resume
from kb_builder.building.tasks import in_tasks
from kb_builder.grouping.packing import Packed
from kb_builder.io.summary import SourceSummary
from spacy_primal._compute.progress import Progress
from spacy_primal.kb.writer import Draft
from spacy_primal.linking.fast.senses import bundled_fingerprint


@dataclass
class EntryCounts:
    """How many entries had a ranking already, by where it came from.

    Attributes:
        resumed: From the draft of an interrupted build.
        unchanged: From the KB that is being updated.
        exported: From a source that is the export of a KB. These may be resumed or unchanged as well.
    """

    resumed: int = 0
    unchanged: int = 0
    exported: int = 0


def write_entries(
    draft: Draft,
    entries: Iterable[Packed],
    summary: SourceSummary,
    ranker: LazyRanker,
    pool: Pool,
    old_kb: Path | None,
    progress: Progress,
) -> EntryCounts:
    """Write the entries into the draft, and rank those whose ranking cannot be reused.

    Args:
        draft: The KB that is being written. It may hold entries that an interrupted build saved.
        entries: The grouped entries, sorted by key.
        summary: The sources' summary, which has the number of entries once the first has been taken.
        ranker: The model and scorer.
        pool: Where the entries are ranked.
        old_kb: The KB whose unchanged entries are copied, if this is an update.
        progress: Where the bar and the notes go.
    """
    counts = EntryCounts()

    def counting_exported() -> Iterator[Packed]:
        for entry in entries:
            counts.exported += entry.exported
            yield entry

    draft.declare_sense_vectors(bundled_fingerprint())
    update = None if old_kb is None else Update.of(draft, old_kb, ranker, progress)
    counts.resumed, remaining = resume(draft, numbered(counting_exported(), ranker))
    total = summary.entries
    if counts.resumed:
        progress.note(f"Resuming: an interrupted build ranked {counts.resumed:,} of {total:,} entries.")
    remaining = progress.track(remaining, "Ranking", total - counts.resumed)
    for rows in ranked_in_order(in_tasks(update.changed(remaining) if update else remaining), total, pool):
        draft.add(rows)
        draft.checkpoint()
    counts.unchanged = update.copied if update else 0
    return counts
