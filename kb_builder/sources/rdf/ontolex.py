"""The senses of OntoLex-Lemon's lexical entries.

One meaning of a word may be stated as a sense, as the entity that the sense refers to, and as the concept that it
lexicalises. `denotes` is a shortcut from the entry to the entity, and `evokes` is one to the concept.
"""

from msgspec import Struct

from kb_builder.io.reading import Reading
from kb_builder.io.triples import Facts, Value
from kb_builder.sources.rdf.hierarchy import types_and_broader
from kb_builder.sources.rdf.texts import (
    DEFINITIONS,
    LABELS,
    ONTOLEX,
    PREFERRED,
    RDFS,
    Texts,
    aliases_of,
    first_in,
    is_deprecated,
    one_sense_entry,
)
from spacy_primal.entries import Entry

_SENSE, _DENOTES, _EVOKES = ONTOLEX + "sense", ONTOLEX + "denotes", ONTOLEX + "evokes"
_REFERENCE, _LEXICALISES = ONTOLEX + "reference", ONTOLEX + "isLexicalizedSenseOf"
_CONCEPT_OF = ONTOLEX + "isConceptOf"
_LEMMAS = (ONTOLEX + "canonicalForm", RDFS + "label", ONTOLEX + "lexicalForm")
_OTHER_FORMS = (ONTOLEX + "otherForm",)

INVERSES = {
    ONTOLEX + "isSenseOf": _SENSE,
    ONTOLEX + "isDenotedBy": _DENOTES,
    ONTOLEX + "isEvokedBy": _EVOKES,
    ONTOLEX + "isReferenceOf": _REFERENCE,
    ONTOLEX + "lexicalizedSense": _LEXICALISES,
    ONTOLEX + "concept": _CONCEPT_OF,
}
"""For each link that leads towards the entry, the one that leads away from it."""
PREDICATES = (*INVERSES, *INVERSES.values(), *_LEMMAS, *_OTHER_FORMS)


class _Meaning(Struct):
    """The resources that state one meaning of a word."""

    sense: str | None
    entities: list[str]
    concepts: list[str]
    facts: Facts
    """What is stated of the sense."""


def has_senses(facts: Facts) -> bool:
    """Whether a resource is a lexical entry that is linked to some meaning."""
    return _SENSE in facts or _DENOTES in facts or _EVOKES in facts


def senses(entry: Facts, texts: Texts, reading: Reading) -> list[Entry]:
    """One part of an entry for each meaning of a lexical entry. There are none if its language is not wanted."""
    lemmas = texts.of(entry, _LEMMAS)
    if not lemmas or not reading.wants(lemmas[0][1]):
        return []
    word, lang = lemmas[0]
    aliases = aliases_of(word, lang, lemmas[1:] + texts.of(entry, _OTHER_FORMS))
    lang = lang or reading.default_lang
    return [
        _entry(meaning, word, lang, aliases, texts)
        for meaning in _meanings(entry, texts)
        if not is_deprecated(meaning.facts)
    ]


def _entry(meaning: _Meaning, word: str, lang: str | None, aliases: tuple[str, ...], texts: Texts) -> Entry:
    """One meaning as an entry. The entity or concept that gives its id also gives its name, types and hypernyms."""
    linked = {node: texts.follow(node) for node in meaning.entities + meaning.concepts}
    node, definition = _identity(meaning, word, texts), _definition(meaning, list(linked.values()), lang, texts)
    if node not in linked:
        return one_sense_entry(word, lang, node, definition, aliases)
    types, broader = types_and_broader(node, linked[node])
    name = first_in(lang, texts.of(linked[node], PREFERRED + LABELS)) or None
    return one_sense_entry(word, lang, node, definition, aliases, types, broader, name)


def _objects(facts: Facts, predicate: str) -> list[str]:
    return [node for node, _ in facts[predicate]] if predicate in facts else []


def _meanings(entry: Facts, texts: Texts) -> list[_Meaning]:
    """The entry's senses, and then what it denotes or evokes that none of them leads to."""
    meanings = []
    for sense, _ in entry.get(_SENSE, ()):
        facts = texts.follow(sense)
        meanings.append(_Meaning(sense, _objects(facts, _REFERENCE), _objects(facts, _LEXICALISES), facts))
    if _DENOTES in entry or _EVOKES in entry:
        _add_shortcuts(meanings, _objects(entry, _DENOTES), _objects(entry, _EVOKES), texts)
    return meanings


def _add_shortcuts(meanings: list[_Meaning], denoted: list[str], evoked: list[str], texts: Texts) -> None:
    """Join each shortcut to the meaning that it restates, or add it as a new one.

    Where a word has one meaning, a lone shortcut is taken to restate it, unless that meaning has its own such link.
    """
    by_node = {node: meaning for meaning in meanings for node in meaning.entities + meaning.concepts}
    for meaning in meanings:
        by_node |= dict.fromkeys(_entities_of(meaning.concepts, texts), meaning)
    for entity in denoted:
        if entity in by_node:
            continue
        if len(meanings) == len(denoted) == 1 and not meanings[0].entities:
            meanings[0].entities.append(entity)
        else:
            meanings.append(_Meaning(None, [entity], [], {}))
        by_node[entity] = meanings[-1]
    for concept in evoked:
        if concept in by_node:
            continue
        entities = _entities_of([concept], texts)
        if same := next((by_node[entity] for entity in entities if entity in by_node), None):
            same.concepts.append(concept)
        elif len(meanings) == len(evoked) == 1 and not (meanings[0].concepts or (entities and meanings[0].entities)):
            meanings[0].concepts.append(concept)
        else:
            meanings.append(_Meaning(None, [], [concept], {}))


def _entities_of(concepts: list[str], texts: Texts) -> list[str]:
    """The entities that these concepts are concepts of."""
    return [entity for concept in concepts for entity in _objects(texts.follow(concept), _CONCEPT_OF)]


def _identity(meaning: _Meaning, word: str, texts: Texts) -> str:
    """The resource that gives the id: the entity, or else the concept, or else the sense."""
    if not meaning.entities:
        return meaning.concepts[0] if meaning.concepts else meaning.sense or ""
    for concept in meaning.concepts:
        # Such a concept stands under the word by its own label, so another id would double the sense.
        if any(label == word for label, _ in texts.of(texts.follow(concept), PREFERRED)):
            return concept
    return meaning.entities[0]


def _definition(meaning: _Meaning, linked: list[Facts], lang: str | None, texts: Texts) -> str:
    """The nearest definition in the word's language, or else in any, as a bilingual dictionary gives it."""
    found: list[Value] = texts.of(meaning.facts, DEFINITIONS)
    if definition := first_in(lang, found):
        return definition
    linked = linked + [texts.follow(entity) for facts in linked for entity in _objects(facts, _CONCEPT_OF)]
    for facts in linked:
        definitions = texts.of(facts, DEFINITIONS)
        if definition := first_in(lang, definitions):
            return definition
        found += definitions
    return found[0][0] if found else ""
