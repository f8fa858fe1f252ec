"""RDF in any syntax as a stream of statements, and as a table on disk in which to follow them."""

import io
import re
import sqlite3
from collections.abc import Container, Iterable, Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from functools import partial
from itertools import groupby, islice
from operator import itemgetter
from typing import IO, Any

import msgspec
from lxml import etree
from pyoxigraph import Literal, NamedNode, Quad, RdfFormat, parse

from kb_builder.io.options import ReadOptions
from kb_builder.io.reading import Fault, Reading
from kb_builder.io.scratch import Inserter, insert_rows, scratch_database
from kb_builder.io.spreading import fill_tables
from kb_builder.io.streams import Source
from kb_builder.io.xml_elements import SAFE, declares_entities, xml_errors
from spacy_primal.errors import PrimalError

Value = tuple[str, str | None]
"""A literal's text and language, or an IRI or `_:name` and None."""
Facts = dict[str, list[Value]]
"""What is stated of one subject, by predicate, in the order of the files and without repeats."""

_Run = list[tuple[str, Value]]
"""The predicates and objects of consecutive statements about one subject."""
_TERM = r'(?:<[^\s>]*>|_:\S+|"(?:[^"\\\n]++|\\.)*+"(?:@[\w-]+|\^\^<[^\s>]*>)?)'
_STATEMENT_LINE = re.compile(rf"\s*(?:(?:{_TERM}\s*){{3,4}}\.\s*)?(?:#.*)?")
_DIRECTIVE = re.compile(r"\s*@?(?:prefix|base)\s", re.IGNORECASE)
_XML = re.compile(r"<(?:\?xml|!|[\w.:-]+\s)")
_DECLARATION = re.compile(r"""<\?xml\s[^>]*?encoding\s*=\s*["']([\w.-]+)["'][^>]*>""")
_LINES_JUDGED = 200
_READ_AHEAD = 64
# Thesauri mostly state a link in both directions, and then the subject has it already. After its first byte, a run
# of one statement is that statement as it stands in any run.
_ADD_BACKLINKS = """
    INSERT INTO runs SELECT * FROM backlinks
    WHERE NOT EXISTS (SELECT 1 FROM runs WHERE subject = backlinks.subject AND instr(run, substr(backlinks.run, 2)))
    AND EXISTS (SELECT 1 FROM runs WHERE subject = backlinks.subject)
"""
_encode = msgspec.msgpack.Encoder().encode
_decode = msgspec.msgpack.Decoder(_Run).decode


def _syntax(text: str) -> RdfFormat:
    """N-Quads reads N-Triples too, and TriG reads Turtle. The first is faster, and can skip a bad line."""
    if _XML.match(text):
        return RdfFormat.RDF_XML
    if re.match(r'[\s\[]*\{\s*"', text):
        return RdfFormat.JSON_LD
    lines = text.split("\n")
    # The last line may be cut anywhere, as after a comma in a literal.
    if any(line.rstrip().endswith((";", ",", "[")) or _DIRECTIVE.match(line) for line in lines[:-1]):
        return RdfFormat.TRIG
    judged = lines[:_LINES_JUDGED]
    statements = sum(bool(_STATEMENT_LINE.fullmatch(line)) for line in judged)
    return RdfFormat.N_QUADS if 2 * statements > len(judged) else RdfFormat.TRIG


class _Utf8(io.RawIOBase):
    """Text as the UTF-8 that pyoxigraph needs, whatever it was saved in. XML is checked on the way.

    pyoxigraph would expand entities, and takes a file that is cut between two elements for a whole one.
    """

    def __init__(self, source: Source, text: IO[str], is_xml: bool) -> None:
        self._source = source
        self._text = text
        no_tree: Any = _NoTree()
        self._check = etree.XMLParser(target=no_tree, encoding="utf-8", **SAFE) if is_xml else None
        self._chunk = io.BytesIO()
        self._tail = b""

    def read(self, size: int = -1) -> bytes:
        if data := self._chunk.read(size):
            return data
        data = self._text.read(2**16).encode()
        if self._check is not None:
            if b"<!ENTITY" in self._tail + data:
                raise declares_entities(self._source)
            self._tail = data[-8:]
            with xml_errors(self._source):
                if data:
                    self._check.feed(data)
                else:
                    self._check.close()
                    self._check = None
        self._chunk = io.BytesIO(data)
        return self._chunk.read(size)


class _NoTree:
    def close(self) -> None:
        pass


def quads(source: Source, reading: Reading) -> Iterator[Quad]:
    """The statements of one file. IRIs are taken as they are, since large dumps hold invalid ones."""
    head = source.head_text.lstrip()
    syntax = _syntax(head)
    base = source.path.resolve().as_uri()
    declared = _DECLARATION.match(head)
    is_8_bit = not source.encoding and source.unicode_encoding == "utf-8"
    encoding = ReadOptions(encoding=declared[1]).encoding if declared and is_8_bit else None
    with source.text(encoding, newline="") as text:
        if declared:
            text.read(len(source.head_text) - len(head) + declared.end())  # what follows is handed on as UTF-8
        stream: Any = _Utf8(source, text, syntax == RdfFormat.RDF_XML)
        parser = parse(stream, syntax, base_iri=base, rename_blank_nodes=True, lenient=True)
        bad_line = None
        while True:
            try:
                yield from parser
                return
            except SyntaxError as error:
                place = source.name + (f", line {error.lineno}" if error.lineno else "")
                problem = re.sub(r"^Parser error [^:]*: ", "", error.msg).removesuffix(".")
                if "remote contexts" in problem:
                    raise PrimalError(
                        f"{place}: its @context is an address, and none is ever fetched.\nPut the context in the file."
                    ) from error
                if syntax != RdfFormat.N_QUADS:
                    raise PrimalError(f"{place}: broken RDF: {problem}.\nRepair the file.") from error
                if error.lineno != bad_line:
                    bad_line = error.lineno
                    reading.reject(Fault(f"broken RDF: {problem}.", "Correct the statement.").at(place))
            except MemoryError as error:
                raise PrimalError(
                    f"{source.name}: a term is longer than the limit of 16 MB.\nRepair the file."
                ) from error


class TripleTable:
    """Statements on disk, by subject."""

    def __init__(self, db: sqlite3.Connection) -> None:
        self._db = db
        self._near: dict[str, Facts] = {}
        self.statements = 0

    def resources(self, glob: str = "*", *, matching: bool = True) -> Iterator[tuple[str, Facts]]:
        """Each subject that matches, or does not, with its facts, in the order in which the subjects first appear."""
        rows = self._db.execute(
            "SELECT subject, later.run FROM runs AS first CROSS JOIN runs AS later USING (subject)"
            " WHERE (first.subject GLOB ?) = ?"
            " AND first.rowid = (SELECT min(rowid) FROM runs WHERE subject = first.subject) ORDER BY first.rowid",
            (glob, matching),
        )
        found = ((subject, _facts(runs)) for subject, runs in groupby(rows, itemgetter(0)))
        # What a resource refers to mostly stands near it, and then `describe` needs no query.
        while near := dict(islice(found, _READ_AHEAD)):
            self._near = near
            yield from near.items()

    def has_subject(self, glob: str) -> bool:
        """Whether some subject matches."""
        return bool(self._db.execute("SELECT 1 FROM runs WHERE subject GLOB ? LIMIT 1", (glob,)).fetchone())

    def mentions(self, text: str, ignored: Container[str] = ()) -> bool:
        """Whether some predicate or object holds this text, apart from statements with the `ignored` predicates."""
        with closing(self._db.execute("SELECT run FROM runs WHERE instr(run, ?)", (text.encode(),))) as rows:
            statements = (statement for (run,) in rows for statement in _decode(run) if statement[0] not in ignored)
            return any(text in predicate or text in value for predicate, (value, _) in statements)

    def describe(self, subject: str) -> Facts:
        """The facts of one subject."""
        query = "SELECT subject, run FROM runs WHERE subject = ? ORDER BY rowid"
        return self._near.get(subject) or _facts(self._db.execute(query, (subject,)))

    def _runs(
        self,
        statements: Iterable[Quad],
        keep: Container[str] | None,
        inverses: Mapping[str, str],
        backlinks: Mapping[str, str],
    ) -> Iterator[tuple[str, bytes]]:
        """Neighbouring statements about one subject share a row, since rows are what takes time."""
        subject, name, count = None, "", 0
        run: _Run = []
        turned = Inserter(self._db, "backlinks")
        for count, quad in enumerate(statements, 1):  # noqa: B007
            predicate = quad.predicate.value
            if keep is not None and predicate not in keep:
                if predicate in backlinks and type(start := quad.subject) is type(end := quad.object) is NamedNode:
                    turned.add(end.value, _encode([(backlinks[predicate], (start.value, None))]))
                continue
            if (term := quad.subject) != subject:
                if run:
                    yield name, _encode(run)
                subject, name, run = term, term.value if type(term) is NamedNode else str(term), []
            value = quad.object
            if type(value) is Literal:
                run.append((predicate, (value.value, value.language)))
            else:
                node = value.value if type(value) is NamedNode else str(value)
                run.append((predicate, (node, None)))
                if predicate in inverses:
                    yield node, _encode([(inverses[predicate], (name, None))])
        if run:
            yield name, _encode(run)
        turned.flush()
        self.statements += count


def _fill(
    keep: Container[str] | None,
    inverses: Mapping[str, str],
    backlinks: Mapping[str, str],
    db: sqlite3.Connection,
    sources: Sequence[Source],
    reading: Reading,
) -> int:
    """Store the statements of some files, and count them."""
    table = TripleTable(db)
    for source in sources:
        insert_rows(db, "runs", table._runs(quads(source, reading), keep, inverses, backlinks))
    return table.statements


def _facts(runs: Iterable[tuple[str, bytes]]) -> Facts:
    facts: Facts = {}
    repeated = set()
    for _, run in runs:
        for predicate, value in _decode(run):
            if predicate in facts:
                facts[predicate].append(value)
                repeated.add(predicate)
            else:
                facts[predicate] = [value]
    for predicate in repeated:
        facts[predicate] = list(dict.fromkeys(facts[predicate]))
    return facts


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
    with scratch_database("CREATE TABLE runs (subject, run); CREATE TABLE backlinks (subject, run)") as db:
        table = TripleTable(db)
        fill = partial(_fill, keep, inverses or {}, backlinks or {})
        table.statements = sum(fill_tables(db, fill, sources, sources, reading))
        db.execute("CREATE INDEX by_subject ON runs (subject)")
        db.execute(_ADD_BACKLINKS)
        yield table
