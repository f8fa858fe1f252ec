"""Between a spaCy `Doc` and the linker, which knows only text and offsets."""

from collections.abc import Iterable
from typing import Any

from spacy.tokens import Doc, Span

from spacy_primal.evaluation.matches import Link
from spacy_primal.linking.candidates import CACHED_ENTRIES, Candidates
from spacy_primal.linking.grammar import function_words
from spacy_primal.linking.memo import Memo
from spacy_primal.linking.mentions import Mention, MentionFinder, Passage

LABEL = "SENSE"
"""The label of the spans that the pipe finds itself."""

_SENSES: Memo[Candidates, list[dict[str, Any]]] = Memo(
    lambda candidates: [sense.to_dict() for sense in candidates.entry.senses], CACHED_ENTRIES
)


def register_extensions() -> None:
    """Make `span._.confidence`, `span._.primal` and `span._.senses` readable. Adding the pipe does this."""
    for name, default in (("confidence", None), ("primal", None), ("senses", [])):
        if not Span.has_extension(name):
            Span.set_extension(name, default=default)


def lemmas_of(doc: Doc) -> dict[int, str] | None:
    """The lemmas that differ from their words, by offset."""
    if not any(doc.to_array("LEMMA").tolist()):
        return None
    return {token.idx: token.lemma_ for token in doc if token.lemma and token.lemma not in (token.orth, token.lower)}


def marked_mention(finder: MentionFinder, passage: Passage, span: Span) -> Mention | None:
    """A span from another component as a mention, if the KB knows its text, its lemma or its core."""
    if not span:
        return None
    # Recognizers take "the" and "'s" into an entity.
    grammar = function_words(span.doc.lang_)
    core = span[span[0].lower_ in grammar : len(span) - (span[-1].lower_ in ("'s", "’s", "'", "’"))]
    return finder.at(passage, span.start_char, span.end_char, [span.text, span.lemma_, core.text])


def new_span(doc: Doc, text: str, mention: Mention) -> Span | None:
    """The tokens of a mention that the pipe found; None if it is only a part of a token such as a file name."""
    kb_id = mention.sense.id if mention.sense else 0
    # A Chinese segmenter may disagree with ours, and a token may end in a full stop.
    span = doc.char_span(mention.start, mention.end, LABEL, kb_id, alignment_mode="expand")
    if span is not None and span.end_char - span.start_char > mention.end - mention.start:
        rest = text[span.start_char : mention.start] + text[mention.end : span.end_char]
        if any(character.isascii() and character.isalnum() for character in rest):
            return None
    return span


def links_of(spans: Iterable[Span]) -> set[Link]:
    """The spans' offsets and ids. spaCy's own corpora write NIL where there is no link."""
    return {(span.start_char, span.end_char, None if span.kb_id_ in ("", "NIL") else span.kb_id_) for span in spans}


def describe(doc: Doc, linked: list[tuple[Span, Mention]]) -> None:
    """Set the spans' extensions."""
    # This writes what `span._.name = value` would, at a tenth of the cost.
    data: dict[Any, Any] = doc.user_data
    copies: dict[Candidates, tuple[str | None, list[dict[str, Any]]]] = {}
    for span, mention in linked:
        candidates = mention.candidates
        if candidates not in copies:
            primal = candidates.entry.primal
            copies[candidates] = (primal.id if primal else None, list(map(dict.copy, _SENSES[candidates])))
        start, end = span.start_char, span.end_char
        data["._.", "confidence", start, end] = mention.confidence
        data["._.", "primal", start, end], data["._.", "senses", start, end] = copies[candidates]
