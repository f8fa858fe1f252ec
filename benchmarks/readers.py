"""Each reader's speed beside the bare parser under it, and the speed and memory of grouping.

python -m benchmarks.readers [--megabytes 20] [FORMAT...]
"""

import argparse
import csv
import json
import tempfile
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from pathlib import Path

import msgspec
import mwparserfromhell
import pyarrow.parquet
import pyoxigraph
import yaml
from lxml import etree
from python_calamine import CalamineWorkbook
from xopen import xopen

from benchmarks import source_files
from benchmarks.measure import cpu_seconds, print_table, run_python
from kb_builder.io.reading import Reading
from kb_builder.sources.batches import batches

_GROUP = """
import sys
from kb_builder.io.summary import SourceSummary
from kb_builder.grouping.entries import group
from kb_builder.io.options import ReadOptions
for _ in group(sys.argv[1], ReadOptions(), SourceSummary()): pass
"""


def _lines(path: Path, mode: str = "rt") -> Iterator:
    with xopen(path, mode, threads=0) as file:
        yield from file


def _json_lines(path: Path) -> Iterable:
    return map(msgspec.json.decode, _lines(path, "rb"))


def _wikidata(path: Path) -> Iterable:
    return (msgspec.json.decode(line.rstrip(b",\n")) for line in _lines(path, "rb") if len(line) > 2)


def _json_array(path: Path) -> Iterable:
    with xopen(path, "rb", threads=0) as file:
        return json.load(file)


def _yaml_events(path: Path) -> Iterator:
    with xopen(path, "rb", threads=0) as file:
        yield from yaml.parse(file, yaml.CBaseLoader)


def _parquet_rows(path: Path) -> Iterable:
    return (batch.to_pylist() for batch in pyarrow.parquet.ParquetFile(path).iter_batches(use_threads=False))


def _xml(path: Path, tags: tuple[str, ...]) -> Iterator:
    with xopen(path, "rb", threads=0) as file:
        for _, element in etree.iterparse(file, tag=tags):
            yield element
            element.clear()


def _rdf(path: Path, syntax: pyoxigraph.RdfFormat) -> Iterator:
    with xopen(path, "rb", threads=0) as file:
        yield from pyoxigraph.parse(file, syntax)


def _sheet(path: Path) -> Iterable:
    return CalamineWorkbook.from_path(path).get_sheet_by_index(0, load_merged_cells=False).iter_rows()


def _wikitexts(path: Path) -> Iterable[str]:
    return (page.findtext("{*}revision/{*}text") or "" for page in _xml(path, ("{*}page",)))


BARE_PARSERS: dict[str, tuple[str, Callable[[Path], Iterable]]] = {
    "JSON Lines": ("msgspec", _json_lines),
    "CSV": ("csv", lambda path: csv.reader(_lines(path))),
    "Excel": ("calamine", _sheet),
    "JSON array": ("json", _json_array),
    "Flat JSON Lines": ("msgspec", _json_lines),
    "Keyed JSON": ("json", _json_array),
    "YAML": ("libyaml", _yaml_events),
    "Markdown": ("csv", lambda path: csv.reader(_lines(path), delimiter="|", quoting=csv.QUOTE_NONE)),
    "Parquet": ("pyarrow", _parquet_rows),
    "OBO": ("lines", _lines),
    "Wikipedia as rows": ("msgspec", _json_lines),
    "MediaWiki, long pages": ("lxml", _wikitexts),
    "MediaWiki, short pages": ("lxml", _wikitexts),
    "WikiExtractor": ("lines", _lines),
    "Wikidata": ("msgspec", _wikidata),
    "SKOS": ("pyoxigraph", partial(_rdf, syntax=pyoxigraph.RdfFormat.RDF_XML)),
    "OntoLex": ("pyoxigraph", partial(_rdf, syntax=pyoxigraph.RdfFormat.N_TRIPLES)),
    "DBpedia": ("pyoxigraph", partial(_rdf, syntax=pyoxigraph.RdfFormat.N_TRIPLES)),
    "DBpedia, bzip2": ("pyoxigraph", partial(_rdf, syntax=pyoxigraph.RdfFormat.N_TRIPLES)),
    "DuEL": ("msgspec", _json_lines),
    "CN-DBpedia": ("csv", lambda path: csv.reader(_lines(path), delimiter="\t", quoting=csv.QUOTE_NONE)),
    "wiktextract": ("msgspec", _json_lines),
    "WN-LMF": ("lxml", partial(_xml, tags=("LexicalEntry", "Synset"))),
}


def read(path: Path) -> Iterator:
    """All that comes before grouping: telling the format, parsing, cleaning and joining."""
    reading = Reading()
    for batch in batches(path, reading):
        yield from batch.format.read(batch.sources, reading)


def _whole_pages(path: Path) -> Iterable[str]:
    return (mwparserfromhell.parse(text).strip_code() for text in _wikitexts(path))


def _speed(job: Callable[[Path], Iterable], path: Path, size: int, repeats: int) -> float:
    return size / 1e6 / cpu_seconds(lambda: deque(job(path), maxlen=0), repeats)


def _write(name: str, path: Path, size: int) -> int:
    if name == "Excel":
        return source_files.write_workbook(path, size)
    if name == "Parquet":
        return source_files.write_parquet(path, size)
    if name.startswith("DBpedia"):
        return source_files.write_dbpedia(path, size, "bz2" if name.endswith("bzip2") else "gz")
    return source_files.write(name, path, size)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--megabytes", type=int, default=20)
    parser.add_argument("formats", nargs="*", default=list(BARE_PARSERS))
    arguments = parser.parse_args()
    readers = [["Format", "Bare parser", "Small: MB/s (ratio)", "Large: MB/s (ratio)", "Grouped MB/s", "Peak MB"]]
    wikis = [["Dump", "mwparserfromhell MB/s", "reader MB/s", "times as fast"]]
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "source.xlsx")  # calamine goes by the suffix, and the others by the content
        for name in arguments.formats:
            library, bare = BARE_PARSERS[name]
            size = _write(name, path, 0)
            floor, ours = _speed(bare, path, size, 3), _speed(read, path, size, 3)
            row = [name, library, f"{ours:.0f} ({floor / ours:.1f})"]
            if name.startswith("MediaWiki"):
                whole = _speed(_whole_pages, path, size, 1)
                wikis.append([name, f"{whole:.1f}", f"{ours:.0f}", f"{ours / whole:.0f}"])
            size = _write(name, path, arguments.megabytes * 10**6)
            floor, ours = _speed(bare, path, size, 1), _speed(read, path, size, 1)
            used = run_python("-c", _GROUP, path)
            row.append(f"{ours:.0f} ({floor / ours:.1f})")
            readers.append([*row, f"{size / 1e6 / used.cpu_seconds:.0f}", f"{used.peak_megabytes:.0f}"])
    print_table(readers)
    if wikis[1:]:
        print_table(wikis)


if __name__ == "__main__":
    main()
