"""Documents in, linked documents out."""

from collections.abc import Iterable, Iterator
from itertools import chain

from msgspec.structs import replace

from kb_builder.io.documents import Document, Span, read_documents
from kb_builder.io.files import Sources, source_files
from kb_builder.rdf.nif import is_rdf, read_nif
from spacy_primal._compute.batching import batches
from spacy_primal.errors import PrimalError
from spacy_primal.kb.store import KnowledgeBase
from spacy_primal.languages import linked_language
from spacy_primal.linking.context import language_fault
from spacy_primal.linking.linker import Linker
from spacy_primal.linking.mentions.passage import Mention, Passage

_CHARACTERS_IN_A_BATCH = 20_000
_DOCUMENTS_IN_A_BATCH = 1000


def documents_in(sources: Sources, kb: KnowledgeBase, encoding: str | None = None) -> Iterator[Document]:
    """The documents of JSON Lines, plain text and NIF files. The KB turns NIF's IRIs into ids."""
    return chain.from_iterable(
        read_nif(path, kb, encoding) if is_rdf(path) else read_documents(path, encoding)
        for path in source_files(sources)
    )


def check_language(kb: KnowledgeBase, lang: str | None) -> None:
    """Refuse a default language in which nothing can be linked."""
    if fault := language_fault(kb, lang):
        raise PrimalError(f"{fault}\nCorrect `lang=`, or leave it out.")


def read_passage(linker: Linker, document: Document) -> tuple[Passage, list[Mention | None]]:
    """The document's passage, and its spans as mentions (None where the KB has no entry) or the mentions found."""
    finder = linker.finders[linked_language(lang)] if (lang := document.lang) else linker.finder
    passage = Passage.of(document.text)
    if document.spans is None:
        passage.mentions = finder.find(passage)
        return passage, [*passage.mentions]
    places = [(passage, s.start, s.end, [s.expression or document.text[s.start : s.end]]) for s in document.spans]
    mentions = [finder.marked(*place) for place in places]
    passage.mentions = [mention for mention in mentions if mention is not None and mention.may_link]
    return passage, mentions


def link(documents: Iterable[Document], linker: Linker) -> Iterator[Document]:
    """Link the spans that each document has, in their order, or the mentions found in one that has none."""
    for batch in batches(documents, lambda document: len(document.text), _CHARACTERS_IN_A_BATCH, _DOCUMENTS_IN_A_BATCH):
        read = [read_passage(linker, document) for document in batch]
        linker.choose([passage for passage, _ in read])
        for document, (passage, mentions) in zip(batch, read, strict=True):
            given = document.spans
            if given is None:
                given = [Span(start=mention.start, end=mention.end) for mention in passage.mentions]
            yield replace(document, spans=list(map(_linked, given, mentions)))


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
