"""Wordnets in WN-LMF. A synset is an entity, and its words are the expressions that it stands under."""

import sqlite3
from collections.abc import Iterator
from typing import Any

from kb_builder.sources.reading import Fault, Reading
from kb_builder.sources.scratch import Inserter, scratch_database
from kb_builder.sources.streams import Source
from kb_builder.sources.xml_elements import Element, elements
from spacy_primal.entries import Entry, Sense
from spacy_primal.text import language_tag

_SCHEMA = """
    CREATE TABLE senses (lang, word, part_of_speech, position, synset, count, forms);
    CREATE TABLE synsets (id, ili, definition);
"""
# A wordnet without definitions of its own borrows them, through the interlingual index, from one read with it.
_SENSES = """
    SELECT lang, word, synset, count, forms, ili, coalesce(
        definition, (SELECT definition FROM synsets AS other WHERE other.ili = synsets.ili AND definition NOT NULL)
    ) FROM senses LEFT JOIN synsets ON id = synset ORDER BY part_of_speech, position, senses.rowid
"""
_PARTS_OF_SPEECH = {"n": 0, "v": 1, "a": 2, "s": 2, "r": 3}
"""WordNet's own order. Senses are numbered within each."""


def read(sources: list[Source], reading: Reading) -> Iterator[Entry]:
    """Stream each word's senses in the wordnet's order. A sense's synset may be in another file."""
    with scratch_database(_SCHEMA) as db:
        for source in sources:
            _load(db, source, reading)
        db.executescript("CREATE INDEX by_id ON synsets (id); CREATE INDEX by_ili ON synsets (ili) WHERE ili NOT NULL")
        for lang, word, synset, count, forms, ili, definition in db.execute(_SENSES):
            sense = Sense(
                id=synset,
                description=definition or "",
                aliases=tuple(forms.split("\n")) if forms else (),
                iri=ili and f"http://globalwordnet.org/ili/{ili}",
                count=count,
            )
            yield Entry(expression=word, senses=(sense,), lang=lang, ordered=True)


def _load(db: sqlite3.Connection, source: Source, reading: Reading) -> None:
    senses, synsets = Inserter(db, "senses"), Inserter(db, "synsets")
    for element in elements(source, "LexicalEntry", "Synset"):
        if element.tag == "Synset":
            synsets.add(*_synset(element))
        else:
            try:
                for row in _senses(element, reading):
                    senses.add(*row)
            except Fault as fault:
                reading.reject(fault.at(f"{source.name}, line {element.sourceline}"), element.get("id", ""))
    senses.flush()
    synsets.flush()


def _synset(element: Element) -> tuple[str | None, str | None, str | None]:
    ili = element.get("ili")
    # Definitions come first, and then the one that was proposed for the index.
    first = element[0] if len(element) else None
    text = first.text if first is not None and first.tag in ("Definition", "ILIDefinition") else None
    if text is None:
        text = element.findtext("Definition")
    return element.get("id"), ili if ili and ili != "in" else None, " ".join(text.split()) if text else None


def _senses(entry: Element, reading: Reading) -> list[tuple[Any, ...]]:
    lexicon = entry.getparent()
    lang = language_tag(None if lexicon is None else lexicon.get("language")) or reading.default_lang
    word, part_of_speech, forms, senses = "", "", [], []
    for child in entry:
        if (tag := child.tag) == "Sense":
            senses.append(child)
        elif tag == "Lemma":
            word, part_of_speech = child.get("writtenForm", "").strip(), child.get("partOfSpeech", "")
        elif tag == "Form":
            forms.append(child.get("writtenForm", ""))
    if not reading.wants(lang):
        reading.left_out["senses in other languages"] += len(senses)
        return []
    rows = []
    order = _PARTS_OF_SPEECH.get(part_of_speech, len(_PARTS_OF_SPEECH))
    for position, sense in enumerate(senses, 1):
        synset, number = sense.get("synset"), sense.get("n", "")
        if not word or not synset:
            raise Fault("the entry has no lemma, or a sense with no synset.", "Correct the entry.")
        counts = [_number(count.text, 0) for count in sense.iterchildren("Count")] if len(sense) else None
        rows.append(
            (lang, word, order, _number(number, position), synset, sum(counts) if counts else None, "\n".join(forms))
        )
    reading.used["senses"] += len(rows)
    return rows


def _number(text: str | None, default: int) -> int:
    text = (text or "").strip()
    return int(text) if text.isdecimal() and len(text) < 16 else default
