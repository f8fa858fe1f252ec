"""Features of how a description first uses the expression: as its subject's name, or as a part of a longer name.

They mean the same in any language. Saved weights expect them in the order of the fields below.
"""

import re
from typing import NamedTuple

import numpy as np

from spacy_primal._compute.arrays import FloatArray
from spacy_primal.ranking.layers.masking import CHARACTERS_READ, MASK, masked
from spacy_primal.ranking.protocol import Batch

_SUBJECT_CHARACTERS = 80
_CAPITALS = re.compile(r"\b[A-ZÀ-Þ]")
_NEIGHBOUR_CHARACTERS = 6


class _Naming(NamedTuple):
    """Features between 0 and 1. "Before" and "after" are of the expression's first mention."""

    letter_before: bool = False
    letter_after: bool = False
    word_before: bool = False
    word_after: bool = False
    capitalised_word_before: bool = False
    capitalised_word_after: bool = False
    digit_after: bool = False
    bracket_before: bool = False
    in_other_case: bool = False
    share_with_same_before: float = 0
    """Of the later mentions. A longer name is repeated whole, while the words around a name of its own vary."""
    share_with_same_after: float = 0
    spelled_by_initials: bool = False
    is_acronym: bool = False


NAMING_CUES = len(_Naming._fields)


class Surroundings(NamedTuple):
    """What `surroundings` finds, with a row or a text for each description.

    Attributes:
        cues: The features, of shape (descriptions, NAMING_CUES).
        before: The few characters before the first mention, case-folded. They are empty if there is no mention.
        after: Those after it.
    """

    cues: FloatArray
    before: list[str]
    after: list[str]


def surroundings(batch: Batch) -> Surroundings:
    """Read the surroundings of the expression's first mention in each description."""
    texts = iter(masked(batch))
    cues, before, after = [], [], []
    for query in batch:
        for description in query.descriptions:
            parts = next(texts).split(MASK)
            cues.append(_naming(query.expression, description, parts))
            before.append(parts[0][-_NEIGHBOUR_CHARACTERS:] if len(parts) > 1 else "")
            after.append(parts[1][:_NEIGHBOUR_CHARACTERS] if len(parts) > 1 else "")
    return Surroundings(np.array(cues, np.float32), before, after)


def _naming(name: str, description: str, parts: list[str]) -> _Naming:
    """The features of one description. `parts` are the pieces of its case-folded text between the name's mentions."""
    is_acronym = len(name) > 1 and name.isupper()
    by_initials = is_acronym and name in "".join(_CAPITALS.findall(description, 0, _SUBJECT_CHARACTERS))
    if len(parts) == 1:
        return _Naming(spelled_by_initials=by_initials, is_acronym=is_acronym)
    # Folding can change a text's length, as in Straße, so the mention is found from the folded text's offset or before.
    start = len(parts[0])
    start -= len(description[:start].casefold()) - start
    before, after = description[: max(start, 0)], description[start + len(name) : CHARACTERS_READ]
    word_before = before.rstrip().rpartition(" ")[2] if before.endswith(" ") else ""
    word_after = after[1:2] if after.startswith(" ") else ""
    later = max(len(parts) - 2, 1)
    return _Naming(
        letter_before=before[-1:].isalnum(),
        letter_after=after[:1].isalpha(),
        word_before=word_before[-1:].isalnum(),
        word_after=word_after.isalnum(),
        capitalised_word_before=word_before.istitle() and word_before[-1].isalpha() and len(word_before) > 3,
        capitalised_word_after=word_after.isupper(),
        digit_after=after.lstrip(" -")[:1].isdigit(),
        bracket_before=before.endswith("("),
        in_other_case=description[start + 1 : start + len(name)] != name[1:],
        share_with_same_before=sum(_same_word(parts[0][::-1], part[::-1]) for part in parts[1:-1]) / later,
        share_with_same_after=sum(_same_word(parts[1], part) for part in parts[2:]) / later,
        spelled_by_initials=by_initials,
        is_acronym=is_acronym,
    )


def _same_word(first: str, second: str) -> bool:
    """Whether two texts open with the same letter, or after a space with the same three."""
    opening = first[:4] if first.startswith(" ") else first[:1]
    return opening[-1:].isalnum() and second.startswith(opening)
