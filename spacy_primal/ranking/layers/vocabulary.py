"""Tokenizes text for the paper's models into units: characters where they carry meaning, and words elsewhere."""

import re
import sys
from collections.abc import Iterable, Sequence
from itertools import accumulate, islice, repeat
from typing import NamedTuple

import numpy as np

from spacy_primal._compute.arrays import IntArray, code_points, ranges, starts_run
from spacy_primal.ranking.protocol import Batch
from spacy_primal.text import HAN

# Han, kana and Hangul, and the scripts that leave no space between words: Thai, Lao, Tibetan, Myanmar, Khmer.
_ONE_CHARACTER_UNITS = HAN + "\u3040-\u30ff\uac00-\ud7af\u0e00-\u109f\u1780-\u17ff"
_PUNCTUATION = r"!-/:-@\[-`{-~" + "\u00a1-\u00bf\u060c\u061f\u06d4\u0964\u0965\u2010-\u2bff\u3000-\u303f"
# A word is defined by what ends it, because \w leaves out the vowel signs of Indic scripts.
_KINDS = re.compile(rf"(\s)|(\d)|([{_ONE_CHARACTER_UNITS}{_PUNCTUATION}])")
_SPACE, _DIGIT, _ALONE, _LETTER = range(1, 5)
_LONG_WORD = 16

PADDING, UNKNOWN = 0, 1
SPECIAL_UNITS = ("<padding>", "<unknown>")

_kind_of = np.zeros(sys.maxunicode + 1, np.uint8)
"""The kind of each code point: the number of the group of `_KINDS` that matches it, or 0 until it is first met."""


def _unit_bounds(codes: IntArray) -> tuple[IntArray, IntArray]:
    """The start and end offsets of the units in a text's code points, of which the last must be a space.

    A run of digits is one unit, and so is a run of letters.
    """
    kinds = _kind_of.take(codes)
    if not kinds.all():
        for code in set(codes[kinds == 0].tolist()):
            match = _KINDS.match(chr(code))
            _kind_of[code] = (match and match.lastindex) or _LETTER
        kinds = _kind_of.take(codes)
    (cuts,) = (starts_run(kinds) | (kinds == _ALONE)).nonzero()
    (units,) = (kinds[cuts] != _SPACE).nonzero()
    return cuts[units], cuts[units + 1]


def _slices(text: str, starts: IntArray, ends: IntArray) -> list[str]:
    return [text[start:end] for start, end in zip(starts.tolist(), ends.tolist(), strict=True)]


def split_units(text: str) -> list[str]:
    """The case-folded units of a text."""
    folded = text.casefold() + " "
    return _slices(folded, *_unit_bounds(code_points(folded)))


class UnitIds(NamedTuple):
    """Several texts as unit ids, one text after another."""

    ids: IntArray
    lengths: IntArray

    def padded(self, rows: IntArray) -> IntArray:
        """The texts with the indices `rows`, padded at the end into a matrix of shape (steps, texts)."""
        lengths = self.lengths[rows]
        steps = np.arange(lengths.max())[:, None]
        places = (self.lengths.cumsum() - self.lengths)[rows] + steps
        return np.where(steps < lengths, self.ids.take(places, mode="clip"), PADDING)


class Vocabulary:
    """Maps units to the rows of an embedding table, and texts to at most `max_length` of those ids."""

    def __init__(self, units: Sequence[str], max_length: int) -> None:
        self.units = tuple(units)
        self.max_length = max_length
        self._ids = {unit: number for number, unit in enumerate(self.units)}
        characters = {ord(unit): number for unit, number in self._ids.items() if len(unit) == 1}
        self._character_ids = np.full(max(characters, default=0) + 2, UNKNOWN)
        """The id of each one-character unit, by code point. The last element stands for all higher code points."""
        self._character_ids[list(characters)] = list(characters.values())

    def __len__(self) -> int:
        return len(self.units)

    def __contains__(self, unit: object) -> bool:
        return unit in self._ids

    def encode(self, texts: Iterable[str]) -> UnitIds:
        """The first `max_length` units of each text. An empty text is one unknown unit."""
        limit = self.max_length
        # An empty text becomes "A", which is unknown to every vocabulary since units are case-folded.
        folded = [(text[: limit * _LONG_WORD].casefold().strip() or "A") + " " for text in texts]
        codes = code_points(joined := "".join(folded))
        starts, ends = _unit_bounds(codes)
        firsts = starts.searchsorted(list(accumulate(map(len, folded), initial=0)))
        lengths = np.minimum(firsts[1:] - firsts[:-1], limit)
        kept = ranges(firsts[:-1], lengths)
        starts, ends = starts[kept], ends[kept]
        ids = self._character_ids.take(codes[starts], mode="clip")
        (words,) = (ends - starts > 1).nonzero()
        ids[words] = list(map(self._ids.get, _slices(joined, starts[words], ends[words]), repeat(UNKNOWN)))
        return UnitIds(ids, lengths)

    def descriptions(self, batch: Batch) -> UnitIds:
        """The batch's descriptions, encoded once for all scorers."""
        return batch.shared((self, "descriptions"), lambda _: self.encode(batch.descriptions))

    def expressions(self, batch: Batch) -> UnitIds:
        """The batch's expressions, encoded once for all scorers."""
        return batch.shared((self, "expressions"), lambda _: self.encode(query.expression for query in batch))

    def extended(self, units: Iterable[str], most: int) -> "Vocabulary":
        """This vocabulary, followed by the first `most` of the units that it lacks."""
        return Vocabulary([*self.units, *islice((unit for unit in units if unit not in self), most)], self.max_length)
