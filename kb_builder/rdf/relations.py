"""The IRIs of an entity's types and broader entities, which a KB holds as ids, IRIs or words."""

import re
from collections.abc import Iterable

from kb_builder.rdf.iris import Iris, usable_iri
from spacy_primal.entries import Sense
from spacy_primal.kb.related import EntitiesById
from spacy_primal.kb.store import KnowledgeBase

# `GO:0008150` and `schema:Person` have the syntax of an IRI too, but are abbreviations of one.
_FULL_IRI = re.compile(r"(?i)[a-z][a-z0-9+.-]*://|urn:")
_WIKIDATA_IRI = re.compile(r"(https?://www\.wikidata\.org/(?:entity|wiki)/)[QPL]\d+")
_WIKIDATA_ID = re.compile(r"[QPL]\d+")
_NUMBER = re.compile(r"\d+")


class RelationIris:
    """Resolves the types and broader entities of some senses.

    Args:
        kb: The KB that the senses belong to.
        iris: Mints the IRIs that no source gave.
        senses: All the senses that will be asked about.
    """

    def __init__(self, kb: KnowledgeBase, iris: Iris, senses: Iterable[Sense]) -> None:
        self._iris = iris
        self._entities = EntitiesById(kb, [id_ for sense in senses for id_ in sense.types + sense.broader])

    def type(self, given: str, sense: Sense, lang: str | None) -> str | None:
        """The IRI of one of the sense's types, or None if it is only a word."""
        return self._known(given, sense, lang)

    def broader(self, id_: str, sense: Sense, lang: str | None) -> str:
        """The IRI of one of the sense's broader entities. If nothing shows it, it is minted under the base."""
        return self._known(id_, sense, lang) or self._iris.entity(id_, _in_same_namespace(id_, sense))

    def _known(self, given: str, sense: Sense, lang: str | None) -> str | None:
        if entity := self._entities.get(given, lang):
            return self._iris.entity(entity.id, entity.iri)
        if _FULL_IRI.match(given):
            return usable_iri(given)
        if _WIKIDATA_ID.fullmatch(given) and (wikidata := _WIKIDATA_IRI.fullmatch(sense.iri or "")):
            return usable_iri(wikidata[1] + given)
        return None


def _in_same_namespace(id_: str, sense: Sense) -> str | None:
    """The id's IRI, if the sense's IRI is a namespace and its own id, and the two ids differ only in their numbers."""
    if not sense.iri or not sense.iri.endswith((f"/{sense.id}", f"#{sense.id}")):
        return None
    return sense.iri.removesuffix(sense.id) + id_ if _NUMBER.sub("0", id_) == _NUMBER.sub("0", sense.id) else None
