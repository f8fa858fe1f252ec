"""Favouring the sense whose longer name a text has spelled out: Target after Target Corp."""

import re

from spacy_primal._compute.memo import Memo
from spacy_primal.linking.context import Odds
from spacy_primal.linking.mentions.candidates import CACHED_ENTRIES, Candidates
from spacy_primal.linking.mentions.passage import Mention

FACTOR = 10.0
"""How much likelier a sense is for that. From 5 to 100 it hardly matters."""

_LOOK_BACK = 5000
_QUALIFIER = re.compile(r" \(.*")
_ABBREVIATED_LETTERS = 4
"""A text may cut the last word short, as Corp. and Univ. are."""


class SpelledOut:
    """Compares the names of a mention's senses with the text before it."""

    def __init__(self) -> None:
        self._longer_names = Memo(_longer_names, CACHED_ENTRIES)

    def weigh(self, odds: Odds, mention: Mention, text: str) -> Odds:
        """The odds of a capitalized mention, once the text up to it has been searched for its senses' names."""
        senses, start = odds.senses, max(mention.start - _LOOK_BACK, 0)
        for at, name in self._longer_names[mention.candidates]:
            if text.find(name, start, mention.start + len(name)) >= 0:
                senses = [*senses[:at], FACTOR * senses[at], *senses[at + 1 :]]
        return odds if senses is odds.senses else Odds(senses, odds.missing)


def _longer_names(candidates: Candidates) -> list[tuple[int, str]]:
    """By a sense's index, what to search for, if its name is the expression with words after it."""
    key, names = candidates.key, []
    for at, sense in enumerate(candidates.entry.senses):
        name = _QUALIFIER.sub("", sense.title or sense.name or "")
        if name.casefold().startswith(key + " "):
            names.append((at, name[: name.rindex(" ") + 1 + _ABBREVIATED_LETTERS]))
    return names
