"""A text split into words, and the mentions in it."""

from msgspec import Struct

from spacy_primal.entries import RankedSense
from spacy_primal.linking.mentions.candidates import Candidates
from spacy_primal.linking.mentions.words import split_words


class Mention(Struct, eq=False, gc=False):
    """A place in a text that names an entry. The linker fills in `sense` and `confidence`."""

    start: int
    end: int
    first: int
    """The index of the first word that it overlaps."""
    stop: int
    """The index after the last word that it overlaps."""
    candidates: Candidates
    sense: RankedSense | None = None
    """None where no sense fits."""
    confidence: float = 0.0
    """The probability that the likeliest sense is the one meant."""


class Passage(Struct, gc=False):
    """A text, split into words, with the mentions to link."""

    text: str
    words: list[str]
    """Words and punctuation marks; Chinese in simplified script."""
    starts: list[int]
    """The offset of each word."""
    mentions: list[Mention]
    """They may overlap, and stand in any order."""

    @classmethod
    def of(cls, text: str) -> "Passage":
        """The text with no mentions yet."""
        return cls(text, *split_words(text), [])
