"""Between a spaCy `Doc` and the linker, which knows only text and offsets."""

from spacy.tokens import Doc, Span

from spacy_primal.linking.mentions.finder import MentionFinder
from spacy_primal.linking.mentions.grammar import function_words
from spacy_primal.linking.mentions.passage import Mention, Passage
from spacy_primal.linking.pipe import extensions

LABEL = "SENSE"
"""The label of the spans that the pipe finds itself."""


def register_extensions() -> None:
    """Make `span._.entity` and the other extensions readable. Adding the pipe does this."""
    extensions.register()


def lemmas_of(doc: Doc) -> dict[int, str] | None:
    """The lemmas that differ from their words, by offset."""
    if not doc.has_annotation("LEMMA"):
        return None
    return {token.idx: token.lemma_ for token in doc if token.lemma and token.lemma not in (token.orth, token.lower)}


def marked_mention(finder: MentionFinder, passage: Passage, span: Span) -> Mention | None:
    """A span from another component as a mention, if the KB knows its text, its lemma, its core or a near name."""
    if not span:
        return None
    # Recognizers take "the" and "'s" into an entity.
    grammar = function_words(span.doc.lang_)
    core = span[span[0].lower_ in grammar : len(span) - (span[-1].lower_ in ("'s", "’s", "'", "’"))]
    return finder.marked(passage, span.start_char, span.end_char, [span.text, span.lemma_, core.text])


def new_spans(doc: Doc, mentions: list[Mention], group: str) -> list[tuple[Span, Mention | None]]:
    """The tokens that hold each of the mentions that the pipe found. They may hold more than the name."""
    linked: list[tuple[Span, Mention | None]] = []
    label, group_id, char_span = doc.vocab.strings.add(LABEL), doc.vocab.strings.add(group), doc.char_span
    sharing: dict[tuple[int, int], int] = {}
    for mention in mentions:
        start, end, kb_id = mention.start, mention.end, mention.sense.id if mention.sense else 0
        span = char_span(start, end, label, kb_id, span_id=group_id)
        if span is None:
            # A Chinese segmenter may disagree with ours, and a token may end in a full stop or hold BRCA1/TP53.
            span = char_span(start, end, label, kb_id, alignment_mode="expand", span_id=group_id)
            if span is None:
                continue
            sharing[span.start, span.end] = number = sharing.get((span.start, span.end), 0) + 1
            if number > 1:
                span.id_ = f"{group}{extensions.FURTHER}{number}"
        linked.append((span, mention))
    return linked
