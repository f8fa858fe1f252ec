"""`kb_builder.export`."""

from dataclasses import dataclass
from pathlib import Path

from kb_builder.exports.entries import exported_entries
from kb_builder.exports.jsonl import write_jsonl
from kb_builder.exports.table import write_csv
from kb_builder.io.results import result_stream
from kb_builder.overwriting import EXPORT, check_output
from kb_builder.rdf.iris import DEFAULT_BASE, Iris
from kb_builder.rdf.mapping import kb_graph
from kb_builder.rdf.syntaxes import COMPRESSIONS, SYNTAXES, format_suffix, write_graph
from spacy_primal._compute.progress import SILENT, Progress
from spacy_primal._files.paths import StrPath
from spacy_primal.errors import PrimalError
from spacy_primal.kb.store import KnowledgeBase, opened

_STDOUT = Path("-")
_FLAT = {"jsonl": write_jsonl, "csv": write_csv}
FORMATS = (*SYNTAXES, *_FLAT)


@dataclass(frozen=True)
class ExportSummary:
    """What `export` wrote.

    Attributes:
        format: The format, such as `ttl`.
        entries: The number of entries.
        senses: The number of their senses.
    """

    format: str
    entries: int
    senses: int


def export(
    kb: KnowledgeBase | StrPath,
    output: StrPath,
    *,
    base: str = DEFAULT_BASE,
    format: str | None = None,
    progress: Progress = SILENT,
) -> ExportSummary:
    """Write a KB as RDF, JSON Lines or CSV, as `primal export` does. The same KB gives the same bytes.

    Args:
        kb: An open KB, or its path.
        output: The file, which is put in place once it is whole. Its suffixes give the format and the compression,
            as in `kb.nt.gz`. `-` is standard output, by default in Turtle.
        base: Where IRIs are minted, for entities whose source gave none.
        format: A suffix without its dot, such as `ttl`, `nt`, `jsonl` or `csv`. It overrules that of `output`.
        progress: Is told of the entries as they are written.

    Returns:
        The format and the totals.

    Raises:
        PrimalError: The KB cannot be read, the format is unknown, or `output` would replace something that cannot be
            made again.
    """
    target = Path(output)
    format = _format(target, format)
    iris = Iris(base)
    with opened(kb) as store:
        check_output(target, EXPORT, [store.path])
        with result_stream(target) as stream:
            entries = exported_entries(store)
            if not stream.isatty():
                entries = progress.track(entries, "Exporting", len(store))
            if format in _FLAT:
                _FLAT[format](entries, stream)
            else:
                write_graph(kb_graph(store, entries, iris), format, stream, progress)
        return ExportSummary(format, store.info.entries, store.info.senses)


def _format(target: Path, given: str | None) -> str:
    format = (given or ("ttl" if target == _STDOUT else format_suffix(target))).lower().removeprefix(".")
    if format in FORMATS:
        return format
    if given:
        raise PrimalError(f'There is no export format "{given}".\nChoose from {", ".join(FORMATS)}.')
    raise PrimalError(
        f"The name {target} does not say which format to write.\n"
        f"End it in .{', .'.join(FORMATS)}, and then {', '.join(COMPRESSIONS)} to compress it; or pass `format=`."
    )
