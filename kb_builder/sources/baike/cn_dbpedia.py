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
_OTHER_FACTS = -1
"""The predicate of a row whose value is a number of triples that are not kept."""


def read(sources: list[Source], reading: Reading) -> Iterator[Entry]:
    """Stream a sense for each name. Its triples may stand anywhere in the files."""
    with scratch_database("CREATE TABLE facts (key, predicate, value)") as db:
        for source in sources:
            insert_rows(db, "facts", _facts(source, reading))
        for name, rows in groupby(db.execute(sorted_by_key("facts", "predicate, value", as_met=False)), itemgetter(0)):
            facts: dict[str, str] = {}
            aliases: list[str] = []
            fact_count = 0
            for _, number, value in rows:
                fact_count += value if number == _OTHER_FACTS else 1
                if number >= len(DESCRIPTIONS):
                    aliases += listed_names(value)
                elif number != _OTHER_FACTS:
                    facts.setdefault(_PREDICATES[number], value)
            yield baike_entry(name, name, facts, fact_count, aliases, reading.default_lang)


def _facts(source: Source, reading: Reading) -> Iterator[tuple[str, int, str | int]]:
    """The triples that matter, and the number of a name's others, which also keeps a name with no description."""
    last, in_run, used, others = "", 0, 0, 0
    with source.text() as text:
        for number, line in enumerate(source.all_lines(text), 1):
            fields = line.split("\t", 2)
            if len(fields) == 3 and (name := fields[0].strip()):
                if name != last and in_run:
                    yield last, _OTHER_FACTS, in_run
                    in_run = 0
                if fields[1] in _NUMBERS:
                    used += 1
                    yield name, _NUMBERS[fields[1]], fields[2]
                else:
                    others += 1
                    in_run += 1
                last = name
            elif not line.isspace():
                fault = Fault("this is not a name, a predicate and a value between tabs.", "Correct the line.")
                reading.reject(fault.at(f"{source.name}, line {number}"), line)
    if in_run:
        yield last, _OTHER_FACTS, in_run
    reading.used["triples, as descriptions and aliases"] += used
    reading.used["triples, for their names alone"] += others
