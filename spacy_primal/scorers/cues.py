"""Facts about a description that hold in any language: its length, its dates, and how it uses the name."""

import re

import numpy as np

from spacy_primal.scorers.masking import CHARACTERS_READ, MASK, masked
from spacy_primal.scorers.protocol import Batch, FloatArray

CUES = 21

_NUMBERS = re.compile(r"[0-9][0-9,]{2,11}").findall
_QUOTES = frozenset("\"“'《〈「『«„<≪")
_TYPICAL_COUNTS = np.array([4.5, 0.7, 1, 1, 1, 0.5, 0.5, 1], np.float32)
_BRACKETS = frozenset("([")


def description_cues(batch: Batch) -> FloatArray:
    """(descriptions, cues), each of about unit size."""
    rows = []
    texts = iter(masked(batch))
    for query in batch:
        name = query.expression
        lower, capital = name.lower(), name[:1].upper() + name[1:]
        for description in query.descriptions:
            text = next(texts)
            at = text.find(MASK)
            before, after = text[at - 1 : at] if at > 0 else "", text[at + 1 : at + 3].lstrip()[:1] if at >= 0 else ""
            years, amounts = [], [0]
            for number in _NUMBERS(text):
                digits = number.rstrip(",")
                if len(digits) == 4 and "1000" <= digits < "2100" and digits.isdigit():
                    years.append(int(digits))
                else:
                    amounts.append(int(digits.replace(",", "")))
            cased = lower != capital
            rows.append(
                (
                    len(text),
                    text.count(MASK),
                    max(at, 0),
                    text.count(". ") + text.count("。"),
                    text.count(",") + text.count("、"),
                    text.count("("),
                    len(years),
                    max(amounts) ** 0.5,
                    2100 - years[0] if years else 1,
                    2100 - min(years, default=2099),
                    2100 - max(years, default=2099),
                    bool(years),
                    at == 0,
                    at < 0,
                    before in _QUOTES,
                    after in _BRACKETS,
                    after in _QUOTES,
                    cased and lower in description,
                    cased and capital in description[1:],
                    name in description,
                    len(description) >= CHARACTERS_READ - 1,
                )
            )
    raw = np.array(rows, np.float32)
    counts, ages, flags = np.log1p(raw[:, :8]), np.log((raw[:, 8:11] - 60).clip(min=10)), raw[:, 11:]
    dated = flags[:, :1]
    return np.hstack([counts - _TYPICAL_COUNTS, (ages - 3.7) * dated, flags])
