"""Getting every grouped entry into a draft: from an interrupted build, from the old KB, or by ranking it."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

from kb_builder.building.choice import Choice
from kb_builder.building.pools import Pool, ranked_in_order
from kb_builder.building.reuse import Update, numbered, resume
from kb_builder.building.tasks import in_tasks
from kb_builder.grouping.packing import Packed
from kb_builder.io.summary import SourceSummary
from spacy_primal._compute.progress import Progress
from spacy_primal.kb.writer import Draft


@dataclass
class Filled:
    """Counts of entries."""

    resumed: int = 0
    unchanged: int = 0
    exported: int = 0
    """Those that came with a ranking."""


def fill(
    draft: Draft,
    entries: Iterable[Packed],
    summary: SourceSummary,
    choice: Choice,
    pool: Pool,
    old: Path | None,
    progress: Progress,
) -> Filled:
    """Write the entries, whose number `summary` has once the first is taken. `old` is a KB to update."""
    filled = Filled()

    def counted() -> Iterator[Packed]:
        for entry in entries:
            filled.exported += entry.exported
            yield entry

    update = None if old is None else Update.of(draft, old, choice, progress)
    filled.resumed, items = resume(draft, numbered(counted(), choice))
    total = summary.entries
    if filled.resumed:
        progress.note(f"Resuming: an interrupted build ranked {filled.resumed:,} of {total:,} entries.")
    items = progress.track(items, "Ranking", total - filled.resumed)
    for rows in ranked_in_order(in_tasks(update.changed(items) if update else items), total, pool, choice):
        draft.add(rows)
        draft.checkpoint()
    filled.unchanged = update.copied if update else 0
    return filled
