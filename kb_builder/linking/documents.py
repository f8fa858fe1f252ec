"""Documents in, linked documents out."""

from collections.abc import Iterable, Iterator, Sequence

from msgspec.structs import replace

from kb_builder.io.documents import Document, Span, read_documents
from kb_builder.io.files import Sources, source_files
from kb_builder.rdf.nif import is_rdf, read_nif
from spacy_primal._compute.batching import batches
from spacy_primal._compute.progress import SILENT, Progress
from spacy_primal.kb.store import KnowledgeBase
from spacy_primal.languages import linked_language
from spacy_primal.linking.linker import Linker
from spacy_primal.linking.mentions.marked import LinkTask, MarkedSpan
from spacy_primal.linking.mentions.passage import Mention, Passage
from spacy_primal.text import expression_key

_CHARACTERS_IN_A_BATCH = 20_000
_DOCUMENTS_IN_A_BATCH = 1000


def documents_in(
    sources: Sources, kb: KnowledgeBase, encoding: str | None = None, split: str = "line", progress: Progress = SILENT
) -> Iterator[Document]:
    """The documents of JSON Lines, plain text and NIF files. The KB turns NIF's IRIs into ids."""
    files = source_files(sources)
    for path in files:
        if is_rdf(path):
            yield from read_nif(path, kb, encoding)
        else:
            yield from read_documents(path, encoding, split, progress, among_others=len(files) > 1)


def _task(linker: Linker, document: Document) -> LinkTask:
    """The document with its spans as marks, or with the mentions found if it has none."""
    finder = linker.finders[linked_language(lang)] if (lang := document.lang) else linker.finder
    passage = Passage.of(document.text)
    if document.spans is None:
        return LinkTask(passage, finder, finder.find(passage))
    marks = []
    for span in document.spans:
        written = document.text[span.start : span.end]
        mention = finder.marked(passage, span.start, span.end, [span.expression or written])
        is_literal = not span.expression or expression_key(span.expression) == expression_key(written)
        marks.append(MarkedSpan(span.start, span.end, mention, span.label, is_literal))
    return LinkTask(passage, finder, None, marks)


def _mentions(task: LinkTask) -> Sequence[Mention | None]:
    return [mark.mention for mark in task.marks] if task.found is None else task.found


def read_passage(linker: Linker, document: Document) -> tuple[Passage, Sequence[Mention | None]]:
    """The document's passage, and its spans as mentions (None where the KB has no entry) or the mentions found."""
    task = _task(linker, document)
    task.gather(())
    return task.passage, _mentions(task)


def in_batches(documents: Iterable[Document]) -> Iterator[list[Document]]:
    """The documents that are linked together."""
    return batches(documents, lambda document: len(document.text), _CHARACTERS_IN_A_BATCH, _DOCUMENTS_IN_A_BATCH)


def link(documents: Iterable[Document], linker: Linker) -> Iterator[Document]:
    """Link the spans that each document has, in their order, or the mentions found in one that has none."""
    for batch in in_batches(documents):
        tasks = [_task(linker, document) for document in batch]
        linker.link(tasks)
        for document, task in zip(batch, tasks, strict=True):
            given = document.spans
            if given is None:
                given = [Span(start=mention.start, end=mention.end) for mention in task.found or ()]
            yield replace(document, spans=list(map(_linked, given, _mentions(task))))


def _linked(span: Span, mention: Mention | None) -> Span:
    if mention is None:
        return replace(span, id=None, confidence=0.0, near_names=())
    return replace(
        span,
        expression=span.expression or (None if mention.near else mention.candidates.entry.expression),
        id=mention.sense.id if mention.sense else None,
        confidence=round(mention.confidence, 4),
        near_names=tuple([near.to_dict() for near in mention.near]) if mention.near else (),
    )
