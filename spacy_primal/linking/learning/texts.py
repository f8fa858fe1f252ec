"""Labelled texts, whatever file or pipeline they came from."""

from collections.abc import Iterator
from hashlib import blake2b
from typing import TYPE_CHECKING, NamedTuple

from msgspec import Struct

if TYPE_CHECKING:
    from spacy.tokens import Doc

Range = tuple[int, int]

NO_LINK_ID = "NIL"
"""What spaCy's corpora have as `kb_id` where there should be no link."""


class Label(NamedTuple):
    """A person's verdict on one mention."""

    start: int
    end: int
    id: str | None
    """The entity that is meant. None says that there should be no link."""
    place: str
    """Where it was read, for messages."""
    expression: str | None = None
    """What is looked up in place of the text."""


class LabelledText(Struct):
    """A text with its labels.

    Attributes:
        text: The whole text.
        lang: Its language, if that is stated.
        labels: By their offsets.
        unjudged: The offsets of spans that are marked, but have no verdict.
        complete: Whether all of its mentions are marked, so that any other match deserves no link.
        retracted: The offsets of labels that are taken back, from this run or from the KB that it updates.
    """

    text: str
    lang: str | None
    labels: dict[Range, Label]
    unjudged: frozenset[Range] = frozenset()
    complete: bool = False
    retracted: frozenset[Range] = frozenset()

    @property
    def hash(self) -> bytes:
        """What a KB keeps in place of the text."""
        return text_hash(self.text)


def text_hash(text: str) -> bytes:
    """See `StoredLabel.text_hash`."""
    return blake2b(text.encode(errors="surrogatepass"), digest_size=8).digest()


class LabelledTexts:
    """Each labelled text once. A later label of a place overrides an earlier one, and a complete text all of them."""

    def __init__(self) -> None:
        self._texts: dict[str, LabelledText] = {}

    def add(self, new: LabelledText) -> bool:
        """Take a text's labels, and return whether they changed anything."""
        old = self._texts.get(new.text)
        if old is not None and not new.complete:
            labels = {at: label for at, label in old.labels.items() if at not in new.retracted} | new.labels
            unjudged = (old.unjudged | new.retracted).difference(labels)
            retracted = old.retracted | new.retracted
            new = LabelledText(new.text, new.lang or old.lang, labels, unjudged, old.complete, retracted)
        if new == old or not (new.labels or new.complete or new.retracted):
            return False
        self._texts[new.text] = new
        return True

    def __iter__(self) -> Iterator[LabelledText]:
        return iter(self._texts.values())

    def __len__(self) -> int:
        return len(self._texts)


def labelled_doc(doc: "Doc", lang: str | None, place: str, *, complete: bool = False) -> LabelledText:
    """The labels of a spaCy document: the `kb_id` of its entities, and of the spans in any group.

    Where they disagree, the entity counts: a group may still hold the link that a person then corrected.

    Args:
        doc: It is complete if its `user_data` says so under "complete".
        lang: Its language.
        place: Where it came from, for messages.
        complete: Take it as complete in any case.
    """
    spans = [span for group in (*doc.spans.values(), doc.ents) for span in group if len(span)]
    ids = {(span.start_char, span.end_char): span.kb_id_ for span in spans if span.kb_id}
    labels = {at: Label(*at, None if id_ == NO_LINK_ID else id_, place) for at, id_ in ids.items()}
    unjudged = frozenset([(span.start_char, span.end_char) for span in spans]).difference(labels)
    return LabelledText(doc.text, lang, labels, unjudged, complete or doc.user_data.get("complete") is True)
