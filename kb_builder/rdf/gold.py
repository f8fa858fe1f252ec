"""Finding the entities that a corpus names by IRI among a KB's ids."""

import re
from collections import defaultdict
from collections.abc import Collection
from urllib.parse import unquote

from spacy_primal.kb.store import KnowledgeBase

_NO_ENTITY = "http://aksw.org/notInWiki/"
_DBPEDIA = re.compile(r"^(?:([a-z-]+)\.)?dbpedia\.org/(?:resource|page)/")


def gold_ids(iris: Collection[str], kb: KnowledgeBase) -> dict[str, str | None]:
    """The id for each IRI that the KB knows, and None for each that stands for "no known entity".

    An entity is known by its IRI. One that has none is known by an IRI that is its id, or whose last step is.
    """
    found: dict[str, str | None] = {iri: None for iri in iris if iri.startswith(_NO_ENTITY)}
    by_address, by_name = defaultdict(list), defaultdict(list)
    for iri in set(iris) - set(found):
        by_address[_address(iri)].append(iri)
        by_name[iri].append(iri)
        by_name[unquote(re.split("[/#:]", iri)[-1])].append(iri)
    for entry in kb if by_address else ():
        for sense in entry.senses:
            if sense.iri:
                found |= dict.fromkeys(by_address.get(_address(sense.iri), ()), sense.id)
            else:
                for iri in by_name.get(sense.id, ()):
                    found.setdefault(iri, sense.id)
    return found


def _address(iri: str) -> str:
    """What is the same in the usual spellings of an IRI. A DBpedia resource is its Wikipedia page."""
    address = unquote(iri.removeprefix("https://").removeprefix("http://")).replace(" ", "_")
    address = address.replace("www.wikidata.org/wiki/", "www.wikidata.org/entity/")
    return _DBPEDIA.sub(lambda match: f"{match[1] or 'en'}.wikipedia.org/wiki/", address)
