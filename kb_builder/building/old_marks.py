"""What becomes of the marks in the KB that a build replaces."""

from pathlib import Path

from kb_builder.review.marks import Marks
from spacy_primal._compute.progress import Progress
from spacy_primal._wording.quantities import counted
from spacy_primal.errors import PrimalError
from spacy_primal.kb.store import KnowledgeBase


def take_over_marks(old: Path, marks: Marks, *, keep: bool, progress: Progress) -> int:
    """Count the marks of the KB at `old`, if there is one that can be read. With `keep`, add them to `marks`."""
    try:
        kb = KnowledgeBase.open(old)
    except PrimalError:  # an update says why it cannot use the KB when it looks for entries to copy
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
