"""Counts how often a source's descriptions name each entity, which shows how well known it is."""

import re
from collections.abc import Callable, Iterable, Iterator

import numpy as np
from marisa_trie import Trie
from msgspec.structs import replace

from kb_builder.sources.text.titles import split_title
from spacy_primal.entries import Entry, Sense
from spacy_primal.text import HAN, expression_key, standardize

_CHARACTERS_READ = 300
_LONGEST_NAME = 64
_NAME_STARTS = re.compile(rf"[{HAN}]|\b[^\Wa-z\d]")
"""A name starts at a Han character, or at a word that is not in English lower case."""


def own_name(sense: Sense, expression: str) -> str | None:
    """The name by which other descriptions would name a sense, or None if its mentions are not to be counted.

    Only a sense with a second name can differ by it from the other senses of one of its expressions. A qualified title
    is never written out, and counted links are better evidence.
    """
    name = sense.name or sense.title or sense.spelling or expression
    if sense.count is not None or not (sense.aliases or name != expression) or split_title(name, square=True)[1]:
        return None
    name = standardize(name)
    return name if 1 < len(name) <= _LONGEST_NAME and _NAME_STARTS.match(name) else None


class MentionCounts:
    """The number of descriptions that have each entity's name. Memory holds the names, as a compressed trie.

    Args:
        entries: Streams all the entries of a source. It is called twice: for the names, and for the descriptions.
    """

    def __init__(self, entries: Callable[[], Iterable[Entry]]) -> None:
        self._names = Trie(name for _, name in _with_names(entries()) if name)
        self._counts = np.zeros(len(self._names), np.uint32)
        for sense, name in _with_names(entries()) if len(self._names) else ():
            for found in set(self._names_in(standardize(sense.description[:_CHARACTERS_READ]))) - {name}:
                self._counts[self._names[found]] += 1

    def _names_in(self, text: str) -> Iterator[str]:
        for start in map(re.Match.start, _NAME_STARTS.finditer(text)):
            for name in self._names.prefixes(text[start : start + _LONGEST_NAME]):
                if not text[start + len(name) : start + len(name) + 1].islower():
                    yield name

    def added(self, sense: Sense, listed_under: str, expression: str) -> Sense:
        """The sense as it stands under `expression`, with its mentions if its name is another than that.

        Args:
            sense: As the source gives it.
            listed_under: The expression under which the source gives it.
            expression: That expression again, or one of the sense's other names.
        """
        name = own_name(sense, listed_under)
        if name is None or name not in self._names or expression_key(name) == expression_key(expression):
            return sense
        return replace(sense, popularity=(*sense.popularity, ("mentions", int(self._counts[self._names[name]]))))


def _with_names(entries: Iterable[Entry]) -> Iterator[tuple[Sense, str | None]]:
    """Each sense that is neither exported nor a copy under an alias, with its `own_name`."""
    for entry in entries:
        for sense in () if entry.ranking else entry.senses:
            if not sense.by_alias:
                yield sense, own_name(sense, entry.expression)
