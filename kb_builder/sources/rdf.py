"""RDF: SKOS concepts, OntoLex entries and DBpedia's resources, joined across files."""

from collections.abc import Iterator
from functools import cached_property

from kb_builder.sources import dbpedia
from kb_builder.sources.prose import tidy, without_html, without_references
from kb_builder.sources.reading import Reading
from kb_builder.sources.streams import Source
from kb_builder.sources.triples import Facts, TripleTable, Value, triple_table
from kb_builder.sources.wiki.join import joined_entries
from spacy_primal.entries import Entry, Sense, derived_id
from spacy_primal.text import base_language, language_tag

_RDF = "http://www.w3.org/1999/02/22-rdf-syntax-ns#"
_RDFS = "http://www.w3.org/2000/01/rdf-schema#"
_SKOS = "http://www.w3.org/2004/02/skos/core#"
_SKOS_XL = "http://www.w3.org/2008/05/skos-xl#"
_ONTOLEX = "http://www.w3.org/ns/lemon/ontolex#"
_SCHEMA_ORG = ("http://schema.org/", "https://schema.org/")
_OBO = "http://www.geneontology.org/formats/oboInOwl#"

_TYPE = _RDF + "type"
_DEPRECATED = "http://www.w3.org/2002/07/owl#deprecated"
_PREFERRED = (_SKOS + "prefLabel", _SKOS_XL + "prefLabel")
_LABELS = (*_PREFERRED, _RDFS + "label", *(space + "name" for space in _SCHEMA_ORG))
_ALIASES = (
    *(space + name for space in (_SKOS, _SKOS_XL) for name in ("altLabel", "hiddenLabel")),
    _OBO + "hasExactSynonym",
)
_DEFINITIONS = (
    _SKOS + "definition",
    "http://purl.obolibrary.org/obo/IAO_0000115",
    *(space + "description" for space in (*_SCHEMA_ORG, "http://purl.org/dc/terms/")),
    _RDFS + "comment",
    _SKOS + "scopeNote",
)
_LEMMAS = (_ONTOLEX + "canonicalForm", _RDFS + "label")
_OTHER_FORMS = (_ONTOLEX + "otherForm",)
_SENSES = (_ONTOLEX + "sense", _ONTOLEX + "denotes", _ONTOLEX + "evokes")
_SENSE_OF = _ONTOLEX + "isSenseOf"
_REFERENCES = (_ONTOLEX + "reference", _ONTOLEX + "isLexicalizedSenseOf")
_TEXT_OF_NODE = (_ONTOLEX + "writtenRep", _SKOS_XL + "literalForm", _RDF + "value")
_KEPT = {_TYPE, _DEPRECATED, _SENSE_OF, *dbpedia.PREDICATES}.union(
    _LABELS, _ALIASES, _DEFINITIONS, _LEMMAS, _OTHER_FORMS, _SENSES, _REFERENCES, _TEXT_OF_NODE
)
_NODE = ("_:", "http://", "https://", "urn:", "file:")
_CONCEPT = (_SKOS + "Concept", None)
_NOT_THINGS = ("Property", "Ontology", "#ConceptScheme", "Collection", "#Lexicon", "#Form", "#LexicalSense")


def read(sources: list[Source], reading: Reading) -> Iterator[Entry]:
    """Stream the senses that the files describe together."""
    with triple_table(sources, reading, _KEPT) as table:
        reading.summary.remarks["RDF statements read"] += table.statements
        if table.has_subject(dbpedia.SUBJECTS):
            pages = dbpedia.pages(table.resources(dbpedia.SUBJECTS), reading)
            yield from joined_entries(pages, reading, sources[0].path.name)
        graph = _Graph(table, reading)
        for subject, facts in table.resources(dbpedia.SUBJECTS, matching=False):
            yield from graph.entries(subject, facts)


class _Graph:
    def __init__(self, table: TripleTable, reading: Reading) -> None:
        self._table = table
        self._describe = table.describe
        self._reading = reading
        self._chosen = reading.options.languages

    @cached_property
    def _takes_any_label(self) -> bool:
        """In a thesaurus or a lexicon, other labelled things are its own classes and metadata."""
        return not any(self._table.mentions(iri) for iri in (_CONCEPT[0], _ONTOLEX, *_PREFERRED))

    def entries(self, subject: str, facts: Facts) -> list[Entry]:
        """What one resource gives. Each resource is counted once in the summary."""
        used, left_out = self._reading.used, self._reading.left_out
        types = facts.get(_TYPE, ())
        if _DEPRECATED in facts and facts[_DEPRECATED][0][0] in ("true", "1"):
            left_out["deprecated resources"] += 1
            return []
        if not facts.keys().isdisjoint(_SENSES):
            kind, entries = "lexical entries", self._senses(facts, [s for p in _SENSES for s, _ in facts.get(p, ())])
        elif _SENSE_OF in facts:
            owners = (self._describe(owner) for owner, _ in facts[_SENSE_OF])
            unlisted = (owner for owner in owners if (subject, None) not in owner.get(_SENSES[0], ()))
            kind, entries = "lexical senses", [entry for owner in unlisted for entry in self._senses(owner, [subject])]
        elif types and any(type_.endswith(_NOT_THINGS) for type_, _ in types):
            kind, entries = "", []
        elif _CONCEPT in types or self._takes_any_label or not facts.keys().isdisjoint(_PREFERRED):
            kind, entries = "concepts", self._concept(subject, facts)
        else:
            kind, entries = "", []
        if entries:
            used[f"{kind}, as senses"] += 1
        elif kind in ("concepts", "lexical entries"):
            left_out["resources with no label in the chosen languages"] += 1
        else:
            used["forms, senses and metadata"] += 1
        return entries

    def _concept(self, subject: str, facts: Facts) -> list[Entry]:
        labels = self._texts(facts, _PREFERRED) or self._texts(facts, _LABELS)
        aliases, definitions = self._texts(facts, _ALIASES), self._texts(facts, _DEFINITIONS)
        if self._chosen:  # of zh-Hans and zh-Hant, the one that was asked for is the expression
            labels.sort(key=lambda label: label[1] not in self._chosen)
        entries: dict[str, Entry] = {}
        for name, lang in labels:
            if base_language(lang) not in entries and self._reading.wants(lang):
                others = _aliases(name, lang, labels + aliases)
                tag = lang or self._reading.default_lang
                entries[base_language(lang)] = _entry(name, tag, subject, _first_in(tag, definitions), others)
        return list(entries.values())

    def _senses(self, entry: Facts, senses: list[str]) -> list[Entry]:
        """A lexical entry's senses. Where a sense refers to an entity, that is the id, and may bring the definition."""
        lemmas = self._texts(entry, _LEMMAS)
        if not lemmas or not self._reading.wants(lemmas[0][1]):
            return []
        word, lang = lemmas[0]
        forms = lemmas[1:] + self._texts(entry, _OTHER_FORMS)
        aliases = _aliases(word, lang, forms)
        lang = lang or self._reading.default_lang
        entries = []
        for sense in senses:
            facts, entity = self._describe(sense), sense
            definitions = self._texts(facts, _DEFINITIONS)
            if not facts.keys().isdisjoint(_REFERENCES):
                entity = next(facts[predicate][0][0] for predicate in _REFERENCES if predicate in facts)
                definitions = definitions or self._texts(self._describe(entity), _DEFINITIONS)
            # A bilingual dictionary defines its words in another language.
            definition = _first_in(lang, definitions) or (definitions[0][0] if definitions else "")
            entries.append(_entry(word, lang, entity, definition, aliases))
        return entries

    def _texts(self, facts: Facts, predicates: tuple[str, ...]) -> list[Value]:
        """The texts of these predicates, in their order. A node, such as a form, stands for the text that it holds."""
        texts = []
        for predicate in predicates:
            if predicate not in facts:
                continue
            for value, lang in facts[predicate]:
                is_name = lang is None and ":" in value and " " not in value
                if is_name and ((node := self._describe(value)) or value.startswith(_NODE)):
                    held = (text for holder in _TEXT_OF_NODE for text in node.get(holder, ()))
                    texts += [(plain, language_tag(tag)) for text, tag in held if (plain := text.strip())]
                elif plain := value.strip():
                    texts.append((plain, language_tag(lang)))
        return texts


def _entry(name: str, lang: str | None, node: str, definition: str, aliases: tuple[str, ...]) -> Entry:
    description = tidy(without_html(definition) if "</" in definition else without_references(definition))
    iri = None if node.startswith("_:") else node
    sense = Sense(id=iri or derived_id(lang, name, description), description=description, aliases=aliases, iri=iri)
    return Entry(expression=name, senses=(sense,), lang=lang)


def _fits(lang: str | None, other: str | None) -> bool:
    """Whether the languages are the same, whatever the region, or one is not stated."""
    return other == lang or not (other and lang) or base_language(other) == base_language(lang)


def _aliases(name: str, lang: str | None, names: list[Value]) -> tuple[str, ...]:
    return tuple({text: None for text, other in names if text != name and _fits(lang, other)}) if names else ()


def _first_in(lang: str | None, texts: list[Value]) -> str:
    """The first text with this very tag, or else the first that fits."""
    for text, other in texts:
        if other == lang:
            return text
    return next((text for text, other in texts if _fits(lang, other)), "")
