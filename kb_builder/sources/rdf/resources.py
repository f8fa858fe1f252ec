"""RDF: SKOS concepts, OWL classes, OntoLex entries and DBpedia's resources, joined across files."""

from collections.abc import Iterator
from functools import cached_property, lru_cache
from typing import NamedTuple

from kb_builder.io.reading import Reading
from kb_builder.io.streams import Source
from kb_builder.io.triples import Facts, TripleTable, triple_table
from kb_builder.sources.rdf import dbpedia, hierarchy, ontolex
from kb_builder.sources.rdf import texts as rdf_texts
from kb_builder.sources.rdf.texts import (
    ALIASES,
    DEFINITIONS,
    LABELS,
    MODELLING,
    ONTOLEX,
    OWL,
    PREFERRED,
    RDFS,
    SKOS,
    TYPE,
    Texts,
    aliases_of,
    first_in,
    is_deprecated,
    one_sense_entry,
)
from kb_builder.sources.rdf.usage import UsageCounter, counted_usage
from kb_builder.sources.wiki.join import joined_pages
from spacy_primal.entries import Entry
from spacy_primal.languages import base_language

_KEPT = {*rdf_texts.PREDICATES, *ontolex.PREDICATES, *dbpedia.PREDICATES, *hierarchy.PREDICATES}
_CONCEPT = SKOS + "Concept"
_LEXICAL = {ONTOLEX + name for name in ("LexicalConcept", "LexicalEntry", "Word", "MultiwordExpression")}
_ENTITY_CLASSES = {
    *_LEXICAL,
    _CONCEPT,
    OWL + "Class",
    RDFS + "Class",
    OWL + "NamedIndividual",
    OWL + "Thing",
    RDFS + "Resource",
}
"""The other classes of the `MODELLING` vocabularies are those of properties, axioms, schemes, forms and the like."""
_METADATA = (
    "http://purl.org/dc/",
    "http://rdfs.org/ns/void#",
    "http://www.w3.org/ns/dcat#",
    "http://www.w3.org/ns/adms#",
    "http://www.w3.org/ns/prov#",
    "http://purl.org/vocommons/voaf#",
    "http://creativecommons.org/ns#",
)
"""The vocabularies whose classes are those of datasets, their licences and their provenance."""
_NAMES = frozenset(PREFERRED + LABELS)
_NO_LABEL = "resources with no label in the chosen languages"


def read(sources: list[Source], reading: Reading) -> Iterator[Entry]:
    """Stream the senses that the files describe together."""
    with (
        triple_table(sources, reading, _KEPT, ontolex.INVERSES, hierarchy.INVERSES) as table,
        counted_usage(reading) as usage,
    ):
        reading.summary.remarks["RDF statements read"] += table.statements
        if table.has_subject(dbpedia.SUBJECTS):
            pages = dbpedia.pages(table.resources(dbpedia.SUBJECTS), reading)
            yield from joined_pages(pages, reading, sources[0].path.name)
        graph = _Graph(table, reading, usage)
        for subject, facts in table.resources(dbpedia.SUBJECTS, matching=False):
            yield from graph.entries(subject, facts)


class _GraphStatistics(NamedTuple):
    """What a graph with SKOS concepts or lexical entries consists of."""

    is_mostly_terms: bool
    """Whether those are at least as many as its other labelled things."""
    types_of_terms: set[str]


class _Graph:
    """Decides which resources of a graph are entities, and makes their entries."""

    def __init__(self, table: TripleTable, reading: Reading, usage: UsageCounter) -> None:
        self._table = table
        self._texts = Texts(table)
        self._reading = reading
        self._usage = usage
        self._chosen = reading.options.languages

    def entries(self, subject: str, facts: Facts) -> list[Entry]:
        """What one resource gives. Each resource is counted once in the summary."""
        if is_deprecated(facts):
            self._reading.left_out["deprecated resources"] += 1
            return []
        if ontolex.has_senses(facts):
            kind, entries = "lexical entries, as senses", ontolex.senses(facts, self._texts, self._reading)
        elif reason := self._reason_to_leave_out(subject, facts):
            self._usage.skip(subject, reason)
            return []
        else:
            kind, entries = "concepts, as senses", self._concept(subject, facts)
        if entries:
            self._reading.used[kind] += 1
            self._usage.use(self._texts.consulted)
        else:
            self._usage.skip(subject, _NO_LABEL)
        self._texts.consulted.clear()
        return entries

    def _reason_to_leave_out(self, subject: str, facts: Facts) -> str | None:
        """The reason for which a resource does not stand under its labels, or None if it does."""
        if TYPE not in facts and _NAMES.isdisjoint(facts):
            return "notes and other resources with no label"
        types = _types(facts)
        if subject.startswith(MODELLING) or any(map(_is_modelling_class, types)):
            return "properties, axioms, schemes, collections and the like"
        if _CONCEPT in types or not facts.keys().isdisjoint(PREFERRED):
            return None
        if types & _LEXICAL:
            return "lexical entries and concepts with no sense"
        if self._has_terms and not _NAMES.isdisjoint(facts) and self._describes_the_vocabulary(subject, types, facts):
            return "a thesaurus's or lexicon's own classes and metadata"
        return None

    def _describes_the_vocabulary(self, subject: str, types: set[str], facts: Facts) -> bool:
        """Whether a labelled resource is only such as a thesaurus's publisher, or a kind of its concepts."""
        if not types:
            return True
        if not self._statistics.is_mostly_terms:
            return False
        is_metadata = subject in self._statistics.types_of_terms or any(type_.startswith(_METADATA) for type_ in types)
        return is_metadata or facts.keys().isdisjoint(DEFINITIONS)

    @cached_property
    def _has_terms(self) -> bool:
        return any(self._table.mentions(text, ignored=hierarchy.PREDICATES) for text in (_CONCEPT, ONTOLEX))

    @cached_property
    def _statistics(self) -> _GraphStatistics:
        terms = others = 0
        types_of_terms: set[str] = set()
        for _, facts in self._table.resources(dbpedia.SUBJECTS, matching=False):
            types = _types(facts)
            if _CONCEPT in types or types & _LEXICAL or ontolex.has_senses(facts):
                terms += 1
                types_of_terms |= types
            elif types and not _NAMES.isdisjoint(facts) and not any(map(_is_modelling_class, types)):
                others += 1
        return _GraphStatistics(terms >= others, types_of_terms)

    def _concept(self, subject: str, facts: Facts) -> list[Entry]:
        texts = self._texts.of
        labels = texts(facts, PREFERRED)
        if not labels:
            labels = texts(facts, LABELS)
        elif plain := texts(facts, LABELS):  # a preferred label hides the plain ones of its own language alone
            labels += [(name, lang) for name, lang in plain if not first_in(lang, labels)]
        aliases, definitions = texts(facts, ALIASES), texts(facts, DEFINITIONS)
        if self._chosen:  # of zh-Hans and zh-Hant, the one that was asked for is the expression
            labels.sort(key=lambda label: label[1] not in self._chosen)
        types, broader = hierarchy.types_and_broader(subject, facts)
        entries: dict[str, Entry] = {}
        for name, lang in labels:
            if (language := base_language(lang)) not in entries and self._reading.wants(lang):
                others = aliases_of(name, lang, labels + aliases) if aliases or len(labels) > 1 else ()
                tag = lang or self._reading.default_lang
                definition = first_in(tag, definitions)
                entries[language] = one_sense_entry(name, tag, subject, definition, others, types, broader)
        return list(entries.values())


def _types(facts: Facts) -> set[str]:
    return {type_ for type_, _ in facts.get(TYPE, ())}


@lru_cache(maxsize=1024)
def _is_modelling_class(type_: str) -> bool:
    return type_.startswith(MODELLING) and type_ not in _ENTITY_CLASSES
