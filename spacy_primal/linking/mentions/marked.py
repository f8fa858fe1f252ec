"""A text on its way through the linker: the mentions found in it, and the spans that were marked in it."""

from collections.abc import Sequence

from msgspec import Struct

from spacy_primal.linking.mentions.finder import MentionFinder
from spacy_primal.linking.mentions.passage import Mention, Passage


class MarkedSpan(Struct, eq=False, gc=False):
    """A span that a user or another component has marked.

    Attributes:
        start: The offset of its first character.
        end: The offset after its last character.
        mention: What it names; None if neither the KB nor the text says. Linking may replace it.
        label: A recognizer's label, such as PERSON.
        is_literal: Whether the text has a say in it. It has none where the user gave another expression to look up.
    """

    start: int
    end: int
    mention: Mention | None
    label: str | None = None
    is_literal: bool = True


class LinkTask(Struct, gc=False):
    """What `Linker.link` takes.

    Attributes:
        passage: The text. Its `mentions` are set by linking.
        finder: That of the text's language.
        found: The mentions that were found, from left to right; None if only marks are linked. Linking may replace it.
        marks: The marked spans. One that has the range of a found mention shares that mention.
    """

    passage: Passage
    finder: MentionFinder
    found: list[Mention] | None
    marks: Sequence[MarkedSpan] = ()

    def gather(self, leaders: Sequence[Mention]) -> None:
        """Put all that is to be linked into the passage, with its labels: also the `leaders` that others follow."""
        mentions = self.found or []
        if self.marks or leaders:
            marked = []
            for mark in self.marks:
                if (mention := mark.mention) and mention.may_link:
                    mention.label, mention.is_marked = mention.label or mark.label, True
                    marked.append(mention)
            mentions = list(dict.fromkeys([*mentions, *marked, *leaders]))
        self.passage.mentions = mentions
