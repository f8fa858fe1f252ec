"""Stores a corpus as word numbers in a temporary file, so that it is read and segmented only once."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import count
from typing import IO

import numpy as np
from numpy.typing import NDArray

from spacy_primal.linking.space.bags import Integers
from spacy_primal.linking.space.neighbours import Neighbours, folded_words

WordNumbers = NDArray[np.int32]
"""Words as their indices in `Corpus.words`. A 0 stands before and after each document."""

CHUNK_WORDS = 200_000
WINDOW = 5
"""How many words on either side of an occurrence are counted as its neighbours."""
MIN_OCCURRENCES = 3
"""A rarer word's neighbours say nothing about it."""


class Corpus:
    """A segmented corpus of any size, of which only the vocabulary stays in memory.

    Args:
        documents: The texts.
        spool: An empty binary file for the word numbers, which must stay open while the corpus is used.

    Attributes:
        words: The folded words, by number. Word 0 is the empty word, which stands between documents.
        numbers: The number of each word.
        counts: How often each word occurs, by number.
    """

    def __init__(self, documents: Iterable[str], spool: IO[bytes]) -> None:
        self._spool = spool
        self._chunk_count = 0
        numbers: defaultdict[str, int] = defaultdict(count(1).__next__, {"": 0})
        pending = [0]
        for document in documents:
            pending += map(numbers.__getitem__, folded_words(document))
            pending.append(0)
            if len(pending) >= CHUNK_WORDS:
                self._write(pending)
                pending = [0]
        self._write(pending)
        numbers.default_factory = None
        self.numbers: dict[str, int] = numbers
        self.words = list(numbers)
        self.counts = np.zeros(len(numbers), np.int64)
        for chunk in self.chunks():
            np.add.at(self.counts, chunk, 1)
        self.counts[0] = 0

    def _write(self, numbers: list[int]) -> None:
        np.save(self._spool, np.array(numbers, np.int32))
        self._chunk_count += 1

    def chunks(self) -> Iterator[WordNumbers]:
        """Read the corpus once, in arrays of whole documents."""
        self._spool.seek(0)
        for _ in range(self._chunk_count):
            yield np.load(self._spool)

    def count(self, word: str) -> int:
        """How often a folded word occurs."""
        return int(self.counts[self.numbers.get(word, 0)])

    def occurrences(self, targets: Integers, window: int, stride: int = 1) -> Iterator[tuple[Integers, WordNumbers]]:
        """Every `stride`th occurrence of the target words, a chunk at a time.

        Yields each occurrence's index in `targets`, and its neighbours (1) as (occurrences, 2, window):
        the words before and after, nearest first, with 0 past the ends of the document.
        """
        index = np.full(len(self.words), -1)
        index[targets] = np.arange(len(targets))
        offsets = np.outer([-1, 1], np.arange(1, window + 1))
        for chunk in self.chunks():
            places = np.flatnonzero(index[chunk] >= 0)[::stride]
            for start in range(0, len(places), CHUNK_WORDS):  # one document can be a whole book
                some = places[start : start + CHUNK_WORDS]
                neighbours = chunk.take(some[:, None, None] + offsets, mode="clip")
                yield index[chunk[some]], neighbours * np.logical_and.accumulate(neighbours > 0, axis=2)

    def neighbour_words(self, neighbours: WordNumbers) -> Neighbours:
        """The neighbours of one occurrence as words."""
        return Neighbours(*([self.words[number] for number in side if number] for side in neighbours.tolist()))
