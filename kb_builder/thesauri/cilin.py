"""Tongyici Cilin: a class code and its words on each line."""

import re
from pathlib import Path

from kb_builder.sources.streams import numbered_lines
from spacy_primal.errors import BadRecord, PrimalError
from spacy_primal.linking.space.codes import Codebook
from spacy_primal.text import fold, standardize

# The extended edition goes on past the minor class (Aa01) to a paragraph, a line and a mark: Aa01A01=.
_LINE = re.compile(r"\s*(?P<minor>[A-Z][a-z]\d\d)(?:[A-Z](?:\d\d)?)?\s*[=#@\s](?P<words>.*)", re.DOTALL)


def read_cilin(path: Path, encoding: str | None = None) -> Codebook:
    """The minor classes. All three kinds of line count: synonyms (=), related words (#) and lone words (@)."""
    classes: dict[str, list[str]] = {}
    for place, line in numbered_lines(path, encoding):
        if (match := _LINE.match(standardize(line))) is None:
            raise BadRecord(
                place,
                "this line does not start with a Cilin class, such as Aa01A01=.",
                "Correct it. A thesaurus is Tongyici Cilin, a WN-LMF file or a folder of WordNet's data files.",
            )
        classes.setdefault(match["minor"], []).extend(fold(match["words"]).split())
    if not any(classes.values()):
        raise PrimalError(f"The thesaurus {path} holds no words.\nGive another, or leave it out to induce classes.")
    return Codebook.from_classes(classes)
