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


def _copies(layout: Layout) -> Iterator[bytes]:
    pieces = re.sub(layout.renamed, lambda match: match[0].removesuffix("@@") + "\0", layout.records).encode()
    yield pieces.replace(b"\0", b"")
    for number in count(1):
        yield pieces.replace(b"\0", b"x%d" % number)


def write(name: str, path: Path, size: int, compression: str = "gz") -> int:
    """Write the sample, repeated until it has `size` bytes unpacked. Returns the number that it has."""
    layout = LAYOUTS[name]()
    with xopen(path, "wb", threads=0, format=compression) as file:
        written = file.write(layout.start.encode())
        for copy in _copies(layout):
            written += file.write(copy)
            if written >= size:
                break
        return written + file.write(layout.end.encode())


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
