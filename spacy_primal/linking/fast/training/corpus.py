"""Texts, descriptions and labelled mentions as arrays of numbered words."""

from array import array
from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from spacy_primal._compute.arrays import IntArray
from spacy_primal.linking.fast.shapes import DESCRIPTION_WORDS, NAME_WORDS
from spacy_primal.linking.fast.spelling import EDGE, MASK
from spacy_primal.linking.mentions.words import split_words

MENTION = np.dtype([("first", np.int32), ("stop", np.int32), ("entry", np.int32), ("sense", np.int32)])
"""A range of the corpus's words, with the numbers of its expression and of its sense's description."""

TEXT = np.dtype([("first", np.int64), ("stop", np.int64), ("subject", np.int64)])
"""A range of the corpus's words, with the number of the description of what it is about, or -1."""


class Link(NamedTuple):
    """A labelled mention in a text."""

    start: int
    end: int
    expression: str
    sense: str
    """The id under which the sense was described."""


@dataclass
class Corpus:
    """All that the networks learn from. Word 0 is `EDGE`, and word 1 is `MASK`."""

    spellings: list[str]
    """Each numbered word as it is written."""
    words: IntArray
    """All texts, with an edge before and after each."""
    texts: dict[str, np.ndarray]
    """By source, `TEXT` records."""
    mentions: dict[str, np.ndarray]
    """By source, `MENTION` records."""
    descriptions: IntArray
    """(senses, DESCRIPTION_WORDS), filled up with edges."""
    names: IntArray
    """(entries, NAME_WORDS): the words of each expression, filled up with edges."""
    senses: IntArray
    """The senses of all entries, one entry after another."""
    sense_starts: IntArray
    """Where each entry's senses start, and where the last one's end."""


class _Numbers(dict[str, int]):
    def __missing__(self, key: str) -> int:
        self[key] = number = len(self)
        return number


class CorpusBuilder:
    """Collects descriptions, then entries and texts that refer to them by id."""

    def __init__(self) -> None:
        self._numbers = _Numbers({EDGE: 0, MASK: 1})
        self._words = array("i", [0])
        self._descriptions = array("i")
        self._sense_numbers: dict[str, int] = {}
        self._entry_numbers = _Numbers()
        self._entry_senses: defaultdict[int, set[int]] = defaultdict(set)
        self._texts: defaultdict[str, list[tuple[int, int, int]]] = defaultdict(list)
        self._mentions: defaultdict[str, list[tuple[int, int, int, int]]] = defaultdict(list)

    def _padded(self, text: str, size: int) -> list[int]:
        numbers = [self._numbers[word] for word in split_words(text)[0][:size]]
        return numbers + [0] * (size - len(numbers))

    def describe(self, sense: str, description: str) -> None:
        """Give a sense's id its description, unless it has one."""
        if sense not in self._sense_numbers:
            self._sense_numbers[sense] = len(self._sense_numbers)
            self._descriptions.extend(self._padded(description, DESCRIPTION_WORDS))

    def list_sense(self, source: str, expression: str, sense: str) -> tuple[int, int]:
        """Put a described sense under an expression of a source, and give the numbers of both."""
        entry, number = self._entry_numbers[f"{source}\t{expression}"], self._sense_numbers[sense]
        self._entry_senses[entry].add(number)
        return entry, number

    def add_text(self, source: str, text: str, links: Iterable[Link] = (), subject: str | None = None) -> None:
        """Add a text with its labelled mentions. `subject` is the id of the sense that the whole text is about."""
        words, starts = split_words(text)
        if not words:
            return
        offset = len(self._words)
        self._words.extend(map(self._numbers.__getitem__, [*words, EDGE]))
        self._texts[source].append((offset, offset + len(words), self._sense_numbers[subject] if subject else -1))
        for link in links:
            first, stop = max(bisect_right(starts, link.start) - 1, 0), bisect_left(starts, link.end)
            if first < stop:
                numbers = self.list_sense(source, link.expression, link.sense)
                self._mentions[source].append((offset + first, offset + stop, *numbers))

    def build(self) -> Corpus:
        """The corpus of all that was added."""
        names = [self._padded(key.partition("\t")[2], NAME_WORDS) for key in self._entry_numbers]
        senses: Sequence[list[int]] = [sorted(self._entry_senses[entry]) for entry in range(len(names))]
        return Corpus(
            spellings=list(self._numbers),
            words=np.array(self._words),
            texts={source: np.array(texts, TEXT) for source, texts in self._texts.items()},
            mentions={source: np.array(mentions, MENTION) for source, mentions in self._mentions.items()},
            descriptions=np.array(self._descriptions).reshape(-1, DESCRIPTION_WORDS),
            names=np.array(names, np.int32),
            senses=np.concatenate(senses),
            sense_starts=np.cumsum([0, *map(len, senses)]),
        )
