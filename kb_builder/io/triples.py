"""RDF statements in a table on disk, in which to follow them."""

import sqlite3
from collections.abc import Container, Iterable, Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from typing import NamedTuple

import msgspec
from pyoxigraph import Literal, NamedNode, Quad

from kb_builder.io.quads import quads
from kb_builder.io.reading import Reading
from kb_builder.io.scratch import Inserter, insert_rows, scratch_database
from kb_builder.io.spreading import fill_tables
from kb_builder.io.streams import Source

Value = tuple[str, str | None]
"""A literal's text and language, or an IRI or `_:name` and None."""
Facts = dict[str, list[Value]]
"""What is stated of one subject, by predicate, in the order of the files and without repeats."""

_GrownLists = dict[int, list[Value]]
"""By their `id`, the lists that have grown and so may hold repeats. Searching at each addition would be quadratic."""

# Statements about a subject mostly stand near each other, and near those about what it refers to.
_STATEMENTS_AT_ONCE = 1000
_SUBJECTS_AT_ONCE = 256

# A run is the facts of a subject from one stretch of a file. A backlink is one fact that was turned round.
_SCHEMA = "CREATE TABLE runs (subject, run); CREATE TABLE backlinks (subject, run)"
# `later` lists the runs of a subject after its first.
_INDEX = """
    CREATE INDEX by_subject ON runs (subject);
    INSERT INTO runs SELECT * FROM backlinks WHERE subject IN (SELECT subject FROM runs);
    CREATE TABLE later (run INTEGER PRIMARY KEY, first INTEGER);
    INSERT INTO later SELECT runs.rowid, first FROM (
        SELECT subject, min(rowid) AS first FROM runs GROUP BY subject HAVING count(*) > 1
    ) CROSS JOIN runs USING (subject) WHERE runs.rowid > first;
    CREATE INDEX by_first ON later (first);
"""
_RESOURCES = """
    SELECT own.subject, own.run, (SELECT run FROM runs WHERE rowid = later.run)
    FROM runs AS own LEFT JOIN later ON later.first = own.rowid
    WHERE own.rowid NOT IN (SELECT run FROM later) AND (own.subject GLOB ?) = ? ORDER BY own.rowid
"""
_encode = msgspec.msgpack.Encoder().encode
_decode = msgspec.msgpack.Decoder(Facts).decode


class TripleTable:
    """Statements on disk, by subject.

    Attributes:
        statements: How many the files hold, with those that were not kept.
    """

    def __init__(self, db: sqlite3.Connection, statements: int) -> None:
        self._db = db
        self._near: dict[str, Facts] = {}
        self.statements = statements

    def resources(self, glob: str = "*", *, matching: bool = True) -> Iterator[tuple[str, Facts]]:
        """Each subject that matches, or does not, with its facts, in the order in which the subjects first appear."""
        near: dict[str, Facts] = {}
        grown: _GrownLists = {}
        for subject, first, later in self._db.execute(_RESOURCES, (glob, matching)):
            if (facts := near.get(subject)) is None:
                if len(near) == _SUBJECTS_AT_ONCE:
                    yield from self._read_ahead(near, grown)
                    near = {}
                facts = near[subject] = _decode(first)
            if later:
                _add_run(facts, later, grown)
        yield from self._read_ahead(near, grown)

    def _read_ahead(self, near: dict[str, Facts], grown: _GrownLists) -> Iterable[tuple[str, Facts]]:
        """Keep these resources at hand, so that `describe` needs no query for them."""
        _drop_repeats(grown)
        self._near = near
        return near.items()

    def has_subject(self, glob: str) -> bool:
        """Whether some subject matches."""
        return bool(self._db.execute("SELECT 1 FROM runs WHERE subject GLOB ? LIMIT 1", (glob,)).fetchone())

    def mentions(self, text: str, ignored: Container[str] = ()) -> bool:
        """Whether some predicate or object holds this text, apart from statements with the `ignored` predicates."""
        with closing(self._db.execute("SELECT run FROM runs WHERE instr(run, ?)", (text.encode(),))) as rows:
            facts = (fact for (run,) in rows for fact in _decode(run).items() if fact[0] not in ignored)
            return any(text in predicate or text in value for predicate, values in facts for value, _ in values)

    def describe(self, subject: str) -> Facts:
        """The facts of one subject."""
        if (facts := self._near.get(subject)) is None:
            facts = {}
            grown: _GrownLists = {}
            for (run,) in self._db.execute("SELECT run FROM runs WHERE subject = ? ORDER BY rowid", (subject,)):
                _add_run(facts, run, grown)
            _drop_repeats(grown)
        return facts


def _add_run(facts: Facts, run: bytes, grown: _GrownLists) -> None:
    for predicate, values in _decode(run).items():
        if (known := facts.setdefault(predicate, values)) is not values:
            known += values
            grown[id(known)] = known


def _drop_repeats(grown: _GrownLists) -> None:
    for values in grown.values():
        values[:] = dict.fromkeys(values)
    grown.clear()


class _Loader(NamedTuple):
    """Fills the tables. The fields are the arguments of `triple_table`."""

    keep: Container[str] | None
    inverses: Mapping[str, str]
    backlinks: Mapping[str, str]

    def fill(self, db: sqlite3.Connection, sources: Sequence[Source], reading: Reading) -> int:
        """Store the statements of some files, and count them."""
        return sum(self._store(db, quads(source, reading)) for source in sources)

    def _store(self, db: sqlite3.Connection, statements: Iterable[Quad]) -> int:
        keep, inverses, backlinks = self
        turned = Inserter(db, "backlinks")
        runs: dict[str, Facts] = {}
        grown: _GrownLists = {}

        def flush() -> None:
            _drop_repeats(grown)
            insert_rows(db, "runs", zip(runs, map(_encode, runs.values()), strict=True))
            runs.clear()

        subject, name, count, limit = None, "", 0, 0
        facts: Facts = {}
        for count, quad in enumerate(statements, 1):
            predicate = quad.predicate.value
            if keep is not None and predicate not in keep:
                if predicate in backlinks and type(start := quad.subject) is type(end := quad.object) is NamedNode:
                    turned.add(end.value, _encode({backlinks[predicate]: [(start.value, None)]}))
                continue
            if (term := quad.subject) != subject:
                if count > limit:
                    flush()
                    limit = count + _STATEMENTS_AT_ONCE
                subject, name = term, term.value if type(term) is NamedNode else str(term)
                facts = runs.setdefault(name, {})
            value: Value
            if type(node := quad.object) is Literal:
                value = node.value, node.language
            else:
                value = node.value if type(node) is NamedNode else str(node), None
                if predicate in inverses:
                    known = runs.setdefault(value[0], {}).setdefault(inverses[predicate], [])
                    known.append((name, None))
                    grown[id(known)] = known
            if predicate not in facts:
                facts[predicate] = [value]
            elif value != (known := facts[predicate])[-1]:
                known.append(value)
                grown[id(known)] = known
        flush()
        turned.flush()
        return count


@contextmanager
def triple_table(
    sources: Sequence[Source],
    reading: Reading,
    keep: Container[str] | None = None,
    inverses: Mapping[str, str] | None = None,
    backlinks: Mapping[str, str] | None = None,
) -> Iterator[TripleTable]:
    """The statements of all the files, whatever their graph.

    Args:
        sources: The files.
        reading: Where bad statements go.
        keep: The predicates to take. By default all are taken.
        inverses: For a kept predicate, the one with which its statements are also stated the other way round.
        backlinks: For a predicate that is not kept, the one with which its statements are stated the other way
            round. They only add to subjects that the files describe, and leave the order of the subjects alone.
    """
    with scratch_database(_SCHEMA) as db:
        loader = _Loader(keep, inverses or {}, backlinks or {})
        statements = sum(fill_tables(db, loader.fill, sources, sources, reading))
        db.executescript(_INDEX)
        yield TripleTable(db, statements)
