"""Parsing WN-LMF, the XML format of wordnets, into a stream of lexical entries and synsets."""

from collections.abc import Iterator
from typing import Any

from msgspec import Struct

from kb_builder.io.streams import Source
from kb_builder.io.xml_elements import elements
from spacy_primal.languages import language_tag

_Element = Any
"""An element of lxml. Its stubs lack slices, which list the children faster than an iterator does."""


class Lexicon(Struct, gc=False):
    """One wordnet in a file, or an extension of one."""

    id: str | None
    lang: str | None
    extends: str | None = None
    """The id of the lexicon that an extension adds to."""


class LexicalSense(Struct, gc=False):
    """A word's membership of a synset."""

    id: str | None
    synset: str | None
    number: int | None
    """Its place among the word's senses, where the file states one."""
    count: int | None


class LexicalEntry(Struct, gc=False):
    """A word in one part of speech."""

    lexicon: Lexicon
    id: str | None
    line: int | None
    is_external: bool
    """It only adds to the entry that has this id in the extended lexicon, and has no lemma."""
    lemma: str
    part_of_speech: str
    forms: list[str]
    senses: list[LexicalSense]
    external_senses: list[LexicalSense]
    """Senses of the extended lexicon, to which this entry may add a count."""


class Synset(Struct, gc=False):
    """A meaning that some words share."""

    lexicon: Lexicon
    id: str | None
    is_external: bool
    """It only adds to the synset that has this id in the extended lexicon."""
    ili: str | None
    """Its id in the interlingual index."""
    part_of_speech: str | None
    lexfile: str | None
    first_member: str | None
    """The id of its first word's sense or, in some wordnets, of that word's entry."""
    definitions: list[tuple[str | None, str]]
    """Pairs of language and text. The language is None where it is the lexicon's."""
    relations: list[tuple[str | None, str | None]]
    """Pairs of a type, such as `hypernym`, and the id of the target."""


def lmf_records(source: Source) -> Iterator[LexicalEntry | Synset]:
    """Stream the entries and synsets of all lexicons and extensions in a file, in the file's order."""
    parent, lexicon = None, Lexicon(None, None)
    for element in elements(source, "LexicalEntry", "Synset", "Extends", "ExternalLexicalEntry", "ExternalSynset"):
        if (above := element.getparent()) is not parent and above is not None:
            parent, lexicon = above, Lexicon(above.get("id"), language_tag(above.get("language")))
        tag = str(element.tag)
        if "LexicalEntry" in tag:
            yield _entry(element, lexicon, "External" in tag)
        elif "Synset" in tag:
            yield _synset(element, lexicon, "External" in tag)
        else:
            lexicon.extends = element.get("ref") or element.get("id")  # WN-LMF 1.4 renamed the attribute


def _entry(element: _Element, lexicon: Lexicon, is_external: bool) -> LexicalEntry:
    entry = LexicalEntry(lexicon, element.get("id"), element.sourceline, is_external, "", "", [], [], [])
    for child in element[:]:
        if (tag := child.tag) == "Sense":
            entry.senses.append(_sense(child))
        elif tag == "Lemma":
            entry.lemma, entry.part_of_speech = child.get("writtenForm", "").strip(), child.get("partOfSpeech", "")
        elif tag == "Form":
            entry.forms.append(child.get("writtenForm", ""))
        elif tag == "ExternalSense":
            entry.external_senses.append(_sense(child))
    return entry


def _sense(element: _Element) -> LexicalSense:
    counts = [_number(child.text) or 0 for child in element[:] if child.tag == "Count"] if len(element) else None
    count = sum(counts) if counts else None
    return LexicalSense(element.get("id"), element.get("synset"), _number(element.get("n")), count)


def _synset(element: _Element, lexicon: Lexicon, is_external: bool) -> Synset:
    definitions, relations = [], []
    for child in element[:]:
        if (tag := child.tag) == "SynsetRelation":
            relations.append((child.get("relType"), child.get("target")))
        elif tag in ("Definition", "ILIDefinition") and (text := " ".join((child.text or "").split())):
            # The definition that is proposed for the interlingual index is in English.
            definitions.append(("en" if tag == "ILIDefinition" else child.get("language"), text))
    ili = element.get("ili")
    return Synset(
        lexicon=lexicon,
        id=element.get("id"),
        is_external=is_external,
        ili=ili if ili and ili != "in" else None,  # "in" says that the synset is proposed for the index
        part_of_speech=element.get("partOfSpeech"),
        lexfile=element.get("lexfile"),
        first_member=element.get("members", "").lstrip().partition(" ")[0] or None,
        definitions=definitions,
        relations=relations,
    )


def _number(text: str | None) -> int | None:
    return int(text) if text and (text := text.strip()).isdecimal() and len(text) < 16 else None
