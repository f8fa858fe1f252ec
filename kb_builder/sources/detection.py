"""Detecting a file's format from its first bytes."""

import json
import re
from collections.abc import Iterable
from contextlib import closing

from kb_builder.io.grids import TABLE_RULE
from kb_builder.io.parquet import is_parquet, parquet_rows
from kb_builder.io.streams import HEAD_BYTES, Source
from kb_builder.io.workbooks import is_workbook
from kb_builder.io.xml_elements import root_name
from kb_builder.sources.formats import BUILT_IN_FORMATS, EXPORTED_JSONL, EXPORTED_RDF, SourceFormat
from kb_builder.sources.registry import named_format
from kb_builder.sources.unread import WEB_PAGE, refuse_unread_format, unread_format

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
    ("jsonl", [r'"senses"\s*:(?!\s*")', r'"expression"\s*:|\A\s*\{\s*"senses"']),
    ("duel", [r'"subject_id"\s*:', r'"data"\s*:\s*\[']),
    ("wikiextractor", [r'"url"\s*:\s*"[^"]*\?curid=', r'"text"\s*:']),
    ("wiki-rows", [r'"identifier"\s*:\s*"?\d', r'"name"\s*:', r'"(?:in_language|is_part_of)"\s*:\s*\{']),
    ("wiki-rows", [r'"url"\s*:\s*"[^"]*\.wikipedia\.org', r'"id"\s*:\s*"?\d+\b', r'"title"\s*:', r'"text"\s*:']),
    ("json", []),
]
_XML_ROOTS = {"mediawiki": "mediawiki", "page": "mediawiki", "LexicalResource": "wn-lmf", "RDF": "rdf"}
_UNREAD_XML = {
    **dict.fromkeys(("html", "HTML"), WEB_PAGE),
    **dict.fromkeys(("martif", "tbx"), "a TBX termbase"),
    "Ontology": "OWL/XML",
    "TEI": "TEI",
}
_OBO = re.compile(r"(?:\s*!.*\n)*+\s*(?:format-version:|(?:[\w-]+:.*\n\s*)*+\[(?:Term|Typedef|Instance)\])")
_YAML_LINE = re.compile(
    r"""(?!(?:- )?\*\*)(?:---|\.\.\.|%YAML|[-?:]|(?:"[^"]*"|'[^']*'|[^\s"'<{\[|@][^\t|]*?) *:)(?: |$)"""
)
_LINES_JUDGED = 200
_QUOTED_CELL = re.compile(r'(?:^|[,;\t])"', re.MULTILINE)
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
    if "\n" not in text:
        text = text.replace("\r", "\n")
    if len(source.head) < HEAD_BYTES and _COMMENTS.fullmatch(text):
        return None
    found = (
        named
        or next((each for each in candidates if each.recognize and each.recognize(source)), None)
        or named_format(_built_in_format(source, text))
    )
    if found in _EXPORTS:
        signature, exported = _EXPORTS[found]
        return exported if signature in text else found
    return found


def _built_in_format(source: Source, text: str) -> str:
    """The name of the built-in format that the start of a file shows."""
    refuse_unread_format(source)
    if is_workbook(source.head):
        return "xlsx"
    if is_parquet(source):
        return _parquet_format(source)
    if "\0" in text:
        raise unread_format(source, "not text: it holds NUL characters")
    if _OBO.match(text):
        return "obo"
    if _JSON.match(text):
        return _json_format(text)
    if text.startswith("<doc id="):
        return "wikiextractor"
    is_markdown = "|" in text and TABLE_RULE.search(text)
    if _XML.match(text) and ((root := root_name(source)) in _XML_ROOTS or not is_markdown):
        if root not in _XML_ROOTS:
            name = _UNREAD_XML.get(root, "XML")
            raise unread_format(source, f"{name}, with the root <{root}>")
        return _XML_ROOTS[root]
    if _TURTLE.match(text):
        return "rdf"
    if _is_yaml(text):
        return "yaml"
    if is_markdown and not _has_table_in_a_cell(text):
        return "markdown"
    return "cn-dbpedia" if _CN_DBPEDIA.search(text) else "csv"


def _json_format(text: str) -> str:
    return next(name for name, patterns in _JSON_SIGNATURES if all(re.search(p, text) for p in patterns))


def _parquet_format(source: Source) -> str:
    """Parquet names its columns at its end, which only a file lets one look at."""
    if not source.is_file:
        return "parquet"
    with Source(source.path) as again, closing(parquet_rows(again)) as rows:
        first = json.dumps(next(rows, ""), default=str)
    return "wiki-rows" if _json_format(first) == "wiki-rows" else "parquet"


def _is_yaml(text: str) -> bool:
    """Whether the first lines that are not indented are keys or items. A table's title row may look like one."""
    lines = [line for line in text.splitlines() if line.strip() and not line.lstrip().startswith("#")][:_LINES_JUDGED]
    margin = min((len(line) - len(line.lstrip()) for line in lines), default=0)
    is_key = [bool(_YAML_LINE.match(line, margin)) for line in lines if not line[margin].isspace()]
    return bool(is_key) and is_key[0] and sum(is_key) > 0.9 * len(is_key)


def _has_table_in_a_cell(text: str) -> bool:
    """Whether the first Markdown table stands inside the quotation marks of a CSV cell."""
    before = TABLE_RULE.split(text, maxsplit=1)[0]
    return before.count('"') % 2 == 1 and _QUOTED_CELL.search(before) is not None
