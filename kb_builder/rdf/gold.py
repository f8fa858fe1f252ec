"""Finding the entities that a corpus names by IRI among a KB's ids."""

import re
from collections import defaultdict
from collections.abc import Collection
from urllib.parse import unquote

from kb_builder.io.triples import TripleTable
from spacy_primal.kb.store import KnowledgeBase

SAME_AS = "http://www.w3.org/2002/07/owl#sameAs"

_NO_ENTITY = re.compile(r"(?:^|[/#:])notInWiki(?:[/#]|$)|^https?://aksw\.org/unknown_entity/")
_PUBLIC = re.compile(r"https?://(?:[\w-]+\.)*(?:dbpedia|wikipedia|wikidata)\.org/")
_DBPEDIA = re.compile(r"^(?:([a-z-]+)\.)?dbpedia\.org/(?:resource|page)/")


class Gold:
    """The gold ids of a corpus's links.

    Args:
        references: Every IRI that a mention is linked to.
        table: The corpus, with each `owl:sameAs` stated in both directions.
        kb: The KB whose ids are wanted.
    """

    def __init__(self, references: Collection[str], table: TripleTable, kb: KnowledgeBase) -> None:
        self._names: dict[str, list[str]] = {}
        for reference in sorted(references):
            if reference not in self._names:
                names = _same_entity(reference, table)
                self._names |= {name: [name] if _is_placeholder(name) else names for name in names}
        self._ids = gold_ids(self._names, kb)
        # Some corpora give every entity an IRI of their own, and `owl:sameAs` to those that a public KB has. GERBIL
        # takes the rest for emerging entities.
        self._own_namespaces = {
            _namespace(iri)
            for iri in references
            if not _PUBLIC.match(iri) and any(map(_PUBLIC.match, self._names[iri]))
        }
        if self._own_namespaces:
            self._own_namespaces -= {_namespace(sense.iri) for entry in kb for sense in entry.senses if sense.iri}

    def id_of(self, links: list[str]) -> str | None:
        """The id that a mention's links name. It is None for no known entity, and an IRI for one that the KB lacks."""
        names = [name for link in links for name in (link, *self._names[link])]
        names.sort(key=lambda name: not _PUBLIC.match(name))
        for name in names:
            if (id_ := self._ids.get(name)) is not None:
                return id_
        is_public = _PUBLIC.match(names[0]) and names[0] not in self._ids
        is_marked = any(name in self._ids for name in names)
        is_emerging = all(_namespace(name) in self._own_namespaces for name in names)
        return None if not is_public and (is_marked or is_emerging) else names[0]


def _same_entity(iri: str, table: TripleTable) -> list[str]:
    """The IRI, and all that a chain of `owl:sameAs` leads to."""
    names, seen = [iri], {iri}
    for name in names:
        if not _is_placeholder(name):
            new = [other for other, _ in table.describe(name).get(SAME_AS, ()) if other not in seen]
            names += new
            seen.update(new)
    return names


def _is_placeholder(iri: str) -> bool:
    """A bare `notInWiki` stands for every unknown entity, so two that are the same as it are not one."""
    return iri.rstrip("/").endswith("notInWiki")


def _namespace(iri: str) -> str:
    return iri[: max(iri.rfind("/"), iri.rfind("#")) + 1] or iri


def gold_ids(iris: Collection[str], kb: KnowledgeBase) -> dict[str, str | None]:
    """The id for each IRI that the KB knows, and None for each that stands for "no known entity".

    An entity is known by its IRI. One that has none is known by an IRI that is its id, or whose last step is.
    """
    found: dict[str, str | None] = {iri: None for iri in iris if _NO_ENTITY.search(iri)}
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
