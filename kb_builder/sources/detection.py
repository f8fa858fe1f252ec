"""Detecting a file's format from its first bytes."""

import re
from collections.abc import Iterable

from kb_builder.io.streams import HEAD_BYTES, Source
from kb_builder.io.workbooks import is_workbook
from kb_builder.io.xml_elements import root_name
from kb_builder.sources.formats import BUILT_IN_FORMATS, EXPORTED_JSONL, EXPORTED_RDF, SourceFormat
from kb_builder.sources.registry import named_format
from spacy_primal.errors import PrimalError

# For a format that our own exports share with other files: the text that shows an export, and the export's format.
_EXPORTS = {
    BUILT_IN_FORMATS["rdf"]: ("urn:spacy-primal:", EXPORTED_RDF),
    BUILT_IN_FORMATS["jsonl"]: ('"export_version"', EXPORTED_JSONL),
}
# The first format all of whose patterns occur near the start of a JSON file. Inside a string, quotes are escaped.
_JSON_SIGNATURES = [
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


def detect_format(
    source: Source, named: SourceFormat | None, candidates: Iterable[SourceFormat]
) -> SourceFormat | None:
    """The format in which to read a file, or None if the file is empty.

    Args:
        source: The file.
        named: The format that the user named, if any.
        candidates: Formats that may recognize the file. They are asked before the built-in signatures, which take
            any JSON for flat JSON and any other text for a table.
    """
    text = source.head_text.lstrip()
    if len(source.head) < HEAD_BYTES and _COMMENTS.fullmatch(text):
        return None
    found = (
        named
        or next((each for each in candidates if each.recognize and each.recognize(source)), None)
        or named_format("xlsx" if is_workbook(source.head) else _text_format(source, text))
    )
    if found in _EXPORTS:
        signature, exported = _EXPORTS[found]
        return exported if signature in text else found
    return found


def _text_format(source: Source, text: str) -> str:
    """The name of the built-in format that the start of a text shows."""
    if "\0" in text:
        kind = "a tar archive" if source.head[257:262] == b"ustar" else "not text: it holds NUL characters"
        kind = "a database, such as a KB" if text.startswith("SQLite format") else kind
        raise PrimalError(f"{source.name} is {kind}.\nUnpack or export it, or give a source in a known format.")
    if _JSON.match(text):
        return next(name for name, patterns in _JSON_SIGNATURES if all(re.search(p, text) for p in patterns))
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
