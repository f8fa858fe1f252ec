"""RDF in any syntax as a stream of statements."""

import io
import re
from collections.abc import Iterator
from typing import IO, Any

from lxml import etree
from pyoxigraph import Quad, RdfFormat, parse

from kb_builder.io.json_records import starts_as_json
from kb_builder.io.options import ReadOptions
from kb_builder.io.reading import Fault, Reading
from kb_builder.io.streams import Source
from kb_builder.io.xml_elements import SAFE, declares_entities, xml_errors
from spacy_primal.errors import PrimalError

_TERM = r'(?:<[^\s>]*>|_:\S+|"(?:[^"\\\n]++|\\.)*+"(?:@[\w-]+|\^\^<[^\s>]*>)?)'
_STATEMENT_LINE = re.compile(rf"\s*(?:(?:{_TERM}\s*){{3,4}}\.\s*)?(?:#.*)?")
_DIRECTIVE = re.compile(r"\s*@?(?:prefix|base)\s", re.IGNORECASE)
_XML = re.compile(r"<(?:\?xml|!|[\w.:-]+\s)")
_DECLARATION = re.compile(r"""<\?xml\s[^>]*?encoding\s*=\s*["']([\w.-]+)["'][^>]*>""")
_LINES_JUDGED = 200


def _syntax(text: str) -> RdfFormat:
    """N-Quads reads N-Triples too, and TriG reads Turtle. The first is faster, and can skip a bad line."""
    if _XML.match(text):
        return RdfFormat.RDF_XML
    if starts_as_json(text):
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
