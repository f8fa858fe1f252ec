"""The units that the paper's models read: characters where they carry meaning, words elsewhere."""

import re
from collections.abc import Iterable, Sequence
from itertools import chain, islice, repeat
from typing import NamedTuple

import numpy as np

from spacy_primal.scorers.protocol import Batch, IntArray
from spacy_primal.text import HAN

# Han, kana and Hangul, and the scripts that leave no space between words: Thai, Lao, Tibetan, Myanmar, Khmer.
_SINGLE = HAN + "\u3040-\u30ff\uac00-\ud7af\u0e00-\u109f\u1780-\u17ff"
_PUNCTUATION = r"!-/:-@\[-`{-~" + "\u00a1-\u00bf\u060c\u061f\u06d4\u0964\u0965\u2010-\u2bff\u3000-\u303f"
# A word is defined by what ends it, because \w leaves out the vowel signs of Indic scripts.
_UNITS = re.compile(rf"[^\s\d{_SINGLE}{_PUNCTUATION}]+|\d+|\S").findall
_LONG_WORD = 16

PADDING, UNKNOWN = 0, 1
SPECIAL_UNITS = ("<padding>", "<unknown>")


def split_units(text: str) -> list[str]:
    """The case-folded units of a text."""
    return _UNITS(text.casefold())


class UnitIds(NamedTuple):
    """Several texts as unit ids, one text after another."""

    ids: IntArray
    lengths: IntArray

    def padded(self, rows: IntArray) -> IntArray:
        """The chosen texts as the rows of a matrix, padded at the end."""
        lengths = self.lengths[rows, None]
        columns = np.arange(lengths.max())
        places = (self.lengths.cumsum() - self.lengths)[rows, None] + columns
        return np.where(columns < lengths, self.ids.take(places, mode="clip"), PADDING)


class Vocabulary:
    """The units that have an embedding."""

    def __init__(self, units: Sequence[str], max_length: int) -> None:
        self.units = tuple(units)
        self.max_length = max_length
        self._ids = {unit: number for number, unit in enumerate(self.units)}

    def __len__(self) -> int:
        return len(self.units)

    def __contains__(self, unit: object) -> bool:
        return unit in self._ids

    def encode(self, texts: Iterable[str]) -> UnitIds:
        """The first `max_length` units of each text. An empty text is one unknown unit."""
        limit = self.max_length
        split = [split_units(text[: limit * _LONG_WORD])[:limit] or [""] for text in texts]
        ids = map(self._ids.get, chain.from_iterable(split), repeat(UNKNOWN))
        return UnitIds(np.fromiter(ids, np.int64), np.fromiter(map(len, split), np.int64))

    def descriptions(self, batch: Batch) -> UnitIds:
        """The batch's descriptions, encoded once for all scorers."""
        return batch.shared((self, "descriptions"), lambda _: self.encode(batch.descriptions))

    def expressions(self, batch: Batch) -> UnitIds:
        """The batch's expressions, encoded once for all scorers."""
        return batch.shared((self, "expressions"), lambda _: self.encode(query.expression for query in batch))

    def extended(self, units: Iterable[str], most: int) -> "Vocabulary":
        """This vocabulary, followed by the first `most` of the units that it lacks."""
        return Vocabulary([*self.units, *islice((unit for unit in units if unit not in self), most)], self.max_length)
