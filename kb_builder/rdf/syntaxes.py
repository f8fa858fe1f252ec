"""Writing one graph in any of the five syntaxes."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import chain
from pathlib import Path
from typing import IO, TYPE_CHECKING, NamedTuple, cast

from kb_builder.rdf.notation import NAMESPACES, Notation, Turtle
from spacy_primal.progress import SILENT, Progress

if TYPE_CHECKING:
    import pyoxigraph
    import rdflib

SYNTAXES = ("ttl", "nt", "nq", "jsonld", "rdf")
COMPRESSIONS = (".gz", ".bz2", ".xz", ".zst")

_NOT_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")


class GraphText(NamedTuple):
    """A graph that can be written in any notation."""

    name: str
    prefixes: Sequence[str]
    chunks: Callable[[Notation], Iterable[str]]
    """Streams the graph's text, whole resources at a time."""


def format_suffix(path: Path) -> str:
    """What a file's name says of its format: `nt` for `kb.nt.gz`."""
    return (path.with_suffix("") if path.suffix in COMPRESSIONS else path).suffix.lower().removeprefix(".")


def write_graph(graph: GraphText, syntax: str, stream: IO[bytes], progress: Progress = SILENT) -> None:
    """Write the graph in one of `SYNTAXES`."""
    import pyoxigraph

    if syntax == "jsonld":
        pyoxigraph.serialize(_quads(graph, Notation()), stream, pyoxigraph.RdfFormat.JSON_LD)
    elif syntax == "rdf":
        notation = _XmlSafe()
        output = cast(IO[bytes], _KeepingReturns(stream))
        pyoxigraph.serialize(_quads(graph, notation), output, pyoxigraph.RdfFormat.RDF_XML, prefixes=_prefixes(graph))
        if notation.replaced:
            progress.note(
                f"XML cannot hold control characters, so {notation.replaced:,} became U+FFFD. "
                "The other syntaxes keep them."
            )
    else:
        if syntax == "ttl":
            stream.write("".join(f"@prefix {name}: <{iri}> .\n" for name, iri in _prefixes(graph).items()).encode())
        for chunk in graph.chunks(Turtle() if syntax == "ttl" else Notation(graph.name if syntax == "nq" else None)):
            stream.write(chunk.encode())


def rdflib_graph(graph: GraphText) -> "rdflib.Graph":
    """The graph in memory."""
    import pyoxigraph
    import rdflib

    iris: dict[str, rdflib.URIRef] = {}

    def iri(node: object) -> rdflib.URIRef:
        value = cast(pyoxigraph.NamedNode, node).value
        return iris.get(value) or iris.setdefault(value, rdflib.URIRef(value))

    def term(node: object) -> rdflib.URIRef | rdflib.Literal:
        if not isinstance(node, pyoxigraph.Literal):
            return iri(node)
        plain = node.language or node.datatype.value == f"{NAMESPACES['xsd']}string"
        return rdflib.Literal(node.value, node.language, None if plain else iri(node.datatype))

    result = rdflib.Graph(identifier=rdflib.URIRef(graph.name), bind_namespaces="core")
    for name, namespace in _prefixes(graph).items():
        result.bind(name, namespace)
    for quad in _quads(graph, Notation()):
        result.add((iri(quad.subject), iri(quad.predicate), term(quad.object)))
    return result


def _prefixes(graph: GraphText) -> dict[str, str]:
    return {name: NAMESPACES[name] for name in graph.prefixes}


def _quads(graph: GraphText, notation: Notation) -> Iterator["pyoxigraph.Quad"]:
    import pyoxigraph

    return chain.from_iterable(
        pyoxigraph.parse(chunk, pyoxigraph.RdfFormat.N_TRIPLES) for chunk in graph.chunks(notation)
    )


class _XmlSafe(Notation):
    """N-Triples without the characters that XML 1.0 forbids even as references."""

    replaced = 0

    def text(self, value: str) -> str:
        value, replaced = _NOT_IN_XML.subn("\ufffd", value)
        self.replaced += replaced
        return Notation.text(value)


class _KeepingReturns:
    """pyoxigraph writes carriage returns raw, and an XML parser would read those as line feeds."""

    def __init__(self, stream: IO[bytes]) -> None:
        self._stream = stream
        self.flush = stream.flush

    def write(self, data: bytes) -> int:
        self._stream.write(data.replace(b"\r", b"&#13;"))
        return len(data)
