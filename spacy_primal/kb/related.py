"""Finding the entities that senses name as their types and broader entities."""

from collections import defaultdict
from collections.abc import Iterable

from spacy_primal.entries import Entity
from spacy_primal.kb.store import KnowledgeBase
from spacy_primal.languages import base_language


class EntitiesById:
    """Those of some ids that a KB holds, read in one query.

    Args:
        kb: The KB to read.
        ids: Any strings. Those that are no entity's id are passed over.
    """

    def __init__(self, kb: KnowledgeBase, ids: Iterable[str]) -> None:
        self._in_languages: dict[str, dict[str, Entity]] = defaultdict(dict)
        if wanted := list(set(ids)):
            for entity in kb.tables.entities_among(wanted):
                self._in_languages[entity.id][entity.lang or ""] = entity

    def get(self, id_: str, lang: str | None) -> Entity | None:
        """The entity in this language, else with no language, else in another. None if the KB lacks it."""
        found = self._in_languages.get(id_)
        return (found.get(base_language(lang)) or found[min(found)]) if found else None

    def name(self, id_: str, lang: str | None) -> str:
        """The name of the entity that `get` gives, or else the id itself."""
        return entity.name if (entity := self.get(id_, lang)) else id_
