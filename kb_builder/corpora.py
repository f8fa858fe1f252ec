"""Reading running text."""

import re
from collections.abc import Iterator
from itertools import chain

import msgspec

from kb_builder.sources.streams import Sources, decode_json, numbered_lines, source_files


class _Document(msgspec.Struct):
    text: str


def read_corpus(sources: Sources, encoding: str | None = None) -> Iterator[str]:
    """Stream the documents of JSON Lines files (the key `text`) or of plain text (a document on each line)."""
    decoder = msgspec.json.Decoder(_Document)
    for path in source_files(sources):
        lines = numbered_lines(path, encoding)
        if (first := next(lines, None)) is None:
            continue
        is_json = re.match(r'\s*\{\s*"', first[1])
        for place, line in chain([first], lines):
            yield decode_json(place, line, decoder).text if is_json else line.strip()
