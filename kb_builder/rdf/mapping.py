"""Which triples a KB is. Every syntax, and `to_graph`, comes from this one mapping."""

from collections.abc import Iterable, Iterator
from itertools import islice

from kb_builder.exports.restore import EXPORT_VERSION
from kb_builder.io.scratch import scratch_database
from kb_builder.rdf.entities import ALIASES, DISAGREES, IDENTIFIER, TEXTS, DescribedEntities
from kb_builder.rdf.iris import Iris, segment
from kb_builder.rdf.notation import NAMESPACES, Notation, language_suffix
from kb_builder.rdf.syntaxes import GraphText
from spacy_primal.entries import RankedEntry, RankedSense
from spacy_primal.kb.format import KbInfo

_PREFIXES = ("dct", "ontolex", "primal", "rdfs", "skos", "void", "xsd")
_ENTRIES_PER_CHUNK = 100


def kb_graph(info: KbInfo, entries: Iterable[RankedEntry], iris: Iris) -> GraphText:
    """The dataset's provenance, then each entry with its senses and the entities that are new."""

    def chunks(notation: Notation) -> Iterator[str]:
        yield "".join(_dataset(notation, iris, info))
        remaining = iter(entries)
        with scratch_database() as db:
            described = DescribedEntities(db)
            while chunk := list(islice(remaining, _ENTRIES_PER_CHUNK)):
                entities = described.meet([(iris.entity(s.id, s.iri), e.lang, s) for e in chunk for s in e.senses])
                yield "".join([_entry(notation, iris, entry, entities) for entry in chunk])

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


def _entry(n: Notation, iris: Iris, entry: RankedEntry, entities: Iterator[tuple[str, int]]) -> str:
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
    written = [f"{t['a']} {t['ontolex:Form']}", f"{t['ontolex:writtenRep']} {n.text(entry.expression)}{lang}"]
    resources = [n.resource(subject, about), n.resource(form, written)]

    for sense, (entity, news) in zip(entry.senses, entities, strict=False):
        about = [
            f"{t['a']} {t['ontolex:LexicalSense']}",
            f"{t['ontolex:reference']} <{entity}>",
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
        description = _description(n, sense, lang, news) if news else []
        if news == DISAGREES:
            resources.append(n.resource(senses[sense.id], about + description))
        else:
            resources.append(n.resource(senses[sense.id], about))
            if description:
                resources.append(n.resource(entity, description))
    return "".join(resources)


def _description(n: Notation, sense: RankedSense, lang: str, news: int) -> list[str]:
    t = n.terms
    about = [f"{t['dct:identifier']} {n.text(sense.id)}"] if news & IDENTIFIER else []
    if news & TEXTS and sense.description:
        about.append(f"{t['skos:definition']} {n.text(sense.description)}{lang}")
    if news & TEXTS and sense.title:
        about.append(f"{t['rdfs:label']} {n.text(sense.title)}{lang}")
    if news & ALIASES and sense.aliases and not sense.by_alias:
        about += [f"{t['skos:altLabel']} {n.text(alias)}{lang}" for alias in dict.fromkeys(sense.aliases) if alias]
    return about
