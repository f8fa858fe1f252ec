"""Files that are no source: formats that have no reader, and what a download has beside its data."""

import re

from kb_builder.io.binary_formats import binary_format
from kb_builder.io.streams import Source
from spacy_primal.errors import PrimalError

_READ = (
    "a table (CSV, TSV, Excel, OpenDocument, Parquet, or one in Markdown), JSON, YAML, OBO, RDF, WN-LMF, "
    "or a dump of Wikipedia, Wikidata, Wiktionary or Baidu Baike"
)
WEB_PAGE = "a web page, which a failed download may have left"
_SIGNATURES = {
    WEB_PAGE: rb"\s*<!doctype html",
    "a Git LFS pointer, and not the file that it stands for": rb"version https://git-lfs",
    "OWL in functional or Manchester syntax": rb"(?:\s*#.*\n)*+\s*(?:Prefix|Ontology)(?:\(|: +(?:\w*: +)?<)",
    "OBO Graphs JSON, which is published beside an .obo file": rb'\s*\{\s*"graphs"\s*:\s*\[\s*\{',
    "a Jupyter notebook": rb'\s*\{\s*"cells"\s*:\s*\[\s*\{\s*"(?:attachments|cell_type)"',
    "JavaScript": rb"(?:\s*//.*\n)*+\s*(?:(?:export )?(?:const|var|let) \w+|module\.exports) = |export default [\[{]",
    "LaTeX": rb"(?:\s*%.*\n)*+\s*\\[a-zA-Z]{3,}[\[{]",
    "BibTeX": rb"(?:\s*%.*\n)*+\s*@[a-zA-Z]+\{",
    "a gettext catalogue": rb'(?:\s*#.*\n)*+\s*msg(?:id|ctxt) "',
    "TOML or INI": rb'(?:\s*[#;].*\n)*+\s*(?:\[\[?[\w. "-]+\]\]?\s*\n\s*)?[\w."-]+ = \S',
    "an SQL dump": rb"(?:\s*(?:--|/\*).*\n)*+\s*(?:CREATE|DROP|INSERT|BEGIN|PRAGMA) \w+[ =;][^,\t\n]*[(;]",
}
_BY_SUFFIX = {".md": "Markdown with no table", ".rst": "reStructuredText", ".adoc": "AsciiDoc"}
_BESIDE_THE_DATA = re.compile(
    r"_SUCCESS|_(?:common_)?metadata|_(?:started|committed)_\d+|(?:dumpstatus|dataset_infos?|dataset_dict)\.json|"
    r"(?:.*[-_.])?(?:md5|sha\d+|check)sums?(?:\.(?:txt|json))?|.*\.(?:md5|sha\d+|crc|sig|asc)|"
    r"(?:readme|licen[cs]e|copying|changelog|contributing|(?-i:README|LICEN[CS]E)[-_.][\w-]+(?=\.))(?:\.(?:md|txt|rst))?|"
    r"citation\.cff|thumbs\.db|desktop\.ini",
    re.IGNORECASE,
)


def is_beside_the_data(file_name: str) -> bool:
    """Whether a file is named as a download's checksums, markers and notes are, or as Windows names its own."""
    return _BESIDE_THE_DATA.fullmatch(file_name) is not None


def refuse_unread_format(source: Source) -> None:
    """Raise an error that names the file's format, if that is a well-known one with no reader."""
    if name := binary_format(source):
        raise unread_format(source, name)
    for name, signature in _SIGNATURES.items():
        if re.match(signature, source.head):
            raise unread_format(source, name)


def unread_format(source: Source, name: str | None = None) -> PrimalError:
    """The error for a file that has no reader. `name` says what the file is; by default its suffix may."""
    name = name or _BY_SUFFIX.get(source.path.suffix.lower(), "in no format that can be read")
    return PrimalError(f"{source.name} is {name}.\nGive {_READ}. If it is one of those, name it with `format=`.")
