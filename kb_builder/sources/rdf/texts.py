"""The labels and definitions of RDF resources, and the entries that they make."""

from kb_builder.io.triples import Facts, TripleTable, Value
from kb_builder.sources.text.prose import decode_character_references, tidy, without_html
from spacy_primal.entries import Entry, Sense, derived_id
from spacy_primal.languages import base_language, language_tag

RDF = "http://www.w3.org/1999/02/22-rdf-syntax-ns#"
RDFS = "http://www.w3.org/2000/01/rdf-schema#"
OWL = "http://www.w3.org/2002/07/owl#"
SKOS = "http://www.w3.org/2004/02/skos/core#"
SKOS_XL = "http://www.w3.org/2008/05/skos-xl#"
ONTOLEX = "http://www.w3.org/ns/lemon/ontolex#"
OBO = "http://www.geneontology.org/formats/oboInOwl#"
WORDNET = (
    "https://globalwordnet.github.io/schemas/wn#",
    "http://globalwordnet.github.io/schemas/wn#",
    "http://wordnet-rdf.princeton.edu/ontology#",
)
_SCHEMA_ORG = ("http://schema.org/", "https://schema.org/")
_DUBLIN_CORE = ("http://purl.org/dc/terms/", "http://purl.org/dc/elements/1.1/")
MODELLING = (RDF, RDFS, OWL, SKOS, SKOS_XL, OBO, "http://www.w3.org/ns/lemon/", "http://purl.org/iso25964/skos-thes#")
"""The vocabularies in which graphs are written, as opposed to those of their subject matter."""

TYPE = RDF + "type"
PREFERRED = (SKOS + "prefLabel", SKOS_XL + "prefLabel")
LABELS = (RDFS + "label", *(space + "name" for space in _SCHEMA_ORG))
ALIASES = (
    *(space + name for space in (SKOS, SKOS_XL) for name in ("altLabel", "hiddenLabel")),
    OBO + "hasExactSynonym",
)
DEFINITIONS = (
    SKOS + "definition",
    "http://purl.obolibrary.org/obo/IAO_0000115",
    *(space + name for name in ("definition", "iliDefinition") for space in WORDNET),
    *(space + "description" for space in (*_SCHEMA_ORG, *_DUBLIN_CORE)),
    RDFS + "comment",
    SKOS + "scopeNote",
)
_DEPRECATED = OWL + "deprecated"
_TEXT_OF_NODE = (ONTOLEX + "writtenRep", SKOS_XL + "literalForm", RDF + "value")
_NODE = ("_:", "http://", "https://", "urn:", "file:")
PREDICATES = (TYPE, _DEPRECATED, *PREFERRED, *LABELS, *ALIASES, *DEFINITIONS, *_TEXT_OF_NODE)


class Texts:
    """Takes texts from a graph, and notes the resources that it consults for them."""

    def __init__(self, table: TripleTable) -> None:
        self._describe = table.describe
        self.consulted: list[str] = []
        """The resources that were followed since the caller last cleared this list."""

    def follow(self, node: str) -> Facts:
        """The facts of a resource that another one refers to."""
        self.consulted.append(node)
        return self._describe(node)

    def of(self, facts: Facts, predicates: tuple[str, ...]) -> list[Value]:
        """The texts of these predicates, in their order. A node, such as a form, stands for the text that it holds."""
        texts = []
        for predicate in predicates:
            if predicate not in facts:
                continue
            for value, lang in facts[predicate]:
                is_name = lang is None and ":" in value and " " not in value
                if is_name and ((node := self.follow(value)) or value.startswith(_NODE)):
                    held = (text for holder in _TEXT_OF_NODE for text in node.get(holder, ()))
                    texts += [(plain, language_tag(tag)) for text, tag in held if (plain := text.strip())]
                elif plain := value.strip():
                    texts.append((plain, language_tag(lang)))
        return texts


def is_deprecated(facts: Facts) -> bool:
    """Whether a resource is marked with `owl:deprecated`."""
    return _DEPRECATED in facts and facts[_DEPRECATED][0][0] in ("true", "1")


def one_sense_entry(
    expression: str,
    lang: str | None,
    node: str,
    definition: str,
    aliases: tuple[str, ...],
    types: tuple[str, ...] = (),
    broader: tuple[str, ...] = (),
    name: str | None = None,
) -> Entry:
    """An entry whose one sense is the resource `node`. A blank node gets an id from the expression and definition."""
    description = tidy(without_html(definition) if "</" in definition else decode_character_references(definition))
    iri = None if node.startswith("_:") else node
    id_ = iri or derived_id(lang, expression, description)
    sense = Sense(id=id_, description=description, aliases=aliases, iri=iri, name=name, types=types, broader=broader)
    return Entry(expression=expression, senses=(sense,), lang=lang)


def aliases_of(name: str, lang: str | None, names: list[Value]) -> tuple[str, ...]:
    """Those of the `names` that are in this language, other than the name itself."""
    return tuple({text: None for text, other in names if text != name and _fits(lang, other)}) if names else ()


def first_in(lang: str | None, texts: list[Value]) -> str:
    """The first text with this very tag, or else the first that fits."""
    for text, other in texts:
        if other == lang:
            return text
    return next((text for text, other in texts if _fits(lang, other)), "")


def _fits(lang: str | None, other: str | None) -> bool:
    """Whether the languages are the same, whatever the region, or one is not stated."""
    return other == lang or not (other and lang) or base_language(other) == base_language(lang)
