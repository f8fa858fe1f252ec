"""Between a spaCy `Doc` and the linker, which knows only text and offsets."""

import re

from spacy.tokens import Doc, Span

from spacy_primal.linking.mentions.finder import MentionFinder
from spacy_primal.linking.mentions.grammar import function_words
from spacy_primal.linking.mentions.passage import Mention, Passage
from spacy_primal.linking.pipe import extensions

LABEL = "SENSE"
"""The label of the spans that the pipe finds itself."""

_LATIN = re.compile("[A-Za-z0-9]")


def register_extensions() -> None:
    """Make `span._.confidence`, `_.entity`, `_.primal` and `_.senses` readable. Adding the pipe does this."""
    extensions.register()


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


def new_spans(doc: Doc, text: str, mentions: list[Mention], group: str) -> list[tuple[Span, Mention | None]]:
    """The tokens of the mentions that the pipe found, less those that are a part of a token such as a file name."""
    linked: list[tuple[Span, Mention | None]] = []
    label, group_id, char_span, taken = doc.vocab.strings.add(LABEL), doc.vocab.strings.add(group), doc.char_span, 0
    for mention in mentions:
        start, end, sense = mention.start, mention.end, mention.sense
        if start < taken:  # two mentions can share one token of a Chinese segmenter
            continue
        span = char_span(start, end, label, sense.id if sense else 0, span_id=group_id)
        if span is None:
            # A Chinese segmenter may disagree with ours, and a token may end in a full stop.
            span = char_span(start, end, label, sense.id if sense else 0, alignment_mode="expand", span_id=group_id)
            if span is None or _LATIN.search(text[span.start_char : start] + text[end : span.end_char]):
                continue
            end = span.end_char
        linked.append((span, mention))
        taken = end
    return linked
