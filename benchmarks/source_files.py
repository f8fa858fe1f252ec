"""A small real file of each source format, and a large one made of renamed copies of its records."""

import csv
import io
import json
import re
import zipfile
from collections.abc import Callable, Iterator
from itertools import count
from pathlib import Path
from typing import NamedTuple

import pyarrow.json
import pyarrow.parquet
from openpyxl import Workbook
from xopen import xopen

from benchmarks.measure import SHARED

FORMATS = SHARED / "formats"
_ENTRIES = SHARED / "data/ranking/en-wiki/train.jsonl.gz"


class Layout(NamedTuple):
    """A file as its start, its records and its end. `renamed` matches what a copy's number is put after."""

    start: str
    records: str
    end: str
    renamed: str


def _text(path: Path) -> str:
    with xopen(path, "rt", threads=0) as file:
        return file.read()


def _between(path: Path, first: str, last: str, renamed: str, joint: str = "") -> Layout:
    text = _text(path)
    start, end = text.index(first), text.rindex(last)
    return Layout(text[:start], text[start:end] + joint, text[end:], renamed)


def _rows() -> list[dict[str, str]]:
    entries = map(json.loads, _text(_ENTRIES).splitlines())
    return [
        {"expression": f"{entry['expression']}@@", "id": f"{sense['id']}@@", "description": sense["description"]}
        for entry in entries
        for sense in entry["senses"]
    ]


def _csv() -> Layout:
    text = io.StringIO()
    csv.writer(text).writerows(row.values() for row in _rows())
    return Layout("expression,id,description\r\n", text.getvalue(), "", "@@")


def _json_array() -> Layout:
    return Layout("[", json.dumps(_rows(), indent=1)[1:-2] + ",", '{"expression": "a", "description": "b"}]', "@@")


def _filled(template: str, start: str = "", end: str = "") -> Layout:
    """The rows in a format of their own. Its template takes the three fields as JSON strings."""
    fields = ({name: json.dumps(text, ensure_ascii=False) for name, text in row.items()} for row in _rows())
    return Layout(start, "".join(map(template.format_map, fields)), end, "@@")


def _markdown() -> Layout:
    cells = ([" ".join(cell.replace("|", " ").split()) for cell in row.values()] for row in _rows())
    return Layout("| term | id | gloss |\n|-|-|-|\n", "".join(f"| {' | '.join(row)} |\n" for row in cells), "", "@@")


def _wiki_rows() -> Layout:
    pages = map(json.loads, _text(FORMATS / "wikiextractor/en-json-wiki_00").splitlines())
    url = "https://en.wikipedia.org/wiki/"
    rows = (page | {"url": url + page["title"], "title": page["title"] + "@@"} for page in pages)
    return Layout("", "".join(json.dumps(row) + "\n" for row in rows), "", "@@")


def _lines(renamed: str, *paths: Path) -> Layout:
    return Layout("", "".join(_text(path).rstrip("\n") + "\n" for path in paths), "", renamed)


def _wikidata() -> Layout:
    path = FORMATS / "wikidata-json/20151109-1000-entities.json.bz2"
    layout = _between(path, "{", "\n]", r'"(?:id":"|language":"(?:en|zh)[\w-]*","value":")\w+', ",\n")
    return layout._replace(end='{"id":"P0"}\n]\n')


_ENWIKI = FORMATS / "mediawiki-xml/enwiki-latest-pages-articles1.xml-p000000010p000030302-shortened.bz2"
_WIKI_NAMES = r'<title>[^<(]*[^<( ]|<redirect title="[^"(]*[^"( ]|\[\[[^\[\]|:(]*[^\[\]|:( ](?=[\]|]| \()'
_WORDNET = FORMATS / "wordnet-lmf/wn-noun.time.xml.gz"

LAYOUTS: dict[str, Callable[[], Layout]] = {
    "JSON Lines": lambda: _lines(r'"(?:expression|id|primal)": "[^"\\]*', _ENTRIES),
    "CSV": _csv,
    "JSON array": _json_array,
    "Flat JSON Lines": lambda: Layout("", "".join(json.dumps(row) + "\n" for row in _rows()), "", "@@"),
    "Keyed JSON": lambda: _filled('{id}: {{"term": {expression}, "gloss": {description}}},\n', "{\n", '"a": "b"}'),
    "YAML": lambda: _filled("- term: {expression}\n  id: {id}\n  gloss: {description}\n"),
    "Markdown": _markdown,
    "OBO": lambda: _filled("[Term]\nid: {id}\nname: {expression}\ndef: {description} []\n\n"),
    "Wikipedia as rows": _wiki_rows,
    "MediaWiki, long pages": lambda: _between(_ENWIKI, "<page>", "</mediawiki>", _WIKI_NAMES),
    "MediaWiki, short pages": lambda: _between(
        FORMATS / "mediawiki-xml/ltgwiki-pages-articles.xml.bz2", "<page>", "</mediawiki>", _WIKI_NAMES
    ),
    "WikiExtractor": lambda: _lines(r'(?m)^<doc .* title="[^"]*', FORMATS / "wikiextractor/simple-wiki_00"),
    "Wikidata": _wikidata,
    "SKOS": lambda: _between(
        FORMATS / "rdf/UAT.rdf.gz", "<rdf:Description", "</rdf:RDF>", r'/uat/[\w-]+(?=")|Label xml:lang="en">\w+'
    ),
    "OntoLex": lambda: _lines(r'mwsa#[^>]*|label> "\w+', FORMATS / "rdf/mwsa-right_en.nt.gz"),
    "DBpedia": lambda: _lines(
        r'/resource/[^>]*|label> "\w+', FORMATS / "rdf/labels_en.ttl.bz2", FORMATS / "rdf/short_abstracts_en.ttl.bz2"
    ),
    "DuEL": lambda: _lines(r'"subject(?:_id)?": "[^"\\]*|"alias": \["[^"\\]*', FORMATS / "baike/kb_data"),
    "CN-DBpedia": lambda: _lines(r"(?m)^[^\t\n]+", FORMATS / "baike/cn-dbpedia-sample.txt"),
    "wiktextract": lambda: _lines(r'(?m)^\{"word": "\w+', FORMATS / "wiktionary-jsonl/en-en-extract.jsonl"),
    "WN-LMF": lambda: _between(_WORDNET, "<LexicalEntry", "</Lexicon>", r'(?:id|synset|writtenForm)="[^"]*'),
}


def _copies(layout: Layout, first: int = 0) -> Iterator[bytes]:
    pieces = re.sub(layout.renamed, lambda match: match[0].removesuffix("@@") + "\0", layout.records).encode()
    for number in count(first):
        yield pieces.replace(b"\0", b"x%d" % number if number else b"")


def write(name: str, path: Path, size: int, compression: str | None = "gz", first_copy: int = 0) -> int:
    """Write the sample, repeated until it has `size` bytes unpacked. Returns the number that it has.

    The parts of one dump must have different copies, which `first_copy` numbers.
    """
    layout = LAYOUTS[name]()
    with xopen(path, "wb", threads=0, format=compression) as file:
        written = file.write(layout.start.encode())
        for copy in _copies(layout, first_copy):
            written += file.write(copy)
            if written >= size:
                break
        return written + file.write(layout.end.encode())


def write_dbpedia(path: Path, size: int, compression: str) -> int:
    """Write all the labels and then all the abstracts, as they are read from DBpedia's separate files."""
    size = write("DBpedia", path, size, None)
    lines = sorted(path.read_bytes().splitlines(keepends=True), key=lambda line: b"#label>" not in line)
    with xopen(path, "wb", threads=0, format=compression) as file:
        file.write(b"".join(lines))
    return size


def write_parquet(path: Path, size: int) -> int:
    """Write the flat records as Parquet. Returns the size that they have as JSON Lines."""
    size = write("Flat JSON Lines", path, size, None)
    pyarrow.parquet.write_table(pyarrow.json.read_json(path), path)
    return size


def write_workbook(path: Path, size: int) -> int:
    """Write the CSV sample's rows as a workbook. Returns the size of its unpacked XML."""
    book = Workbook(write_only=True)
    sheet, layout, written = book.create_sheet(), _csv(), 0
    sheet.append(layout.start.strip().split(","))
    for copy in _copies(layout):
        for row in csv.reader(io.StringIO(copy.decode(), newline="")):
            sheet.append(row)
            written += sum(map(len, row)) + 150  # about what the tags of a row take
        if written >= size:
            break
    book.save(path)
    with zipfile.ZipFile(path) as archive:
        return sum(member.file_size for member in archive.infolist())
