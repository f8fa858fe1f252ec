"""People's corrections in a build: taking them over from the old KB, and applying them to the entries."""

import shutil
from collections.abc import Iterable, Iterator
from pathlib import Path

from kb_builder.grouping.packing import Packed, pack, unpack
from kb_builder.review.marks import Marks
from spacy_primal._compute.progress import Progress
from spacy_primal._wording.quantities import counted
from spacy_primal.errors import NewerFormat, PrimalError
from spacy_primal.kb.store import KnowledgeBase


def take_over_marks(old: Path, marks: Marks, *, keep: bool, progress: Progress) -> int:
    """Count the marks of the KB at `old`, if there is one that can be read. With `keep`, add them to `marks`."""
    try:
        kb = KnowledgeBase.open(old)
    except NewerFormat:
        if keep:
            raise
        return 0
    except PrimalError:  # an update says why it cannot use the KB when it looks for entries to copy
        if keep and old.is_file() and old.stat().st_size:
            aside = shutil.copy(old, f"{old}.damaged")
            progress.note(f"The marks in {old} cannot be read. A copy of it stays at {aside}.")
        return 0
    try:
        with kb:
            stored = kb.tables.marks()
    except PrimalError as error:
        if not keep:
            return 0
        raise PrimalError(
            f"{str(error).splitlines()[0]} Its marks cannot be kept.\n"
            "Copy it again, or build it without `update=True` and with `labels=` for each sheet."
        ) from error
    if keep:
        marks.keep(stored, kb)
    elif stored:
        progress.note(f"Starting afresh: {old} has {counted(len(stored), 'mark')}, which this build does not keep.")
    return len(stored)


def with_marks(entries: Iterable[Packed], marks: Marks, marked_entries: list[int]) -> Iterator[Packed]:
    """Stream the entries with their marks, and add the numbers of those that a mark decides to `marked_entries`."""
    for number, entry in enumerate(entries, 1):
        if entry.key not in marks:
            yield entry
            continue
        (marked,) = marks.apply([unpack(entry)])
        if entry.key in marks.corrected:
            marked_entries.append(number)
        yield pack(entry.key, marked)
