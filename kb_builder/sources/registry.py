"""The formats, and telling them from a file's content."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from importlib import import_module

from kb_builder.io.files import Sources, source_files
from kb_builder.io.reading import Reading
from kb_builder.io.streams import HEAD_BYTES, Source
from kb_builder.io.workbooks import is_workbook
from kb_builder.io.xml_elements import root_name
from spacy_primal.entries import Entry
from spacy_primal.errors import PrimalError


@dataclass(frozen=True)
class Format:
    """A kind of source. Its module is imported when it is needed, and has `read(sources, reading)`."""

    title: str
    module: str
    whole: bool = False
    """Each record is a whole entry."""
    joined: bool = False
    """Records refer to each other across files, so the reader gets all of the files at once."""
    entity_ids: bool = False
    """Ids are known to name entities, and cannot be sense numbers."""

    def read(self, sources: list[Source], reading: Reading) -> Iterator[Entry]:
        """Stream the entries or parts of entries."""
        entries: Iterator[Entry] = import_module(f".{self.module}", __package__).read(sources, reading)
        return entries


_TABLE = Format("tabular data", "tables.spreadsheets")
FORMATS = {
    "jsonl": Format("JSON Lines entries", "jsonl", whole=True),
    "csv": _TABLE,
    "tsv": _TABLE,
    "xlsx": _TABLE,
    "json": Format("flat JSON", "tables.flat_json"),
    "mediawiki": Format("MediaWiki XML", "wiki.mediawiki", joined=True, entity_ids=True),
    "wikiextractor": Format("WikiExtractor output", "wiki.wikiextractor", joined=True, entity_ids=True),
    "wikidata": Format("Wikidata JSON", "wikidata.items", entity_ids=True),
    "rdf": Format("RDF", "rdf.resources", joined=True, entity_ids=True),
    "duel": Format("DuEL kb_data", "baike.duel", entity_ids=True),
    "cn-dbpedia": Format("CN-DBpedia triples", "baike.cn_dbpedia", joined=True, entity_ids=True),
    "wiktextract": Format("wiktextract JSON", "wiktextract", joined=True, entity_ids=True),
    "wn-lmf": Format("WN-LMF", "wordnet", joined=True, entity_ids=True),
}
# Our own exports, by the format that they share with other files and the sign near their start.
_EXPORTS = {
    "rdf": ("urn:spacy-primal:", Format("exported RDF", ".rdf.reader", entity_ids=True)),
    "jsonl": ('"export_version"', Format("exported JSON Lines", ".exports.jsonl", whole=True, entity_ids=True)),
}

# The first format all of whose patterns occur near the start of a JSON file. Inside a string, quotes are escaped.
_JSON_SIGNS = [
    ("rdf", [r'\A[\s\[]*\{\s*"@']),
    ("rdf", [r'"@graph"\s*:']),
    ("wikidata", [r'"labels"\s*:\s*\{', r'"language"\s*:', r'"id"\s*:\s*"[QP]\d']),
    ("wiktextract", [r'"lang_code"\s*:', r'"word"\s*:', r'"senses"\s*:']),
    ("jsonl", [r'"senses"\s*:']),
    ("duel", [r'"subject_id"\s*:', r'"data"\s*:\s*\[']),
    ("wikiextractor", [r'"url"\s*:\s*"[^"]*\?curid=', r'"text"\s*:']),
    ("json", []),
]
_XML_ROOTS = {"mediawiki": "mediawiki", "page": "mediawiki", "LexicalResource": "wn-lmf", "RDF": "rdf"}
_JSON = re.compile(r"""[\s\[]*\{|\[\s*\]\s*$|.*\n[\s\[]*\{\s*"[^"\n]+"\s*:""")  # the first line may be bad
_XML = re.compile(r"<(?:\?xml|!--|!DOCTYPE|(?:[\w.-]+:)?[\w.-]+\s|[\w.-]+>)")
_TURTLE = re.compile(r"(?:\s*#.*\n)*+\s*(?:@prefix\s|@base\s|(?i:prefix\s+\S*:|base)\s*<|(?:<[^\s<>]*>|_:\S+)\s+[<a])")
_COMMENTS = re.compile(r"(?:\s*#.*)*+\s*")
_CN_DBPEDIA = re.compile(r"^[^\t\n]+\t(?:BaiduCARD|BaiduTAG)\t", re.MULTILINE)


def detect(source: Source, named: str | None) -> Format | None:
    """The format that the user named, or else the one that the content shows. An empty file has none."""
    if named is not None and named.lower() not in FORMATS:
        raise PrimalError(f'"{named}" is no known format.\nName one of: {", ".join(FORMATS)}.')
    if is_workbook(source.head):
        return FORMATS[(named or "xlsx").lower()]
    text = source.head_text.lstrip()
    if len(source.head) < HEAD_BYTES and _COMMENTS.fullmatch(text):
        return None
    name = named.lower() if named else _text_format(source, text)
    return _EXPORTS[name][1] if name in _EXPORTS and _EXPORTS[name][0] in text else FORMATS[name]


def _text_format(source: Source, text: str) -> str:
    if "\0" in text:
        kind = "a tar archive" if source.head[257:262] == b"ustar" else "not text: it holds NUL characters"
        kind = "a database, such as a KB" if text.startswith("SQLite format") else kind
        raise PrimalError(f"{source.name} is {kind}.\nUnpack or export it, or give a source in a known format.")
    if _JSON.match(text):
        return next(name for name, signs in _JSON_SIGNS if all(re.search(sign, text) for sign in signs))
    if text.startswith("<doc id="):
        return "wikiextractor"
    if _XML.match(text):
        if (root := root_name(source)) not in _XML_ROOTS:
            raise PrimalError(
                f"{source.name} is XML or HTML with the root <{root}>.\n"
                "Give a MediaWiki dump, RDF/XML or WN-LMF; if a download made the file, check its address."
            )
        return _XML_ROOTS[root]
    if _TURTLE.match(text):
        return "rdf"
    return "cn-dbpedia" if _CN_DBPEDIA.search(text) else "csv"


@dataclass
class Batch:
    """Files that one reader takes together."""

    format: Format
    sources: list[Source]

    @property
    def name(self) -> str:
        """The files, for messages."""
        more = len(self.sources) - 1
        return self.sources[0].name + (f" and {more:,} more" if more else "")


def batches(paths: Sources, reading: Reading) -> list[Batch]:
    """Tell the format of every file before any is read, so that a stray file stops a long run at its start."""
    files = source_files(paths)
    found: list[Batch] = []
    joined: dict[Format, Batch] = {}
    for path in files:
        source = Source(path, reading.options.encoding)
        try:
            format_ = detect(source, reading.options.format)
        except PrimalError:
            source.release()
            raise
        if format_ is None or len(files) > 1:
            source.release()
        if format_ is None:
            reading.summary.notes.append(f"{source.name} is empty.")
            continue
        reading.summary.files[format_.title] += 1
        if format_ in joined:
            joined[format_].sources.append(source)
        else:
            found.append(Batch(format_, [source]))
            if format_.joined:
                joined[format_] = found[-1]
    return found
