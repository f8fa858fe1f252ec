"""Which triples a KB is. Every syntax, and `to_graph`, comes from this one mapping."""

from collections.abc import Iterable, Iterator
from itertools import islice

from kb_builder.exports.entries import unlinked_count
from kb_builder.exports.restore import EXPORT_VERSION
from kb_builder.io.scratch import scratch_database
from kb_builder.rdf.entities import DescribedEntities, Unstated
from kb_builder.rdf.iris import Iris, segment
from kb_builder.rdf.notation import NAMESPACES, Notation, language_suffix
from kb_builder.rdf.relations import RelationIris
from kb_builder.rdf.syntaxes import GraphText
from spacy_primal.entries import RankedEntry, RankedSense
from spacy_primal.kb.format import KbInfo
from spacy_primal.kb.store import KnowledgeBase

_PREFIXES = ("dct", "ontolex", "primal", "rdfs", "skos", "void", "xsd")
_ENTRIES_PER_CHUNK = 100


def kb_graph(kb: KnowledgeBase, entries: Iterable[RankedEntry], iris: Iris) -> GraphText:
    """A KB as a graph: the dataset's provenance, then each entry with its senses and the entities that are new.

    Args:
        kb: Gives the provenance, and the IRIs of types and broader entities.
        entries: The KB's entries, which the caller may count as they pass.
        iris: Mints the IRIs that the sources did not give.
    """

    def chunks(notation: Notation) -> Iterator[str]:
        yield "".join(_dataset(notation, iris, kb.info))
        remaining = iter(entries)
        with scratch_database() as db:
            described = DescribedEntities(db)
            while chunk := list(islice(remaining, _ENTRIES_PER_CHUNK)):
                senses = [(iris.entity(s.id, s.iri), entry.lang, s) for entry in chunk for s in entry.senses]
                unstated = described.meet(senses)
                related = [sense for (_, _, sense), parts in zip(senses, unstated, strict=True) if parts.relations]
                relations, in_order = RelationIris(kb, iris, related), iter(unstated)
                yield "".join([_entry(notation, iris, entry, in_order, relations) for entry in chunk])

    return GraphText(iris.dataset, _PREFIXES, chunks)


def _dataset(n: Notation, iris: Iris, info: KbInfo) -> Iterator[str]:
    t = n.terms
    sources = {iris.source(name): name for name in info.sources}
    yield n.resource(
        iris.dataset,
        [
            f"{t['a']} {t['void:Dataset']}",
            f"{t['primal:formatVersion']} {n.integer(EXPORT_VERSION)}",
            *([f"{t['primal:model']} {n.text(info.model)}"] if info.model else []),
            *([f"{t['primal:scorer']} {n.text(info.scorer)}"] if info.scorer else []),
            *(f"{t['void:vocabulary']} <{NAMESPACES[name].rstrip('#')}>" for name in ("ontolex", "primal")),
            *(f"{t['dct:source']} <{source}>" for source in sources),
        ],
    )
    for source, name in sources.items():
        yield n.resource(source, [f"{t['dct:title']} {n.text(name)}"])


def _entry(n: Notation, iris: Iris, entry: RankedEntry, unstated: Iterator[Unstated], relations: RelationIris) -> str:
    """An entry, its form and its senses. It takes one item of `unstated` for each sense."""
    t = n.terms
    lang = language_suffix(entry.lang)
    subject, form, stem = iris.lexical(entry.expression, entry.lang)
    senses = {sense.id: stem + segment(sense.id) for sense in entry.senses}

    about = [
        f"{t['a']} {t['ontolex:LexicalEntry']}",
        f"{t['ontolex:canonicalForm']} <{form}>",
        *[f"{t['ontolex:sense']} <{sense}>" for sense in senses.values()],
        f"{t['primal:hasPrimal']} {n.decimal(entry.has_primal)}",
        f"{t['primal:basis']} {t['primal:' + entry.basis.capitalize()]}",
    ]
    if primal := entry.primal:
        about.append(f"{t['primal:primalSense']} <{senses[primal.id]}>")
    if entry.label_source:
        about.append(f"{t['primal:labelSource']} {n.text(entry.label_source)}")
    if count := unlinked_count(entry):
        about.append(f"{t['primal:unlinkedCount']} {n.integer(count)}")
    written = [f"{t['a']} {t['ontolex:Form']}", f"{t['ontolex:writtenRep']} {n.text(entry.expression)}{lang}"]
    resources = [n.resource(subject, about), n.resource(form, written)]

    for sense, parts in zip(entry.senses, unstated, strict=False):
        about = [
            f"{t['a']} {t['ontolex:LexicalSense']}",
            f"{t['ontolex:reference']} <{parts.iri}>",
            f"{t['primal:rank']} {n.integer(sense.rank)}",
            f"{t['primal:score']} {n.decimal(sense.score)}",
            f"{t['primal:prior']} {n.decimal(sense.prior)}",
        ]
        if sense.derived_from is not None:
            about.append(f"{t['primal:derivedFrom']} <{senses[sense.derived_from]}>")
        if sense.count is not None:
            about.append(f"{t['primal:count']} {n.integer(sense.count)}")
        if sense.spelling:
            about.append(f"{t['primal:spelling']} {n.text(sense.spelling)}{lang}")
        if sense.by_alias:
            about.append(f"{t['primal:byAlias']} {n.true()}")
        if sense.case_sensitive:
            about.append(f"{t['primal:caseSensitive']} {n.true()}")
        if sense.marked_only:
            about.append(f"{t['primal:markedOnly']} {n.true()}")
        description = _description(n, sense, lang, parts) if parts.texts or parts.aliases else []
        if parts.relations:
            description += _relations(n, sense, entry.lang, parts.iri, relations)
        if parts.on_sense:
            resources.append(n.resource(senses[sense.id], about + description))
        else:
            resources.append(n.resource(senses[sense.id], about))
            if description:
                resources.append(n.resource(parts.iri, description))
    return "".join(resources)


def _description(n: Notation, sense: RankedSense, lang: str, parts: Unstated) -> list[str]:
    """The statements of an entity's id and texts that are still to be made. `lang` is the suffix of its literals."""
    t = n.terms
    about = [f"{t['dct:identifier']} {n.text(sense.id)}"] if parts.identifier else []
    if parts.texts:
        if sense.name:
            about.append(f"{t['rdfs:label']} {n.text(sense.name)}{lang}")
        if sense.description:
            about.append(f"{t['skos:definition']} {n.text(sense.description)}{lang}")
        if sense.title:
            about.append(f"{t['primal:title']} {n.text(sense.title)}{lang}")
        if sense.types:
            about += _literals(n, "primal:givenType", sense.types, lang)
        if sense.broader:
            about += _literals(n, "primal:givenBroader", sense.broader, lang)
    if parts.aliases and sense.aliases:
        about += _literals(n, "skos:altLabel", sense.aliases, lang)
    return about


def _literals(n: Notation, predicate: str, texts: Iterable[str], lang: str) -> list[str]:
    return [f"{n.terms[predicate]} {n.text(text)}{lang}" for text in dict.fromkeys(texts) if text]


def _relations(n: Notation, sense: RankedSense, lang: str | None, entity: str, relations: RelationIris) -> list[str]:
    """The links from an entity to its types and broader entities.

    A KB does not know whether a source meant classes or topics, and `rdf:type` or `rdfs:subClassOf` would make
    classes of both. So the links have the weaker terms, which hold for either.
    """
    t = n.terms
    about = []
    for given in filter(None, sense.types):
        iri = relations.type(given, sense, lang)
        about.append(f"{t['dct:type']} <{iri}>" if iri else f"{t['dct:type']} {n.text(given)}")
    for id_ in filter(None, sense.broader):
        if (iri := relations.broader(id_, sense, lang)) != entity:  # two ids may share an IRI
            about.append(f"{t['skos:broader']} <{iri}>")
    return list(dict.fromkeys(about))
