"""Encyclopedia titles that end in a qualifier."""

import re

from spacy_primal.text import HAN

_ROUND = r"\((?P<round>(?:[^()]|\([^()]*\))+)\)"
_WIDE = r"（(?P<wide>(?:[^（）]|（[^（）]*）)+)）"
# In Latin script a bracket without a space before it belongs to the name, as in f(x) and Iron(II).
_QUALIFIER = re.compile(rf"(?:(?<=[\s{HAN}]){_ROUND}|(?<=.){_WIDE})$")
_SQUARE_QUALIFIER = re.compile(r"(?<=.)\[([^\[\]]+)\]$")


def split_title(title: str, *, square: bool = False) -> tuple[str, str]:
    """The name and its qualifier, which may be empty: `Apple (band)`, 苹果（水果）, and with `square` 苹果[水果]."""
    if not title.endswith((")", "）", "]") if square else (")", "）")):
        return title, ""
    match = (_SQUARE_QUALIFIER if title[-1] == "]" else _QUALIFIER).search(title)
    if match is None or not (name := title[: match.start()].strip()):
        return title, ""
    return name, match[match.lastindex or 0].strip()
