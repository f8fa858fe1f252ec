"""Between a spaCy `Doc` and the linker, which knows only text and offsets."""

import re
from collections.abc import Iterable
from typing import Any

from spacy.tokens import Doc, Span

from spacy_primal.evaluation.matches import Link
from spacy_primal.linking.candidates import CACHED_ENTRIES, Candidates
from spacy_primal.linking.grammar import function_words
from spacy_primal.linking.mentions import Mention, MentionFinder, Passage
from spacy_primal.memo import Memo

LABEL = "SENSE"
"""The label of the spans that the pipe finds itself."""

_LATIN = re.compile("[A-Za-z0-9]")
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


def new_spans(doc: Doc, text: str, mentions: list[Mention]) -> list[tuple[Span, Mention]]:
    """The tokens of the mentions that the pipe found, less those that are a part of a token such as a file name."""
    linked = []
    label, char_span, taken = doc.vocab.strings.add(LABEL), doc.char_span, 0
    for mention in mentions:
        start, end, sense = mention.start, mention.end, mention.sense
        if start < taken:  # two mentions can share one token of a Chinese segmenter
            continue
        span = char_span(start, end, label, sense.id if sense else 0)
        if span is None:
            # A Chinese segmenter may disagree with ours, and a token may end in a full stop.
            span = char_span(start, end, label, sense.id if sense else 0, alignment_mode="expand")
            if span is None or _LATIN.search(text[span.start_char : start] + text[end : span.end_char]):
                continue
            end = span.end_char
        linked.append((span, mention))
        taken = end
    return linked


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
