"""Restricting links to some types, or to what lies under a broader entity."""

from collections.abc import Iterable, Sequence

from msgspec.structs import replace

from spacy_primal.entries import Sense
from spacy_primal.errors import PrimalError
from spacy_primal.kb.hierarchy import Hierarchy, common_types, is_broader, is_type
from spacy_primal.kb.store import KnowledgeBase
from spacy_primal.linking.mentions.marked import LinkTask
from spacy_primal.linking.mentions.passage import Passage

Names = str | Sequence[str] | None
"""One type or id, several, or none."""


class Restriction:
    """Tells which senses may be linked: those that have one of the types, and lie under one of the ids.

    Raises:
        PrimalError: The KB does not know a type or an id.
    """

    def __init__(self, kb: KnowledgeBase, types: Names, under: Names) -> None:
        self._types, self._under = frozenset(_listed(types)), frozenset(_listed(under))
        self._folded_types = frozenset(map(str.lower, self._types))
        self._hierarchy = Hierarchy(kb)
        for type_ in sorted(self._types):
            if not (is_type(kb, type_) or (is_broader(kb, type_) and common_types(kb))):
                raise PrimalError(f'No entity of {kb.path.name} has the type "{type_}".\n{_repair(kb, type_, "types")}')
        for id_ in sorted(self._under):
            if not (kb.entity(id_) or is_broader(kb, id_) or is_type(kb, id_)):
                raise PrimalError(f'{kb.path.name} has no entity with the id "{id_}".\n{_repair(kb, id_, "under")}')

    def allows(self, sense: Sense) -> bool:
        """Whether the sense may be linked. A subtype counts as its type, and an instance lies under its type."""
        if self._types and self._folded_types.isdisjoint(map(str.lower, self._above(sense.types))):
            return False
        return (
            not self._under or sense.id in self._under or bool(self._under & self._above(sense.broader + sense.types))
        )

    def _above(self, ids: Iterable[str]) -> set[str]:
        return set().union(*map(self._hierarchy.above, ids))

    def narrow_bare_name(self, passage: Passage) -> None:
        """Where a text is only a name, nothing speaks for the senses that are not allowed: exclude them."""
        for mention in passage.bare_names():
            candidates = mention.candidates
            excluded = [at for at, sense in enumerate(candidates.entry.senses) if not self.allows(sense)]
            mention.candidates = replace(candidates, excluded=(*candidates.excluded, *excluded))

    def apply(self, task: LinkTask) -> None:
        """Take away the links that are not allowed, and drop the found mentions that could have had no other."""
        for mention in (*(task.found or ()), *(mark.mention for mark in task.marks)):
            if mention and mention.sense and not self.allows(mention.sense):
                mention.sense, mention.confidence = None, 0.0
        if task.found:
            task.found = [each for each in task.found if any(map(self.allows, each.candidates.entry.senses))]


def _listed(names: Names) -> Sequence[str]:
    return [names] if isinstance(names, str) else names or ()


def _repair(kb: KnowledgeBase, given: str, argument: str) -> str:
    if entry := kb.lookup(given):
        ids = ", ".join(f'"{sense.id}"' for sense in entry.senses[:5])
        if argument == "under" or any(is_type(kb, sense.id) for sense in entry.senses[:5]):
            return f'Give `{argument}=` an id, not a name: "{entry.expression}" stands for {ids}.'
    if argument == "under":
        return "Give `under=` an id as `primal lookup` shows it."
    if types := common_types(kb):
        return "Give `types=` a type as the KB spells it, such as " + ", ".join(f'"{each}"' for each in types) + "."
    return "The KB has no types. Build it from a source that gives them, or leave out `types=`."
