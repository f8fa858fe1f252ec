"""A text split into words, and the mentions in it."""

from msgspec import Struct

from spacy_primal.entries import RankedSense
from spacy_primal.linking.mentions.candidates import Candidates
from spacy_primal.linking.mentions.words import split_words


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
    """

    start: int
    end: int
    first: int
    stop: int
    candidates: Candidates
    sense: RankedSense | None = None
    confidence: float = 0.0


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
        if not text.isascii():  # the matcher takes no lone surrogate, and a question mark keeps the offsets
            text = text.encode(errors="replace").decode()
        return cls(text, *split_words(text), [])
