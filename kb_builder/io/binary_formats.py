"""Well-known binary formats, which hold neither a source nor plain text."""

import re

from kb_builder.io.streams import Source

_SIGNATURES = {
    "a database, such as a KB": rb"SQLite format 3\0",
    "a tar archive, which must be unpacked": rb"(?s:.){257}ustar(?:  )?\0",
    "a 7z or RAR archive, which must be unpacked": rb"7z\xbc\xaf|Rar!\x1a",
    "a Word document": rb"PK\x03\x04(?s:.)*?word/(?:_rels/)?document\.xml|\{\\rtf",
    "a PDF document": rb"%PDF-",
    "an Arrow or Feather file": rb"ARROW1\0|\xff\xff\xff\xff",
    "a Python pickle": rb"\x80[\x02-\x05]",
    "RDF in the binary form HDT": rb"\$HDT",
}


def binary_format(source: Source) -> str | None:
    """What to call the file in a message, if it is in one of these formats."""
    return next((name for name, signature in _SIGNATURES.items() if re.match(signature, source.head)), None)
