"""CN-DBpedia's triples: a name, a predicate and a value on each line, between tabs and with no quoting."""

from collections.abc import Iterator
from itertools import groupby
from operator import itemgetter

from kb_builder.io.reading import Fault, Reading
from kb_builder.io.scratch import insert_rows, scratch_database, sorted_by_key
from kb_builder.io.streams import Source
from kb_builder.sources.baike.pages import ALIASES, DESCRIPTIONS, baike_entry, listed_names
from spacy_primal.entries import Entry

_PREDICATES = (*DESCRIPTIONS, *ALIASES)
_NUMBERS = {predicate: number for number, predicate in enumerate(_PREDICATES)}
"""A number is stored and fetched faster than Chinese text."""
_NAME_ALONE = -1


def read(sources: list[Source], reading: Reading) -> Iterator[Entry]:
    """Stream a sense for each name. Its triples may stand anywhere in the files."""
    with scratch_database("CREATE TABLE facts (key, predicate, value)") as db:
        for source in sources:
            insert_rows(db, "facts", _facts(source, reading))
        for name, rows in groupby(db.execute(sorted_by_key("facts", "predicate, value", as_met=False)), itemgetter(0)):
            facts: dict[str, str] = {}
            aliases: list[str] = []
            for _, number, value in rows:
                if number >= len(DESCRIPTIONS):
                    aliases += listed_names(value)
                elif number != _NAME_ALONE:
                    facts.setdefault(_PREDICATES[number], value)
            yield baike_entry(name, name, facts, aliases, reading.default_lang)


def _facts(source: Source, reading: Reading) -> Iterator[tuple[str, int, str]]:
    """The triples that matter, and an empty one for each name, so that a name with no description is kept."""
    last, used, others = None, 0, 0
    with source.text() as text:
        for number, line in enumerate(source.all_lines(text), 1):
            fields = line.split("\t", 2)
            if len(fields) == 3 and (name := fields[0].strip()):
                if fields[1] in _NUMBERS:
                    used += 1
                    yield name, _NUMBERS[fields[1]], fields[2]
                else:
                    others += 1
                    if name != last:
                        yield name, _NAME_ALONE, ""
                last = name
            elif not line.isspace():
                fault = Fault("this is not a name, a predicate and a value between tabs.", "Correct the line.")
                reading.reject(fault.at(f"{source.name}, line {number}"), line)
    reading.used["triples, as descriptions and aliases"] += used
    reading.used["triples, for their names alone"] += others
