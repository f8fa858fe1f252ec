"""Reusing the rankings in the draft of an interrupted build, and in the KB that an update replaces."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from hashlib import sha256
from itertools import chain
from pathlib import Path

from kb_builder.building.lazy_ranker import LazyRanker
from kb_builder.building.tasks import NumberedEntry
from kb_builder.grouping.packing import Packed
from spacy_primal._compute.progress import Progress
from spacy_primal.errors import PrimalError
from spacy_primal.kb.copying import OldKb, attached
from spacy_primal.kb.format import FORMAT_VERSION
from spacy_primal.kb.store import KnowledgeBase
from spacy_primal.kb.writer import Draft

_DIGEST_BYTES = 16
_LONGEST_RUN = 5000
"""Entries that are copied at once. It bounds the time for which progress stands still and Ctrl-C waits."""


def numbered(entries: Iterable[Packed], ranker: LazyRanker) -> Iterator[NumberedEntry]:
    """Give each entry its number, and a digest of all that decides its ranking."""
    signed = sha256(ranker.signature)
    for number, entry in enumerate(entries, 1):
        digest = signed.copy()
        digest.update(entry.content)
        digest.update(b"ordered" if entry.ordered else b"")
        yield NumberedEntry(number, digest.digest()[:_DIGEST_BYTES], entry)


def resume(draft: Draft, entries: Iterator[NumberedEntry]) -> tuple[int, Iterator[NumberedEntry]]:
    """Keep the draft's entries as far as they agree with `entries`. Returns their number, and the other entries."""
    kept, differing = 0, []
    with draft.stored_entries() as saved:
        for entry in entries:
            if next(saved, None) != (entry.number, entry.digest, entry.packed.label_source):
                differing.append(entry)
                break
            kept += 1
    draft.drop_after(kept)
    return kept, chain(differing, entries)


@dataclass
class _Run:
    """Neighbouring entries of the old KB that stay neighbours in the new one, and so are copied together.

    Attributes:
        first: The first entry's number in the old KB.
        shift: What is added to the old numbers to give the new ones.
        entries: The number of entries.
        senses: The number of their senses.
        renamed: The label files that have another name now, each with its entry's new number.
    """

    first: int = 0
    shift: int = 0
    entries: int = 0
    senses: int = 0
    renamed: list[tuple[str | None, int]] = field(default_factory=list)


class Update:
    """Copies into a draft the entries of the old KB that have not changed."""

    def __init__(self, draft: Draft, old: Path) -> None:
        self._draft = draft
        self._old = old
        self.copied = 0

    @classmethod
    def of(cls, draft: Draft, old: Path, ranker: LazyRanker, progress: Progress) -> "Update | None":
        """The update from the KB at `old`, or None, with a note of the reason, if nothing in it can be reused."""
        try:
            with KnowledgeBase.open(old) as kb:
                if kb.format_version != FORMAT_VERSION:
                    reason = f"An earlier release ranked {old}."
                elif not kb.info.model or (kb.info.model, kb.info.scorer) == (ranker.fingerprint, ranker.scorer_name):
                    return cls(draft, old)
                else:
                    reason = f"Another model or scorer ranked {old}."
        except PrimalError as error:
            reason = str(error).splitlines()[0]
        progress.note(f"{reason} Every entry is ranked.")
        return None

    def changed(self, entries: Iterable[NumberedEntry]) -> Iterator[NumberedEntry]:
        """Stream the entries that must be ranked, and copy the others on the way."""
        with attached(self._draft, self._old) as old:
            stored_entries = old.entries()  # both sides are sorted by key, so one pass over each joins them
            key, stored = next(stored_entries, ("", None))
            run = _Run()
            for numbered_entry in entries:
                number, digest, entry = numbered_entry
                while stored is not None and key < entry.key:
                    key, stored = next(stored_entries, ("", None))
                if stored is None or stored.digest != digest:
                    yield numbered_entry
                    continue
                shift = number - stored.number
                if (stored.number, shift) != (run.first + run.entries, run.shift) or run.entries == _LONGEST_RUN:
                    self._copy(old, run)
                    run = _Run(stored.number, shift)
                run.entries += 1
                run.senses += entry.senses
                if stored.label_source != entry.label_source:
                    run.renamed.append((entry.label_source, number))
            self._copy(old, run)

    def _copy(self, old: OldKb, run: _Run) -> None:
        old.copy(range(run.first, run.first + run.entries), run.shift, run.senses, run.renamed)
        self.copied += run.entries
