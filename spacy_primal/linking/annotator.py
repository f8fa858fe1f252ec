"""Which spans of a document the pipe links, and where it puts the links."""

from collections.abc import Sequence
from typing import NamedTuple

from spacy.tokens import Doc, Span
from spacy.util import filter_spans

from spacy_primal.errors import PrimalError
from spacy_primal.linking.annotation import LABEL, lemmas_of, marked_mention, new_spans
from spacy_primal.linking.linker import Linker
from spacy_primal.linking.mentions.finder import MentionFinder
from spacy_primal.linking.mentions.marked import LinkTask, MarkedSpan
from spacy_primal.linking.mentions.passage import Mention, Passage
from spacy_primal.linking.pipe import extensions

MATCHES, ENTS = "matches", "ents"

_Linked = list[tuple[Span, Mention | None]]


class Annotator(NamedTuple):
    """Links documents as a pipe's settings say. `PrimalMeaning` explains the fields."""

    name: str
    mentions: str
    spans_key: str
    set_ents: bool

    def link(self, docs: Sequence[Doc], linker: Linker, recorder: extensions.Recorder) -> None:
        """Link the documents together, and annotate each in place."""
        read = [self._read(doc, linker.finder) for doc in docs]
        linker.link([task for task, _ in read])
        for doc, (task, marks) in zip(docs, read, strict=True):
            marked = {tokens: mark.mention for tokens, mark in marks.items()}
            recorder.record(doc, self._annotate(doc, task.found or [], marked))

    def _group(self, doc: Doc) -> Sequence[Span]:
        """The spans of the group that `mentions` names, if it names one."""
        if self.mentions in (MATCHES, ENTS):
            return ()
        if self.mentions not in doc.spans:
            raise PrimalError(
                f'The document has no span group "{self.mentions}".\nAdd {self.name} after the component that sets '
                f'it, or set "mentions" to "{MATCHES}" or "{ENTS}".'
            )
        return list(doc.spans[self.mentions])

    def _read(self, doc: Doc, finder: MentionFinder) -> tuple[LinkTask, dict[tuple[int, int], MarkedSpan]]:
        """The document as the linker takes it, and the spans that other components marked, by their tokens."""
        passage = Passage.of(doc.text)
        found = finder.find(passage, lemmas_of(doc)) if self.mentions == MATCHES else None
        marks: dict[tuple[int, int], MarkedSpan] = {}
        if spans := (*doc.ents, *self._group(doc)):
            by_range = {(mention.start, mention.end): mention for mention in found or ()}
            for span in spans:
                if (span.start, span.end) not in marks:
                    mention = by_range.get((span.start_char, span.end_char)) or marked_mention(finder, passage, span)
                    marks[span.start, span.end] = MarkedSpan(span.start_char, span.end_char, mention, span.label_)
        return LinkTask(passage, finder, found, list(marks.values())), marks

    def _annotate(self, doc: Doc, found: list[Mention], marked: dict[tuple[int, int], Mention | None]) -> _Linked:
        """Set the document's span group and entities, and return their spans with the mentions."""
        group = self.spans_key
        if group in doc.spans:
            extensions.forget(doc, group)
        linked = new_spans(doc, found, group)
        spans = [span for span, _ in linked]

        def with_link(span: Span) -> Span:
            if (mention := marked[span.start, span.end]) is None or mention.sense is None:
                return span
            return Span(doc, span.start, span.end, span.label, kb_id=mention.sense.id, span_id=span.id)

        if marked or self.set_ents:
            ents = [with_link(ent) for ent in doc.ents]
            if self.mentions != MATCHES:
                given = ents if self.mentions == ENTS else self._group(doc)
                spans = [extensions.join_group(span, group, marked[span.start, span.end]) for span in given]
                linked = [(span, marked[span.start, span.end]) for span in spans]
            linked += [(ent, mention) for ent in ents if (mention := marked[ent.start, ent.end])]
            if self.set_ents:
                ents += _free_spans(spans, ents, group)
            doc.set_ents(ents, default="unmodified")
        doc.spans[group] = spans
        return linked


def _free_spans(spans: list[Span], ents: list[Span], group: str) -> list[Span]:
    """The linked spans of a group that overlap no entity and no longer span, as entities."""
    taken = {index for ent in ents for index in range(ent.start, ent.end)}
    free = [span for span in spans if span.kb_id and taken.isdisjoint(range(span.start, span.end))]
    return [
        Span(s.doc, s.start, s.end, s.label or LABEL, kb_id=s.kb_id, span_id=0 if s.id_ == group else s.id)
        for s in filter_spans(free)
    ]
