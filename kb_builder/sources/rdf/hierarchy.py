"""The types and broader entities of RDF resources."""

import re
from functools import lru_cache

from kb_builder.io.triples import Facts
from kb_builder.sources.rdf.texts import MODELLING, RDFS, SKOS, TYPE, WORDNET

_WIKIDATA = "http://www.wikidata.org/prop/direct/"
_TYPES = frozenset([TYPE, _WIKIDATA + "P31", *(space + "instance_hypernym" for space in WORDNET)])
_BROADER = frozenset(
    [SKOS + "broader", RDFS + "subClassOf", _WIKIDATA + "P279", *(space + "hypernym" for space in WORDNET)]
)
INVERSES = {
    SKOS + "narrower": SKOS + "broader",
    **{space + kind + "hyponym": space + kind + "hypernym" for space in WORDNET for kind in ("", "instance_")},
}
"""For each link that leads down a hierarchy, the one that leads up."""
PREDICATES = (_TYPES | _BROADER) - {TYPE}

_IRI = re.compile(r"[A-Za-z][\w+.-]*:\S+")
_GENERIC_CLASS = re.compile(r".*[#/:](?:Concept|Class|Thing|Resource|Synset)")
"""Many vocabularies have a class of their own that all their entities belong to."""


def types_and_broader(node: str, facts: Facts) -> tuple[tuple[str, ...], tuple[str, ...]]:
    """The IRIs of what the resource `node` is an instance of, and of what it is a kind or a narrower topic of."""
    types: dict[str, None] = {}
    broader: dict[str, None] = {}
    for predicate in facts:
        if predicate in _TYPES:
            for value, _ in facts[predicate]:
                if _is_specific_class(value):
                    types[value] = None
        elif predicate in _BROADER:
            for value, _ in facts[predicate]:
                if value != node and _is_named_entity(value):
                    broader[value] = None
    return tuple(types), tuple(broader)


@lru_cache(maxsize=2**12)
def _is_named_entity(value: str) -> bool:
    """Whether an object is neither a blank node, such as an OWL restriction, nor text, nor a term like `owl:Thing`."""
    return _IRI.fullmatch(value) is not None and not value.startswith(MODELLING)


@lru_cache(maxsize=1024)
def _is_specific_class(value: str) -> bool:
    return _is_named_entity(value) and not _GENERIC_CLASS.fullmatch(value)
