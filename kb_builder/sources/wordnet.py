"""Wordnets in WN-LMF. A synset is an entity, and its words are the expressions that it stands under."""

import sqlite3
from collections.abc import Iterator
from typing import Any

from kb_builder.io.reading import Fault, Reading
from kb_builder.io.scratch import Inserter, scratch_database
from kb_builder.io.streams import Source
from kb_builder.io.xml_elements import Element, elements, local_name
from spacy_primal.entries import Entry, Sense
from spacy_primal.languages import base_language, language_tag

# An entry with no sense has one row with no synset, since an extension may give it some.
# `language` is the base language. A synset has a row for each of its definitions, or one with none.
_SCHEMA = """
    CREATE TABLE senses (lexicon, entry, lang, language, word, part_of_speech, forms, id, position, synset, count);
    CREATE TABLE synsets (id, ili, language, definition);
    CREATE TABLE added_senses (lexicon, entry, id, position, synset, count);
    CREATE TABLE added_forms (entry, form);
    CREATE TABLE added_counts (sense, count);
    CREATE TABLE added_definitions (synset, language, definition);
"""
# The senses that an extension adds to a word follow the word's own, unless they are numbered.
_ADD_SENSES = """
    INSERT INTO senses
    SELECT base.lexicon, base.entry, lang, language, word, part_of_speech, forms,
        added.id, coalesce(added.position, 1e15), added.synset, added.count
    FROM added_senses AS added JOIN senses AS base ON base.rowid = coalesce(
        (SELECT rowid FROM senses WHERE entry = added.entry AND lexicon = added.lexicon),
        (SELECT rowid FROM senses WHERE entry = added.entry)
    ) ORDER BY added.rowid
"""
_ADD_FORMS_AND_COUNTS = """
    CREATE INDEX forms_by_entry ON added_forms (entry);
    UPDATE senses
    SET forms = forms || char(10) || (SELECT group_concat(form, char(10)) FROM added_forms WHERE entry = senses.entry)
    WHERE entry IN (SELECT entry FROM added_forms);
    CREATE INDEX counts_by_sense ON added_counts (sense);
    UPDATE senses SET count = coalesce(count, 0) + (SELECT sum(count) FROM added_counts WHERE sense = senses.id)
    WHERE id IN (SELECT sense FROM added_counts);
"""
# A definition in the word's language is best. A wordnet that lacks one borrows it, through the interlingual index,
# from a wordnet that is read with it.
_SENSES = """
    SELECT lang, word, synset, count, forms, own.ili, coalesce(
        CASE WHEN own.language = senses.language THEN own.definition END,
        (SELECT definition FROM synsets WHERE id = synset AND language = senses.language),
        (SELECT definition FROM synsets WHERE ili = own.ili AND language = senses.language),
        (SELECT definition FROM synsets WHERE id = synset AND definition NOT NULL),
        (SELECT definition FROM synsets WHERE ili = own.ili AND definition NOT NULL)
    ) FROM senses LEFT JOIN synsets AS own ON own.rowid = (SELECT rowid FROM synsets WHERE id = synset)
    WHERE synset NOT NULL ORDER BY part_of_speech, position, senses.rowid
"""
_PARTS_OF_SPEECH = {"n": 0, "v": 1, "a": 2, "s": 2, "r": 3}
"""WordNet's own order. Senses are numbered within each."""

_Row = tuple[Any, ...]


def read(sources: list[Source], reading: Reading) -> Iterator[Entry]:
    """Stream each word's senses in the wordnet's order. A synset or an extension may be in another file."""
    with scratch_database(_SCHEMA) as db:
        loader = _Loader(db, reading)
        for source in sources:
            loader.load(source)
        loader.finish()
        db.executescript("CREATE INDEX by_id ON synsets (id); CREATE INDEX by_ili ON synsets (ili) WHERE ili NOT NULL")
        for lang, word, synset, count, forms, ili, definition in db.execute(_SENSES):
            sense = Sense(
                id=synset,
                description=definition or "",
                aliases=tuple(filter(None, forms.split("\n"))) if forms else (),
                iri=ili and f"http://globalwordnet.org/ili/{ili}",
                count=count,
            )
            yield Entry(expression=word, senses=(sense,), lang=lang, ordered=True)


class _Loader:
    """Puts lexicons and their extensions into the tables."""

    def __init__(self, db: sqlite3.Connection, reading: Reading) -> None:
        self._db = db
        self._reading = reading
        self._senses, self._synsets = Inserter(db, "senses"), Inserter(db, "synsets")
        self._lexicon: Element | None = None
        self._lexicon_id: str | None = None
        self._base_id: str | None = None
        """The lexicon that the latest extension extends."""
        self._lang = reading.default_lang
        self._is_extended = False

    def load(self, source: Source) -> None:
        readers = {
            "LexicalEntry": self._entry,
            "Synset": self._synset,
            "Extends": self._extends,
            "ExternalLexicalEntry": self._external_entry,
            "ExternalSynset": self._external_synset,
        }
        for element in elements(source, *readers):
            if (lexicon := element.getparent()) is not self._lexicon and lexicon is not None:
                self._lexicon, self._lexicon_id = lexicon, lexicon.get("id")
                self._lang = language_tag(lexicon.get("language")) or self._reading.default_lang
            try:
                readers[local_name(element)](element)
            except Fault as fault:
                self._reading.reject(fault.at(f"{source.name}, line {element.sourceline}"), element.get("id", ""))

    def finish(self) -> None:
        """Apply the extensions, now that their bases have been read."""
        self._senses.flush()
        self._synsets.flush()
        if not self._is_extended:
            return
        db = self._db
        db.execute("INSERT INTO synsets SELECT synset, NULL, language, definition FROM added_definitions")
        db.execute("CREATE INDEX by_entry ON senses (entry)")
        joined = db.execute(_ADD_SENSES).rowcount
        db.executescript(_ADD_FORMS_AND_COUNTS)
        self._reading.used["senses"] += joined
        if orphans := db.execute("SELECT count(*) FROM added_senses").fetchone()[0] - joined:
            self._reading.left_out["senses that an extension adds to words of a wordnet that was not read"] += orphans

    def _entry(self, entry: Element) -> None:
        word, part_of_speech, forms, senses = "", "", [], []
        for child in entry:
            if (tag := child.tag) == "Sense":
                senses.append(child)
            elif tag == "Lemma":
                word, part_of_speech = child.get("writtenForm", "").strip(), child.get("partOfSpeech", "")
            elif tag == "Form":
                forms.append(child.get("writtenForm", ""))
        if not self._wants(senses):
            return
        if not word:
            if senses:
                raise Fault("the entry has no lemma.", "Correct the entry.")
            return
        rows = [_sense(sense, position) for position, sense in enumerate(senses, 1)]
        order = _PARTS_OF_SPEECH.get(part_of_speech, len(_PARTS_OF_SPEECH))
        lang = self._lang
        shared = (self._lexicon_id, entry.get("id"), lang, base_language(lang), word, order, "\n".join(forms))
        for row in rows or [(None, None, None, None)]:
            self._senses.add(*shared, *row)
        self._reading.used["senses"] += len(rows)

    def _wants(self, senses: list[Element]) -> bool:
        if not (wanted := self._reading.wants(self._lang)):
            self._reading.left_out["senses in other languages"] += len(senses)
        return wanted

    def _synset(self, synset: Element) -> None:
        ili = synset.get("ili")
        ili = ili if ili and ili != "in" else None  # "in" says that the synset is proposed for the index
        for language, text in self._definitions(synset) or [(None, None)]:
            self._synsets.add(synset.get("id"), ili, language, text)

    def _definitions(self, synset: Element) -> list[_Row]:
        """Each definition's base language and text. The one proposed for the interlingual index is in English."""
        found = []
        for child in synset:
            if (tag := child.tag) in ("Definition", "ILIDefinition") and (text := " ".join((child.text or "").split())):
                lang = "en" if tag == "ILIDefinition" else child.get("language") or self._lang
                found.append((base_language(lang), text))
        return found

    def _extends(self, element: Element) -> None:
        self._base_id = element.get("ref") or element.get("id")  # WN-LMF 1.4 renamed the attribute

    def _external_entry(self, entry: Element) -> None:
        senses = entry.findall("Sense")
        if not self._wants(senses):
            return
        self._is_extended = True
        id_, insert = entry.get("id"), self._db.executemany
        rows = [(self._base_id, id_, *_sense(sense, None)) for sense in senses]
        insert("INSERT INTO added_senses VALUES (?, ?, ?, ?, ?, ?)", rows)
        forms = [(id_, form.get("writtenForm", "")) for form in entry.findall("Form")]
        insert("INSERT INTO added_forms VALUES (?, ?)", forms)
        counts = [(sense.get("id"), _count(sense)) for sense in entry.findall("ExternalSense[Count]")]
        insert("INSERT INTO added_counts VALUES (?, ?)", counts)

    def _external_synset(self, synset: Element) -> None:
        self._is_extended = True
        rows = [(synset.get("id"), *definition) for definition in self._definitions(synset)]
        self._db.executemany("INSERT INTO added_definitions VALUES (?, ?, ?)", rows)


def _sense(sense: Element, position: int | None) -> _Row:
    """A sense's id, its number or else its `position`, its synset and its count."""
    if not (synset := sense.get("synset")):
        raise Fault("the entry has a sense with no synset.", "Correct the entry.")
    number = _number(sense.get("n"))
    return sense.get("id"), position if number is None else number, synset, _count(sense) if len(sense) else None


def _count(sense: Element) -> int | None:
    counts = [_number(count.text) or 0 for count in sense.iterchildren("Count")]
    return sum(counts) if counts else None


def _number(text: str | None) -> int | None:
    text = (text or "").strip()
    return int(text) if text.isdecimal() and len(text) < 16 else None
