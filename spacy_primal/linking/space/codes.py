"""Maps words to their semantic codes, which are the classes of a thesaurus."""

from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property
from itertools import chain
from typing import Self

import numpy as np
from msgspec import Struct
from numpy.typing import NDArray

from spacy_primal._compute.memo import Memo
from spacy_primal.linking.mentions.phrases import CACHED_WORDS
from spacy_primal.linking.space.bags import Bags, Integers
from spacy_primal.linking.space.neighbours import Neighbours
from spacy_primal.text import has_han

CODES = 1400
"""About how many classes to make where the thesaurus does not say. Cilin has as many minor classes."""

_LONGEST_PART = 4


class Codebook(Struct, dict=True):
    """The part of a thesaurus that a space needs: which classes each folded word is in."""

    names: list[str]
    """The name of each code."""
    codes: dict[str, tuple[int, ...]]
    by_parts: bool = False
    """Whether a Chinese word that the thesaurus lacks gets the codes of the words inside it."""

    @classmethod
    def from_classes(cls, classes: Mapping[str, Iterable[str]]) -> Self:
        """Make a codebook from the folded words of each class, by the class's name."""
        codes: dict[str, tuple[int, ...]] = {}
        for code, members in enumerate(classes.values()):
            for word in dict.fromkeys(members):
                codes[word] = (*codes.get(word, ()), code)
        return cls(list(classes), codes)

    def joined(self, other: "Codebook") -> "Codebook":
        """A codebook with this one's classes followed by the other's."""
        shift = len(self.names)
        added = {word: (*self.of(word), *(shift + code for code in own)) for word, own in other.codes.items()}
        return Codebook(self.names + other.names, self.codes | added, self.by_parts)

    def of(self, word: str) -> tuple[int, ...]:
        """The codes of a word, if it has any."""
        known = self.codes.get(word, ())
        if known or not self.by_parts or not has_han(word):
            return known
        found: list[int] = []
        while word:
            length = min(len(word), _LONGEST_PART)
            while length > 1 and word[:length] not in self.codes:
                length -= 1
            found += self.codes.get(word[:length], ())
            word = word[length:]
        return tuple(dict.fromkeys(found))

    @cached_property
    def _cached_codes(self) -> Memo[str, tuple[int, ...]]:
        return Memo(self.of, CACHED_WORDS)

    def codes_and_counts(self, words: Iterable[str]) -> tuple[NDArray[np.intc], Integers]:
        """The codes of all the words in one array, and how many belong to each word."""
        found = list(map(self._cached_codes.__getitem__, words))
        return np.fromiter(chain.from_iterable(found), np.intc), np.fromiter(map(len, found), np.intp, len(found))

    def bags(self, texts: Sequence[Neighbours], decay: float) -> Bags:
        """Sum the codes of each text's words.

        A word's weight is its distance to the power of minus `decay`, divided by the root of its number of codes.
        """
        sides = list(chain.from_iterable(texts))
        codes, counts = self.codes_and_counts(chain.from_iterable(sides))
        lengths, width = np.array(list(map(len, sides)), np.intp), len(self.names)
        distances = np.arange(1.0, len(counts) + 1) - (lengths.cumsum() - lengths).repeat(lengths)
        weights = distances**-decay / np.sqrt(np.maximum(counts, 1))
        # Each text has two sides. The cells of the (texts, codes) matrix are numbered row after row.
        cells = (np.arange(len(sides)) // 2 * width).repeat(lengths).repeat(counts) + codes
        cells, places = np.unique(cells, return_inverse=True)
        amounts, rows = np.bincount(places, weights.repeat(counts)), cells // width
        return Bags(len(texts), rows, cells - rows * width, amounts.astype(np.float32))
