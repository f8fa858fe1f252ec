"""A KB's entries as every export gives them."""

from collections import Counter
from collections.abc import Iterator

from msgspec.structs import replace

from spacy_primal.entries import RankedEntry
from spacy_primal.kb.labels import learned_in
from spacy_primal.kb.store import KnowledgeBase
from spacy_primal.languages import base_language
from spacy_primal.text import expression_key

_LEAD_FOR_NO_LINK = 3


def exported_entries(kb: KnowledgeBase) -> Iterator[RankedEntry]:
    """Each entry. Its senses are `marked_only` if labels have shown that its matches are mostly to be left alone.

    The counts of senses and the new names are in the entries already, but an export has no count of "no link".
    """
    leads = Counter[tuple[str, str]]()
    for label in learned.labels if (learned := learned_in(kb)) else ():
        leads[label.key, label.language] += 1 if label.id is None else -1
    for entry in kb:
        if leads and leads[expression_key(entry.expression), base_language(entry.lang)] >= _LEAD_FOR_NO_LINK:
            yield replace(entry, senses=tuple([replace(sense, marked_only=True) for sense in entry.senses]))
        else:
            yield entry
