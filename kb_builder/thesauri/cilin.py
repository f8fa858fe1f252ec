"""Tongyici Cilin: a class code and its words on each line."""

import re

from kb_builder.io.encodings import text_encoding
from kb_builder.io.streams import Source
from spacy_primal.errors import BadRecord, PrimalError
from spacy_primal.linking.space.codes import Codebook
from spacy_primal.text import fold, standardize

# The extended edition goes on past the minor class (Aa01) to a paragraph, a line and a mark: Aa01A01=.
_LINE = re.compile(r"\s*(?P<minor>[A-Z][a-z]\d\d)(?:[A-Z](?:\d\d)?)?\s*[=#@\s](?P<words>.*)", re.DOTALL)
_HEADING = re.compile(r"\s*[A-Z](?:[a-z](?:\d\d[A-Z]?)?)?\s+[^\s=#@]+\s*")
"""A line that only names a class above the lines of words, as in `Bh 植物`."""


def read_cilin(source: Source) -> Codebook:
    """The minor classes. All three kinds of line count: synonyms (=), related words (#) and lone words (@)."""
    classes: dict[str, list[str]] = {}
    with source.text(encoding := text_encoding(source)) as text:
        has_marks = any(mark in standardize(source.head.decode(encoding, "ignore")) for mark in "=#@")
        for number, line in source.lines(text):
            match = _LINE.match(line := standardize(line))
            # The first edition has no marks, and there a minor class with one word looks like a heading.
            if (has_marks or match is None) and _HEADING.fullmatch(line):
                continue
            if match is None:
                raise BadRecord(
                    f"{source.name}, line {number}",
                    "this line does not start with a Cilin class, such as Aa01A01=.",
                    "Correct it. A thesaurus is Tongyici Cilin, a WN-LMF file or a folder of WordNet's data files.",
                )
            classes.setdefault(match["minor"], []).extend(fold(match["words"]).split())
    if not any(classes.values()):
        raise PrimalError(f"{source.name} holds no words.\nGive another thesaurus, or none to induce classes.")
    return Codebook.from_classes(classes)
