"""Splits text into folded words without punctuation, in the same way for the corpus, definitions and mentions."""

from typing import NamedTuple

from spacy_primal._compute.memo import Memo
from spacy_primal.linking.mentions.passage import Mention, Passage
from spacy_primal.linking.mentions.phrases import CACHED_WORDS
from spacy_primal.linking.mentions.words import split_words
from spacy_primal.text import fold

_FOLDED: Memo[str, str] = Memo(lambda word: fold(word) if word[:1].isalnum() else "", CACHED_WORDS)


class Neighbours(NamedTuple):
    """The words before and after a mention, each side nearest first. A definition has only words after."""

    before: list[str]
    after: list[str]


def _folded(words: list[str]) -> list[str]:
    return list(filter(None, map(_FOLDED.__getitem__, words)))


def folded_words(text: str) -> list[str]:
    """The words of a text, folded and without punctuation."""
    return _folded(split_words(text)[0])


def around(passage: Passage, mention: Mention, window: int) -> Neighbours:
    """Up to `window` words on either side of a mention. If it is part of a word, the rest is a neighbour."""
    words, first, stop = passage.words, mention.first, mention.stop
    before, after = words[max(first - 3 * window, 0) : first], words[stop : stop + 3 * window]  # room for punctuation
    if first < stop:
        before.append(words[first][: max(mention.start - passage.starts[first], 0)])
        after.insert(0, words[stop - 1][mention.end - passage.starts[stop - 1] :])
    return Neighbours(_folded(before[::-1])[:window], _folded(after)[:window])


def definition(description: str, expression: str) -> Neighbours:
    """A description's words, from its start. The folded expression is left out, since any sense may repeat it."""
    return Neighbours([], [word for word in folded_words(description) if word != expression])
