"""A KB out: as RDF, or as the table that other linkers take."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

from kb_builder.flat.jsonl import write_jsonl
from kb_builder.flat.table import write_csv
from kb_builder.overwriting import EXPORT, check_output
from kb_builder.rdf.iris import DEFAULT_BASE, Iris
from kb_builder.rdf.mapping import kb_graph
from kb_builder.rdf.syntaxes import COMPRESSIONS, SYNTAXES, format_suffix, rdflib_graph, write_graph
from spacy_primal.errors import PrimalError
from spacy_primal.kb.store import KnowledgeBase
from spacy_primal.outputs import StrPath, result_stream
from spacy_primal.progress import SILENT, Progress

if TYPE_CHECKING:
    import rdflib

_STDOUT = Path("-")
_FLAT = {"jsonl": write_jsonl, "csv": write_csv}
FORMATS = (*SYNTAXES, *_FLAT)


def export(
    kb: KnowledgeBase | StrPath,
    output: StrPath,
    *,
    base: str = DEFAULT_BASE,
    format: str | None = None,
    progress: Progress = SILENT,
) -> None:
    """Stream a KB into a file that is put in place once it is whole. The same KB gives the same bytes.

    The file's suffixes give the format and the compression, as in `kb.nt.gz`; `format` overrules the first.
    `-` is standard output, by default in Turtle. IRIs that the sources did not give are minted under `base`.
    """
    target = Path(output)
    format = _format(target, format)
    iris = Iris(base)
    with _opened(kb) as store:
        check_output(target, EXPORT, [store.path])
        with result_stream(target) as stream:
            entries = iter(store) if stream.isatty() else progress.track(store, "Exporting", len(store))
            if format in _FLAT:
                _FLAT[format](entries, stream)
            else:
                write_graph(kb_graph(store.info, entries, iris), format, stream, progress)


def to_graph(kb: KnowledgeBase | StrPath, *, base: str = DEFAULT_BASE) -> "rdflib.Graph":
    """The triples that `export` writes, as an rdflib graph in memory."""
    with _opened(kb) as store:
        return rdflib_graph(kb_graph(store.info, store, Iris(base)))


@contextmanager
def _opened(kb: KnowledgeBase | StrPath) -> Iterator[KnowledgeBase]:
    if isinstance(kb, KnowledgeBase):
        yield kb
    else:
        with KnowledgeBase.open(kb) as store:
            yield store


def _format(target: Path, given: str | None) -> str:
    format = (given or ("ttl" if target == _STDOUT else format_suffix(target))).lower().removeprefix(".")
    if format in FORMATS:
        return format
    if given:
        raise PrimalError(f'There is no export format "{given}".\nChoose from {", ".join(FORMATS)}.')
    raise PrimalError(
        f"The name {target} does not say which format to write.\n"
        f"End it in .{', .'.join(FORMATS)}, and then {', '.join(COMPRESSIONS)} to compress it; or pass --format."
    )
