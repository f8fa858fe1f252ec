"""Surface features of a description that hold in any language: its length, its dates, and how it uses the name.

The name is the entry's expression. Saved weights expect the features in the order of the fields below.
"""

import re
from typing import NamedTuple

import numpy as np

from spacy_primal._compute.arrays import FloatArray
from spacy_primal.ranking.layers.masking import CHARACTERS_READ, MASK, masked
from spacy_primal.ranking.protocol import Batch


class _Counts(NamedTuple):
    """Features without an upper limit. The networks get their logarithms."""

    characters: float
    name_mentions: float
    name_offset: float
    sentence_ends: float
    commas: float
    brackets: float
    quotes: float
    semicolons: float
    name_length: float
    years: float
    root_of_largest_number: float


class _Years(NamedTuple):
    """The years that a description mentions, or zeros. The networks get the logarithms of their ages."""

    first: int = 0
    earliest: int = 0
    latest: int = 0


class _Indicators(NamedTuple):
    """Features between 0 and 1. The networks get them as they are."""

    has_year: bool
    starts_with_name: bool
    lacks_name: bool
    quote_before_name: bool
    bracket_after_name: bool
    quote_after_name: bool
    starts_with_bracket: bool
    name_in_lower_case: bool
    name_capitalised_inside: bool
    name_as_spelled: bool
    is_cut_short: bool
    share_of_parts_repeated: float
    repeats_first_part: bool
    repeats_last_part: bool
    repeats_part_early: bool


CUES = len(_Counts._fields + _Years._fields + _Indicators._fields)

_TYPICAL_LOG_COUNTS = _Counts(
    characters=4.5,
    name_mentions=0.7,
    name_offset=1,
    sentence_ends=1,
    commas=1,
    brackets=0.5,
    quotes=0.3,
    semicolons=0.1,
    name_length=1.5,
    years=0.5,
    root_of_largest_number=1,
)
_AGES_COUNTED_FROM, _LEAST_AGE, _TYPICAL_LOG_AGE = 2040, 10, 3.7
_NUMBER = re.compile(r"[0-9][0-9,]{2,11}")
_QUOTES = frozenset("\"“'《〈「『«„<≪")
_BRACKETS = frozenset("([")
_MOST_PARTS = 8


def description_cues(batch: Batch) -> FloatArray:
    """The features of each description, of shape (descriptions, CUES), each scaled to about unit size."""
    texts = iter(masked(batch))
    rows = []
    for query in batch:
        parts = _parts(query.expression.casefold())
        rows += [_cues(query.expression, parts, description, next(texts)) for description in query.descriptions]
    counts, years, indicators = (np.array(group, np.float32) for group in zip(*rows, strict=True))
    log_counts = np.log1p(counts) - np.array(_TYPICAL_LOG_COUNTS, np.float32)
    # A log, since a decade matters less the further back it is.
    log_ages = (np.log(np.maximum(_AGES_COUNTED_FROM - years, _LEAST_AGE)) - _TYPICAL_LOG_AGE) * (years > 0)
    return np.hstack([log_counts, log_ages, indicators])


def _parts(name: str) -> list[str]:
    """What a literal sense's description tends to repeat of the name: its characters, or in an alphabet, its stems."""
    return [name[:4], name[:-3] or name, name[-4:]] if name.islower() else [*name[:_MOST_PARTS]] or [name]


def _numbers(text: str) -> tuple[list[int], int]:
    """The numbers in a text that look like years, and the largest of the others."""
    years, largest = [], 0
    for number in _NUMBER.findall(text):
        value = int(number.replace(",", ""))
        if 1000 <= value < 2100 and number[:4].isdigit():
            years.append(value)
        elif value > largest:
            largest = value
    return years, largest


def _cues(name: str, parts: list[str], description: str, text: str) -> tuple[_Counts, _Years, _Indicators]:
    """The unscaled features of one description. `text` is the same description, case-folded and masked."""
    name_offset = text.find(MASK)
    before = text[name_offset - 1] if name_offset > 0 else ""
    after = text[name_offset + 1 : name_offset + 3].lstrip()[:1] if name_offset >= 0 else ""
    years, largest = _numbers(text)
    part_offsets = [text.find(part) for part in parts]
    repeated = [offset for offset in part_offsets if offset >= 0]
    lower, capital = name.lower(), name[:1].upper() + name[1:]
    counts = _Counts(
        characters=len(text),
        name_mentions=text.count(MASK),
        name_offset=max(name_offset, 0),
        sentence_ends=text.count(". ") + text.count("。"),
        commas=text.count(",") + text.count("、"),
        brackets=text.count("("),
        quotes=text.count('"'),
        semicolons=text.count(";"),
        name_length=len(name),
        years=len(years),
        root_of_largest_number=largest**0.5,
    )
    dates = _Years(first=years[0], earliest=min(years), latest=max(years)) if years else _Years()
    indicators = _Indicators(
        has_year=bool(years),
        starts_with_name=name_offset == 0,
        lacks_name=name_offset < 0,
        quote_before_name=before in _QUOTES,
        bracket_after_name=after in _BRACKETS,
        quote_after_name=after in _QUOTES,
        starts_with_bracket=text[:1] in _BRACKETS,
        name_in_lower_case=lower != capital and lower in description,
        name_capitalised_inside=lower != capital and capital in description[1:],
        name_as_spelled=name in description,
        is_cut_short=len(description) >= CHARACTERS_READ - 1,
        share_of_parts_repeated=len(repeated) / len(parts),
        repeats_first_part=part_offsets[0] >= 0,
        repeats_last_part=part_offsets[-1] >= 0,
        repeats_part_early=bool(repeated) and min(repeated) < len(text) // 4 + 3,
    )
    return counts, dates, indicators
