"""Not ranking again what an interrupted build, or the KB that is being replaced, has ranked in the same way."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from hashlib import sha256
from itertools import chain
from pathlib import Path

from kb_builder.building.choice import Choice
from kb_builder.building.tasks import Item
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


def numbered(entries: Iterable[Packed], choice: Choice) -> Iterator[Item]:
    """Give each entry its number, and a digest of all that decides its ranking."""
    signed = sha256(choice.signature)
    for number, entry in enumerate(entries, 1):
        digest = signed.copy()
        digest.update(entry.content)
        digest.update(b"ordered" if entry.ordered else b"")
        yield Item(number, digest.digest()[:_DIGEST_BYTES], entry)


def resume(draft: Draft, items: Iterator[Item]) -> tuple[int, Iterator[Item]]:
    """Keep the draft's entries as far as they agree with the items. Returns their number, and the other items."""
    kept, differing = 0, []
    with draft.stored_entries() as saved:
        for item in items:
            if next(saved, None) != (item.number, item.digest, item.entry.label_source):
                differing.append(item)
                break
            kept += 1
    draft.drop_after(kept)
    return kept, chain(differing, items)


@dataclass
class _Run:
    """Neighbouring entries of the old KB that stay neighbours in the new one."""

    first: int = 0
    shift: int = 0
    entries: int = 0
    senses: int = 0
    renamed: list[tuple[str | None, int]] = field(default_factory=list)
    """The label files that have another name now, each with its entry's new number."""


class Update:
    """Copies into a draft the entries of the old KB that have not changed."""

    def __init__(self, draft: Draft, old: Path) -> None:
        self._draft = draft
        self._old = old
        self.copied = 0

    @classmethod
    def of(cls, draft: Draft, old: Path, choice: Choice, progress: Progress) -> "Update | None":
        """None, with a note of the reason, where nothing can be reused."""
        try:
            with KnowledgeBase.open(old) as kb:
                if kb.format_version != FORMAT_VERSION:
                    reason = f"An earlier release ranked {old}."
                elif not kb.info.model or (kb.info.model, kb.info.scorer) == (choice.model, choice.scorer):
                    return cls(draft, old)
                else:
                    reason = f"Another model or scorer ranked {old}."
        except PrimalError as error:
            reason = str(error).splitlines()[0] + (" Any marks that it held are not kept." if old.exists() else "")
        progress.note(f"{reason} Every entry is ranked.")
        return None

    def changed(self, items: Iterable[Item]) -> Iterator[Item]:
        """Stream the items that must be ranked, and copy the others on the way."""
        with attached(self._draft, self._old) as old:
            stored_entries = old.entries()  # both sides are sorted by key, so one pass over each joins them
            key, stored = next(stored_entries, ("", None))
            run = _Run()
            for item in items:
                number, digest, entry = item
                while stored is not None and key < entry.key:
                    key, stored = next(stored_entries, ("", None))
                if stored is None or stored.digest != digest:
                    yield item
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
