"""A KB's entries as every export gives them."""

from collections.abc import Iterator

from msgspec.structs import asdict, replace

from spacy_primal.entries import RankedEntry
from spacy_primal.kb.labels import link_counts, stored_labels
from spacy_primal.kb.store import KnowledgeBase
from spacy_primal.languages import base_language
from spacy_primal.text import expression_key

_LEAD_FOR_NO_LINK = 3


class _WithUnlinkedCount(RankedEntry, frozen=True, kw_only=True):
    unlinked_count: int


def unlinked_count(entry: RankedEntry) -> int | None:
    """How many labelled mentions of an entry from `exported_entries` deserved no link, if any did."""
    return entry.unlinked_count if isinstance(entry, _WithUnlinkedCount) else None


def exported_entries(kb: KnowledgeBase) -> Iterator[RankedEntry]:
    """Each entry. Its senses are `marked_only` if labels have shown that its matches are mostly to be left alone.

    That flag is what a build from the export goes by, since a KB keeps labels and not their count.
    """
    linked, unlinked = link_counts(stored_labels(kb))
    for entry in kb:
        if unlinked and (name := (expression_key(entry.expression), base_language(entry.lang))) in unlinked:
            if unlinked[name] - linked[name] >= _LEAD_FOR_NO_LINK:
                entry = replace(entry, senses=tuple([replace(sense, marked_only=True) for sense in entry.senses]))
            entry = _WithUnlinkedCount(**asdict(entry), unlinked_count=unlinked[name])
        yield entry
