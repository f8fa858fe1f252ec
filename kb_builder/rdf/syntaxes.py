"""Writing one graph in any of the five syntaxes."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import chain
from pathlib import Path
from typing import IO, NamedTuple, cast

import pyoxigraph

from kb_builder.rdf.notation import NAMESPACES, Notation, Turtle
from spacy_primal._compute.progress import SILENT, Progress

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
    if syntax == "jsonld":
        pyoxigraph.serialize(graph_quads(graph, Notation()), stream, pyoxigraph.RdfFormat.JSON_LD)
    elif syntax == "rdf":
        notation = _XmlSafe()
        output = cast(IO[bytes], _KeepingReturns(stream))
        pyoxigraph.serialize(
            graph_quads(graph, notation), output, pyoxigraph.RdfFormat.RDF_XML, prefixes=graph_prefixes(graph)
        )
        if notation.replaced:
            progress.note(
                f"XML cannot hold control characters, so {notation.replaced:,} became U+FFFD. "
                "The other syntaxes keep them."
            )
    else:
        if syntax == "ttl":
            stream.write(
                "".join(f"@prefix {name}: <{iri}> .\n" for name, iri in graph_prefixes(graph).items()).encode()
            )
        for chunk in graph.chunks(Turtle() if syntax == "ttl" else Notation(graph.name if syntax == "nq" else None)):
            stream.write(chunk.encode())


def graph_prefixes(graph: GraphText) -> dict[str, str]:
    """The namespaces that the graph uses, by prefix."""
    return {name: NAMESPACES[name] for name in graph.prefixes}


def graph_quads(graph: GraphText, notation: Notation) -> Iterator[pyoxigraph.Quad]:
    """The graph's statements, parsed from its text in a notation of N-Triples."""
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
