"""Facts about a description that hold in any language: its length, its dates, and how it uses the name."""

import re

import numpy as np

from spacy_primal._compute.arrays import FloatArray
from spacy_primal.ranking.layers.masking import CHARACTERS_READ, MASK, masked
from spacy_primal.ranking.protocol import Batch

_COUNTS, _YEARS, _FLAGS = 11, 3, 15
CUES = _COUNTS + _YEARS + _FLAGS

_TYPICAL_LOG_COUNTS = np.array([4.5, 0.7, 1, 1, 1, 0.5, 0.3, 0.1, 1.5, 0.5, 1], np.float32)
_NUMBERS = re.compile(r"[0-9][0-9,]{2,11}").findall
_QUOTES = frozenset("\"“'《〈「『«„<≪")
_BRACKETS = frozenset("([")
_MOST_PARTS = 8


def description_cues(batch: Batch) -> FloatArray:
    """(descriptions, CUES), each of about unit size."""
    texts = iter(masked(batch))
    rows = []
    for query in batch:
        parts = _parts(query.expression.casefold())
        rows += [_cues(query.expression, parts, description, next(texts)) for description in query.descriptions]
    cues = np.array(rows, np.float32)
    counts, years = cues[:, :_COUNTS], cues[:, _COUNTS : _COUNTS + _YEARS]
    counts[:] = np.log1p(counts) - _TYPICAL_LOG_COUNTS
    # A log, since a decade matters less the further back it is.
    years[:] = (np.log(np.maximum(2040 - years, 10)) - 3.7) * (years > 0)
    return cues


def _parts(name: str) -> list[str]:
    """What a literal sense's description tends to repeat of the name: its characters, or in an alphabet, its stems."""
    return [name[:4], name[:-3] or name, name[-4:]] if name.islower() else [*name[:_MOST_PARTS]] or [name]


def _cues(name: str, parts: list[str], description: str, text: str) -> tuple[float, ...]:
    """`text` is the masked description."""
    at = text.find(MASK)
    before = text[at - 1] if at > 0 else ""
    after = text[at + 1 : at + 3].lstrip()[:1] if at >= 0 else ""
    years, largest = [], 0
    for number in _NUMBERS(text):
        value = int(number.replace(",", ""))
        if 1000 <= value < 2100 and number[:4].isdigit():
            years.append(value)
        elif value > largest:
            largest = value
    places = [text.find(part) for part in parts]
    repeated = [place for place in places if place >= 0]
    lower, capital = name.lower(), name[:1].upper() + name[1:]
    return (
        len(text),
        text.count(MASK),
        max(at, 0),
        text.count(". ") + text.count("。"),
        text.count(",") + text.count("、"),
        text.count("("),
        text.count('"'),
        text.count(";"),
        len(name),
        len(years),
        largest**0.5,
        *((years[0], min(years), max(years)) if years else (0, 0, 0)),
        bool(years),
        at == 0,
        at < 0,
        before in _QUOTES,
        after in _BRACKETS,
        after in _QUOTES,
        text[:1] in _BRACKETS,
        lower != capital and lower in description,
        lower != capital and capital in description[1:],
        name in description,
        len(description) >= CHARACTERS_READ - 1,
        len(repeated) / len(parts),
        places[0] >= 0,
        places[-1] >= 0,
        bool(repeated) and min(repeated) < len(text) // 4 + 3,
    )
