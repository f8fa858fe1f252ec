"""The expressions that a user may have meant. Only the KB's index of keys is read, which every format has."""

import json
from bisect import bisect_left
from collections.abc import Callable, Iterator, Sequence
from difflib import get_close_matches
from itertools import permutations
from typing import Any

from msgspec import Struct

from spacy_primal._compute.memo import Memo
from spacy_primal.kb.slips import slips_between
from spacy_primal.text import has_han

Query = Callable[[str, Sequence[object]], list[Any]]

LONGEST_KEY = 100
_FEW_KEYS = 24
"""So many keys are quicker to read and compare than to guess at."""
_CACHED_BRANCHES = 30_000
_MOST_PERMUTED_WORDS = 4
_NEIGHBOURS = 100
_LEAST_SIMILARITY = 0.65

_STARTING_WITH = "SELECT key FROM entries WHERE key >= ?1 AND key < ?1 || char(0x10FFFF) LIMIT ?2"
# Each step jumps over all the keys that share the last one's next character.
_NEXT_CHARACTERS = """
    WITH RECURSIVE found(start) AS (
        SELECT substr(min(key), 1, length(?1) + 1) FROM entries WHERE key > ?1
        UNION
        SELECT (SELECT substr(min(key), 1, length(?1) + 1) FROM entries WHERE key > start || char(0x10FFFF))
        FROM found WHERE substr(start, 1, length(?1)) = ?1
    )
    SELECT substr(start, -1) FROM found WHERE substr(start, 1, length(?1)) = ?1
"""
_AMONG = "SELECT entries.key FROM json_each(?) CROSS JOIN entries ON entries.key = value"
_AROUND = """
    SELECT * FROM (SELECT key FROM entries WHERE key < ?1 ORDER BY key DESC LIMIT ?2)
    UNION SELECT * FROM (SELECT key FROM entries WHERE key > ?1 ORDER BY key LIMIT ?2)
"""


def sound_order(character: str) -> int:
    """A place in GB 18030, which keeps each alphabet together and lists the common Chinese characters by pinyin."""
    return int.from_bytes(character.encode("gb18030", "replace"))


class _Branch(Struct, frozen=True, gc=False):
    """What follows a prefix among the keys."""

    keys: tuple[str, ...]
    """All the keys with that prefix, where they are few."""
    next_characters: str
    """Otherwise the characters that come next, in `sound_order`."""


class NearSearch:
    """Finds the keys that are near a folded expression. Threads may share it.

    Args:
        query: Runs SQL on a KB.
        breadth: The most characters to try at one place. Where more can follow, as at the start of a Chinese name,
            those nearest to the written one in `sound_order` are tried. By default, all are.
    """

    def __init__(self, query: Query, breadth: int | None = None) -> None:
        self._query = query
        self._breadth = breadth
        self._branches = Memo(self._branch, _CACHED_BRANCHES)

    def slips(self, key: str) -> list[str]:
        """The keys that differ by a character dropped, added, changed or swapped, or by the order of their words.

        A key with two such slips is found where few keys begin as it does before the first one.
        """
        if not 1 < len(key) <= LONGEST_KEY or not key.isprintable():
            return []
        found, guesses = [], list(_reorderings(key))
        for cut in range(len(key) + 1):
            head, tail, rest = key[:cut], key[cut:], key[cut + 1 :]
            branch = self._branches[head]
            if not branch.next_characters:
                found = [each for each in branch.keys if slips_between(key, each)]
                break
            guesses += (head + rest, head + rest[:1] + tail[:1] + rest[1:])
            starts = [head + character for character in self._likely(branch.next_characters, (tail or key[-1])[0])]
            guesses += [start + end for start in starts for end in (tail, rest)]
        return sorted({*found, *self._among(guesses)} - {key})

    def suggestions(self, key: str) -> list[str]:
        """The slips and the keys that begin with this one, or else those that are much like it; most alike first."""
        if not key or len(key) > LONGEST_KEY:
            return []
        around = {each for (each,) in self._query(_AROUND, (key, _NEIGHBOURS))}
        if likely := {*self.slips(key), *(each for each in around if each.startswith(key))}:
            return get_close_matches(key, likely, len(likely), 0)
        parts = [key[:cut] for cut in range(2, len(key))] + [key[cut:] for cut in range(1, len(key) - 1)]
        return get_close_matches(key, {*around, *self._among(parts)}, _NEIGHBOURS, _LEAST_SIMILARITY)

    def _among(self, guesses: list[str]) -> list[str]:
        return [key for (key,) in self._query(_AMONG, (json.dumps(guesses, ensure_ascii=False),))] if guesses else []

    def _branch(self, prefix: str) -> _Branch:
        keys = self._query(_STARTING_WITH, (prefix, _FEW_KEYS + 1))
        if len(keys) <= _FEW_KEYS:
            return _Branch(tuple([key for (key,) in keys]), "")
        characters = [character for (character,) in self._query(_NEXT_CHARACTERS, (prefix,))]
        return _Branch((), "".join(sorted(characters, key=sound_order))) if characters else _Branch((prefix,), "")

    def _likely(self, characters: str, written: str) -> str:
        if self._breadth is None or len(characters) <= self._breadth:
            return characters
        # From the middle of the Latin alphabet, all of it is within reach.
        place = bisect_left(characters, sound_order("n" if written.isascii() else written), key=sound_order)
        start = min(max(place - self._breadth // 2, 0), len(characters) - self._breadth)
        return characters[start : start + self._breadth]


def _reorderings(key: str) -> Iterator[str]:
    """The key with its words in other orders, and inverted with a comma as an index has it."""
    words = key.replace(", ", " ").split()
    if len(words) > 1:
        if len(words) <= _MOST_PERMUTED_WORDS:
            yield from map(" ".join, permutations(words))
        for cut in range(1, len(words)):
            head, tail = " ".join(words[:cut]), " ".join(words[cut:])
            yield from (f"{tail} {head}", f"{tail}, {head}")
    elif has_han(key):  # most words have two characters
        for cut in range(len(key) - 3):
            yield key[cut + 2 :] + key[: cut + 2]
            yield key[:cut] + key[cut + 2 : cut + 4] + key[cut : cut + 2] + key[cut + 4 :]
