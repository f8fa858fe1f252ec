"""A text split into words, and the mentions in it."""

from bisect import bisect_left, bisect_right
from typing import Any

from msgspec import Struct

from spacy_primal.entries import RankedSense
from spacy_primal.linking.mentions.candidates import Candidates
from spacy_primal.linking.mentions.words import split_words
from spacy_primal.text import without_surrogates


class NearName(Struct, frozen=True, gc=False):
    """An entry whose expression is near a name that the KB lacks.

    Attributes:
        candidates: The entry (`candidates.entry`), with its priors.
        chance: The probability that this is the name meant.
    """

    candidates: Candidates
    chance: float

    def to_dict(self) -> dict[str, Any]:
        """The expression, its chance and the ids of its senses, as `primal link` writes them."""
        entry = self.candidates.entry
        return {"expression": entry.expression, "chance": round(self.chance, 4), "ids": [s.id for s in entry.senses]}


class Mention(Struct, eq=False, gc=False):
    """A place in a text that names an entry.

    Attributes:
        start: The offset of its first character.
        end: The offset after its last character.
        first: The index of the first of the passage's words that it overlaps.
        stop: The index after the last word that it overlaps.
        candidates: Its entry (`candidates.entry`), with priors adjusted for the mention's spelling.
        sense: The sense that it is linked to; None where no sense fits.
        confidence: The probability that the likeliest sense is the one meant.
        label: What a recognizer took it for, such as PERSON.
        is_marked: Whether a user or another component gave its range.
        near: Where the KB lacks its name, the near names, best first. `candidates` are then those of the first.
    """

    start: int
    end: int
    first: int
    stop: int
    candidates: Candidates
    sense: RankedSense | None = None
    confidence: float = 0.0
    label: str | None = None
    is_marked: bool = False
    near: tuple[NearName, ...] = ()

    @property
    def may_link(self) -> bool:
        """Whether its context is worth reading. It is not where even the best near name is likelier wrong."""
        return not self.near or self.near[0].chance > 1 / 2


class Passage(Struct, gc=False):
    """A text, split into words, with the mentions to link.

    Attributes:
        text: The whole text.
        words: Its words and punctuation marks; Chinese in simplified script.
        starts: The offset of each word.
        mentions: They may overlap, and stand in any order.
    """

    text: str
    words: list[str]
    starts: list[int]
    mentions: list[Mention]

    @classmethod
    def of(cls, text: str) -> "Passage":
        """The text with no mentions yet.

        Args:
            text: What to split into words.
        """
        text = without_surrogates(text)  # every offset stays as it is
        return cls(text, *split_words(text), [])

    def mention(self, start: int, end: int, candidates: Candidates, *, is_marked: bool = False) -> Mention:
        """A range of characters as a mention. It is not added to `mentions`.

        Args:
            start: The offset of its first character.
            end: The offset after its last character.
            candidates: The entry that it names.
            is_marked: Whether a user or another component gave the range.
        """
        first = max(bisect_right(self.starts, start) - 1, 0)
        return Mention(start, end, first, bisect_left(self.starts, end), candidates, is_marked=is_marked)

    def bare_names(self) -> list[Mention]:
        """The mentions that are the whole text, as a query or a table's cell may be."""
        return [mention for mention in self.mentions if mention.stop - mention.first == len(self.words)]
