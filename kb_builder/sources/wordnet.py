"""Wordnets in WN-LMF. A synset is an entity, and its words are the expressions that it stands under."""

import sqlite3
from collections.abc import Iterator

from kb_builder.io.lmf import LexicalEntry, Synset, lmf_records
from kb_builder.io.reading import Fault, Reading
from kb_builder.io.scratch import Inserter, insert_rows, scratch_database
from kb_builder.io.streams import Source
from spacy_primal.entries import Entry, Sense
from spacy_primal.languages import base_language

# An entry with no sense has one row with no synset, since an extension may give it some.
# `language` is the base language. A synset has a row for each of its definitions, or one with none.
# `forms`, `types` and `broader` hold an item on each line.
_SCHEMA = """
    CREATE TABLE senses (lexicon, entry, lang, language, word, part_of_speech, forms, id, position, synset, count);
    CREATE TABLE synsets (id, ili, language, definition, first_member, types, broader);
    CREATE TABLE added_senses (lexicon, entry, id, position, synset, count);
    CREATE TABLE added_forms (entry, form);
    CREATE TABLE added_counts (sense, count);
    CREATE TABLE added_definitions (synset, language, definition);
    CREATE TABLE added_relations (synset, types, broader);
"""
_ADD_DEFINITIONS_AND_RELATIONS = """
    INSERT INTO synsets SELECT synset, NULL, language, definition, '', '', '' FROM added_definitions;
    CREATE INDEX relations_by_synset ON added_relations (synset);
    UPDATE synsets SET (types, broader) = (
        SELECT synsets.types || char(10) || group_concat(added.types, char(10)),
            synsets.broader || char(10) || group_concat(added.broader, char(10))
        FROM added_relations AS added WHERE synset = synsets.id
    ) WHERE id IN (SELECT synset FROM added_relations);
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
    SELECT lang, word, synset, count, forms, own.first_member IN (senses.id, entry),
    own.ili, own.types, own.broader, coalesce(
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
_ORPHANS = "senses that an extension adds to words of a wordnet that was not read"


def read(sources: list[Source], reading: Reading) -> Iterator[Entry]:
    """Stream each word's senses in the wordnet's order. A synset or an extension may be in another file."""
    with scratch_database(_SCHEMA) as db:
        loader = _Loader(db, reading)
        for source in sources:
            loader.load(source)
        loader.finish()
        for lang, word, synset, count, forms, is_first_member, ili, types, broader, definition in db.execute(_SENSES):
            sense = Sense(
                id=synset,
                description=definition or "",
                aliases=_lines(forms) if forms else (),
                iri=ili and f"http://globalwordnet.org/ili/{ili}",
                count=count,
                name=word if is_first_member else None,
                types=_lines(types) if types else (),
                broader=_lines(broader) if broader else (),
            )
            yield Entry(expression=word, senses=(sense,), lang=lang, ordered=True)


def _lines(cell: str) -> tuple[str, ...]:
    return tuple(filter(None, cell.split("\n"))) if "\n" in cell else (cell,)


class _Loader:
    """Puts lexicons and their extensions into the tables."""

    def __init__(self, db: sqlite3.Connection, reading: Reading) -> None:
        self._db = db
        self._reading = reading
        self._senses, self._synsets = Inserter(db, "senses"), Inserter(db, "synsets")
        self._is_extended = False

    def load(self, source: Source) -> None:
        reading = self._reading
        lexicon, lang, language, is_wanted = None, None, "", True
        for record in lmf_records(source):
            if record.lexicon is not lexicon:
                lexicon = record.lexicon
                lang = lexicon.lang or reading.default_lang
                language, is_wanted = base_language(lang), reading.wants(lang)
            if isinstance(record, Synset):
                self._add_synset(record, language)
                continue
            try:
                if not is_wanted:
                    reading.left_out["senses in other languages"] += len(record.senses)
                elif record.is_external:
                    self._extend_entry(record)
                else:
                    self._add_entry(record, lang, language)
            except Fault as fault:
                reading.reject(fault.at(f"{source.name}, line {record.line}"), record.id or "")

    def finish(self) -> None:
        """Index the synsets, and apply the extensions, now that their bases have been read."""
        db = self._db
        self._senses.flush()
        self._synsets.flush()
        if self._is_extended:
            db.executescript(_ADD_DEFINITIONS_AND_RELATIONS)
            db.execute("CREATE INDEX by_entry ON senses (entry)")
            joined = db.execute(_ADD_SENSES).rowcount
            db.executescript(_ADD_FORMS_AND_COUNTS)
            self._reading.used["senses"] += joined
            if orphans := db.execute("SELECT count(*) FROM added_senses").fetchone()[0] - joined:
                self._reading.left_out[_ORPHANS] += orphans
        db.executescript("CREATE INDEX by_id ON synsets (id); CREATE INDEX by_ili ON synsets (ili) WHERE ili NOT NULL")

    def _add_entry(self, entry: LexicalEntry, lang: str | None, language: str) -> None:
        if not entry.lemma:
            if entry.senses:
                raise Fault("the entry has no lemma.", "Correct the entry.")
            return
        _check_synsets(entry)
        order = _PARTS_OF_SPEECH.get(entry.part_of_speech, len(_PARTS_OF_SPEECH))
        word = (entry.lexicon.id, entry.id, lang, language, entry.lemma, order, "\n".join(entry.forms))
        for position, sense in enumerate(entry.senses, 1):
            number = position if sense.number is None else sense.number
            self._senses.add(*word, sense.id, number, sense.synset, sense.count)
        if not entry.senses:
            self._senses.add(*word, None, None, None, None)
        self._reading.used["senses"] += len(entry.senses)

    def _extend_entry(self, entry: LexicalEntry) -> None:
        _check_synsets(entry)
        self._is_extended = True
        senses = [(entry.lexicon.extends, entry.id, s.id, s.number, s.synset, s.count) for s in entry.senses]
        insert_rows(self._db, "added_senses", senses)
        insert_rows(self._db, "added_forms", [(entry.id, form) for form in entry.forms])
        insert_rows(self._db, "added_counts", [(s.id, s.count) for s in entry.external_senses if s.count is not None])

    def _add_synset(self, synset: Synset, language: str) -> None:
        types = broader = ""
        for relation, target in synset.relations:
            if relation == "hypernym" and target:
                broader = f"{broader}\n{target}" if broader else target
            elif relation == "instance_hypernym" and target:
                types = f"{types}\n{target}" if types else target
        definitions = [(base_language(lang) if lang else language, text) for lang, text in synset.definitions]
        if synset.is_external:
            self._is_extended = True
            insert_rows(self._db, "added_definitions", [(synset.id, *definition) for definition in definitions])
            insert_rows(self._db, "added_relations", [(synset.id, types, broader)])
            return
        for its_language, text in definitions:
            self._synsets.add(synset.id, synset.ili, its_language, text, synset.first_member or "", types, broader)
        if not definitions:
            self._synsets.add(synset.id, synset.ili, None, None, synset.first_member or "", types, broader)


def _check_synsets(entry: LexicalEntry) -> None:
    for sense in entry.senses:
        if not sense.synset:
            raise Fault("the entry has a sense with no synset.", "Correct the entry.")
