"""Reading labelled mentions: our JSON Lines, NIF, Prodigy's export, a spaCy DocBin, or a marked sheet."""

import zlib
from collections.abc import Iterable, Iterator
from pathlib import Path

from msgspec import UNSET
from msgspec.structs import replace

from kb_builder.io.documents import Document, Span, read_documents
from kb_builder.io.reading import StrictReading
from kb_builder.io.streams import Source
from kb_builder.rdf.nif import is_rdf, read_nif
from kb_builder.sources.review_sheet.mentions import read_mention_sheet
from kb_builder.sources.review_sheet.reader import open_sheet
from spacy_primal._wording.quantities import shorten
from spacy_primal.errors import BadRecord, PrimalError
from spacy_primal.kb.store import KnowledgeBase
from spacy_primal.linking.learning.texts import NO_LINK_ID, Label, LabelledText, LabelledTexts, labelled_doc
from spacy_primal.linking.learning.unused import Unused
from spacy_primal.text import expression_key

_PRODIGY_NO_LINK, _PRODIGY_UNDECIDED = "NIL_otherLink", "NIL_ambiguous"
_SHEET_SUFFIXES = {".csv", ".tsv", ".xlsx", ".ods"}


def labelled_documents(
    files: Iterable[Path], kb: KnowledgeBase | None, encoding: str | None, unused: Unused, *, skip_bad: bool = False
) -> Iterator[Document]:
    """The files' documents that have a list of spans, in order.

    Args:
        files: In any of the formats.
        kb: Turns NIF's IRIs into ids. Without one, NIF is passed over.
        encoding: The files' encoding, if it is no form of Unicode.
        unused: Counts the labels that are left out.
        skip_bad: Count a bad JSON record there too, and go on.
    """

    def set_aside(error: BadRecord) -> None:
        if not skip_bad:
            raise error
        unused.add("or more in bad records", f"{error.place}: {error.problem}")

    for path in files:
        if path.suffix == ".spacy":
            yield from _read_doc_bin(path)
        elif _SHEET_SUFFIXES.intersection(map(str.lower, path.suffixes)):
            yield from _read_sheet(path, encoding)
        elif is_rdf(path):
            yield from () if kb is None else read_nif(path, kb, encoding)
        else:
            for document in read_documents(path, encoding, set_aside=set_aside):
                try:
                    if is_complete(document) or document.spans is not None:
                        _check_texts(document)
                        spans = [
                            _with_id(s, s.extra.get("kb_id")) if s.id is UNSET else s for s in document.spans or ()
                        ]
                        marked = replace(document, spans=spans)
                        yield _from_prodigy(marked, unused) if "answer" in document.extra else marked
                except BadRecord as error:
                    set_aside(error)


def is_complete(document: Document) -> bool:
    """Whether the document says that all of its mentions are marked."""
    stated = document.extra.get("complete")
    if stated not in (None, True, False):
        raise BadRecord(document.place, f'"complete" is {stated!r}.', "Write true or false, with no quotation marks.")
    return bool(stated)


def labelled_texts(documents: Iterable[Document]) -> list[LabelledText]:
    """The documents as learning takes them, each text once."""
    texts = LabelledTexts()
    for document in documents:
        labels, unjudged, retracted = {}, set(), set()
        for span in document.spans or ():
            written = document.text[span.start : span.end]
            # A selection with the mouse often takes in a space.
            start = span.start + (len(written) - len(written.lstrip())) % len(written)
            at = (start, start + len(written.strip() or written))
            if span.extra.get("retract") is True:
                retracted.add(at)
            elif span.id is UNSET:
                unjudged.add(at)
            else:
                labels[at] = Label(*at, span.id, document.place, span.expression)
        no_verdict, complete = frozenset(unjudged | retracted), is_complete(document)
        texts.add(LabelledText(document.text, document.lang, labels, no_verdict, complete, frozenset(retracted)))
    return list(texts)


def as_document(text: LabelledText, place: str = "a document") -> Document:
    """The inverse of `labelled_texts`, for one text."""
    spans = [Span(start=s.start, end=s.end, expression=s.expression, id=s.id) for s in text.labels.values()]
    spans += [Span(start=start, end=end) for start, end in sorted(text.unjudged)]
    return Document(text=text.text, spans=spans, extra={"lang": text.lang, "complete": text.complete}, place=place)


def _check_texts(document: Document) -> None:
    """Prodigy and other tools repeat each span's text, which shows whether its offsets are right."""
    for span in document.spans or ():
        stated, written = span.extra.get("text"), document.text[span.start : span.end]
        if isinstance(stated, str) and expression_key(stated) != expression_key(written):
            raise BadRecord(
                document.place,
                f'the span "{shorten(stated, 40)}" has the offsets of "{shorten(written, 40)}".',
                "Count offsets in Unicode code points from 0; the end is exclusive.",
            )


def _from_prodigy(document: Document, unused: Unused) -> Document:
    """A choice task has one span, and lists the chosen ids under `accept`."""
    answer, chosen, spans = document.extra["answer"], document.extra.get("accept"), document.spans or []
    if answer in ("reject", "ignore"):
        reason = "that were rejected or ignored"
    elif answer != "accept" or not isinstance(chosen, list):  # the key is the user's own, or it is no choice task
        return document
    elif len(chosen) != 1 or len(spans) != 1:
        reason = "with no choice, several choices or several spans"
    elif chosen == [_PRODIGY_UNDECIDED]:
        reason = f"that were answered {_PRODIGY_UNDECIDED}"
    else:
        return replace(document, spans=[_with_id(spans[0], chosen[0])])
    for _ in spans:
        unused.add(reason)
    return Document(text=document.text, spans=[], place=document.place)


def _with_id(span: Span, id_: object) -> Span:
    if id_ in (None, "", _PRODIGY_UNDECIDED):
        return span
    return replace(span, id=None if id_ in (_PRODIGY_NO_LINK, NO_LINK_ID) else str(id_))


def _read_doc_bin(path: Path) -> Iterator[Document]:
    from spacy.tokens import DocBin
    from spacy.vocab import Vocab

    try:
        docs = list(DocBin().from_disk(path).get_docs(Vocab()))
    except (ValueError, KeyError, TypeError, zlib.error) as error:
        raise PrimalError(f"{path} is no DocBin, or is damaged.\nWrite it again with `DocBin.to_disk`.") from error
    for number, doc in enumerate(docs, 1):
        place = f"{path}, document {number}"
        yield as_document(labelled_doc(doc, None, place), place)


def _read_sheet(path: Path, encoding: str | None) -> Iterator[Document]:
    with Source(path, encoding) as source:
        if (grid := open_sheet(source, StrictReading())) is None:
            raise PrimalError(
                f"{path} is no sheet of mentions.\n"
                "Give one that `primal review KB --documents DOCS` wrote, or documents as JSON Lines."
            )
        yield from read_mention_sheet(grid)
