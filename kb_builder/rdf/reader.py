"""Reading our own RDF export back: the inverse of `mapping`, for statements in any order."""

from collections.abc import Iterator
from functools import cache, partial

from kb_builder.exports.restore import basis_named, check_export_version, restore
from kb_builder.io.reading import Fault, Reading
from kb_builder.io.streams import Source
from kb_builder.io.triples import Facts, TripleTable, triple_table
from kb_builder.rdf.facts import first, number, required, values
from kb_builder.rdf.iris import base_of, dataset_iri, minted_entity
from kb_builder.rdf.notation import expand
from spacy_primal.entries import Entry, RankedEntry, RankedSense

_TRUE = ("true", "1")


def read(sources: list[Source], reading: Reading) -> Iterator[Entry]:
    """Stream the entries of exports, with their rankings."""
    for source in sources:
        with triple_table([source], reading) as table:
            yield from _entries(table, source.name, reading)


def _entries(table: TripleTable, name: str, reading: Reading) -> Iterator[Entry]:
    labels_are_titles = cache(partial(_labels_are_titles, table))
    for subject, facts in table.resources():
        try:
            if values(facts, "primal:formatVersion"):
                check_export_version(name, number(facts, "primal:formatVersion", int))
            if not values(facts, "ontolex:canonicalForm") and not values(facts, "ontolex:sense"):
                continue
            ranked = _ranked(table, subject, facts, labels_are_titles(base_of(subject)))
            if not reading.wants(ranked.lang):
                reading.left_out["entries in other languages"] += 1
                continue
            entry = restore(ranked, reading)
        except Fault as fault:
            reading.reject(fault.at(f"{name}, <{subject}>"), subject)
        else:
            yield entry


def _labels_are_titles(table: TripleTable, base: str) -> bool:
    """Whether the export under this base has version 1, in which `rdfs:label` is the title and there is no name."""
    if version := first(table.describe(dataset_iri(base)), "primal:formatVersion"):
        return version == "1"
    return not table.mentions(expand("primal:title"))  # a part of an export, without its dataset


def _ranked(table: TripleTable, subject: str, facts: Facts, labels_are_titles: bool) -> RankedEntry:
    form = table.describe(required(facts, "ontolex:canonicalForm")[0])
    expression, lang = required(form, "ontolex:writtenRep")
    # A sense that has been deleted may still be listed.
    senses = {iri: about for iri, _ in values(facts, "ontolex:sense") if (about := table.describe(iri))}
    entities = {iri: table.describe(required(about, "ontolex:reference")[0]) for iri, about in senses.items()}
    ids = {iri: first(senses[iri], "dct:identifier") or required(entities[iri], "dct:identifier")[0] for iri in senses}

    primal = first(facts, "primal:primalSense")
    if primal in senses and number(senses[primal], "primal:rank", int) != 1:
        raise Fault("its primal:primalSense does not have rank 1.", "Correct rankings with `primal review`.")
    base = base_of(subject)
    return RankedEntry(
        expression=expression,
        lang=lang,
        senses=tuple([_sense(iri, senses[iri], entities[iri], ids, lang, base, labels_are_titles) for iri in senses]),
        has_primal=number(facts, "primal:hasPrimal", float),
        basis=basis_named((first(facts, "primal:basis") or "").removeprefix(expand("primal:"))),
        label_source=first(facts, "primal:labelSource"),
    )


def _sense(
    iri: str, facts: Facts, entity: Facts, ids: dict[str, str], lang: str | None, base: str, labels_are_titles: bool
) -> RankedSense:
    """The sense with this IRI. `ids` has the id of each sense of its entry, by IRI."""
    described = facts if values(facts, "dct:identifier") or values(facts, "skos:definition") else entity

    def texts(name: str) -> list[str]:
        return [text for text, language in values(described, name) if language == lang]

    reference = required(facts, "ontolex:reference")[0]
    by_alias = first(facts, "primal:byAlias") in _TRUE
    label = next(iter(texts("rdfs:label")), None)
    parent = first(facts, "primal:derivedFrom")
    return RankedSense(
        id=ids[iri],
        description=next(iter(texts("skos:definition")), ""),
        name=None if labels_are_titles else label,
        title=label if labels_are_titles else next(iter(texts("primal:title")), None),
        aliases=() if by_alias and described is entity else tuple(texts("skos:altLabel")),
        types=tuple(texts("primal:givenType")),
        broader=tuple(texts("primal:givenBroader")),
        iri=None if reference == minted_entity(base, ids[iri]) else reference,
        count=number(facts, "primal:count", int) if values(facts, "primal:count") else None,
        spelling=first(facts, "primal:spelling"),
        by_alias=by_alias,
        case_sensitive=first(facts, "primal:caseSensitive") in _TRUE,
        marked_only=first(facts, "primal:markedOnly") in _TRUE,
        rank=number(facts, "primal:rank", int),
        score=number(facts, "primal:score", float),
        prior=number(facts, "primal:prior", float),
        derived_from=parent and ids.get(parent, parent),
    )
