"""`kb_builder.link`."""

import os
from collections.abc import Iterable, Iterator, Sequence
from contextlib import AbstractContextManager, ExitStack, closing
from dataclasses import dataclass
from pathlib import Path
from typing import Any, overload

from kb_builder._api.output_names import refuse_other_format
from kb_builder.io.documents import SPLITS, Document, Texts, documents_of, write_documents
from kb_builder.io.files import STDIN, Sources, source_files
from kb_builder.io.options import ReadOptions
from kb_builder.linking import documents as linking
from kb_builder.linking.in_workers import LinkPool, default_jobs
from kb_builder.linking.options import check_context
from kb_builder.overwriting import LINKS, check_output
from kb_builder.rdf.iris import DEFAULT_BASE
from kb_builder.rdf.nif import is_rdf, write_nif
from spacy_primal._compute.progress import SILENT, Progress
from spacy_primal._files.paths import StrPath
from spacy_primal._wording.quantities import counted
from spacy_primal.errors import PrimalError
from spacy_primal.kb.store import KnowledgeBase, opened
from spacy_primal.linking.context import DEFAULT_CONTEXT, language_fault
from spacy_primal.linking.linker import Linker

_SHOWN_CHARACTERS = 80


@dataclass
class LinkSummary:
    """What `link` wrote.

    Attributes:
        documents: The number of documents.
        mentions: The spans that the documents had, or that were found in them.
        links: Those of the mentions that were linked to a sense.
        in_other_languages: The documents that got no link because the KB has no entry in their language.
    """

    documents: int = 0
    mentions: int = 0
    links: int = 0
    in_other_languages: int = 0


@overload
def link(
    kb: KnowledgeBase | StrPath,
    sources: Sources | None = None,
    output: None = None,
    *,
    texts: Texts | None = None,
    context: str = ...,
    space: StrPath | None = None,
    encoder: str | None = None,
    device: str | None = None,
    threshold: float | None = ...,
    types: str | Sequence[str] | None = None,
    under: str | Sequence[str] | None = None,
    lang: str | None = None,
    encoding: str | None = None,
    split: str = ...,
    jobs: int | None = None,
    progress: Progress = ...,
) -> Iterator[Document]: ...
@overload
def link(
    kb: KnowledgeBase | StrPath,
    sources: Sources | None = None,
    output: StrPath = ...,
    *,
    texts: Texts | None = None,
    context: str = ...,
    space: StrPath | None = None,
    encoder: str | None = None,
    device: str | None = None,
    threshold: float | None = ...,
    types: str | Sequence[str] | None = None,
    under: str | Sequence[str] | None = None,
    lang: str | None = None,
    encoding: str | None = None,
    split: str = ...,
    jobs: int | None = None,
    base: str = ...,
    progress: Progress = ...,
) -> LinkSummary: ...
def link(
    kb: KnowledgeBase | StrPath,
    sources: Sources | None = None,
    output: StrPath | None = None,
    *,
    texts: Texts | None = None,
    context: str = DEFAULT_CONTEXT,
    space: StrPath | None = None,
    encoder: str | None = None,
    device: str | None = None,
    threshold: float | None = None,
    types: str | Sequence[str] | None = None,
    under: str | Sequence[str] | None = None,
    lang: str | None = None,
    encoding: str | None = None,
    split: str = "line",
    jobs: int | None = None,
    base: str = DEFAULT_BASE,
    progress: Progress = SILENT,
) -> Iterator[Document] | LinkSummary:
    """Link the mentions in files or in texts, as `primal link` does.

    The spans that a document has are linked in their order. In a document without spans, the mentions are found.
    Each call loads the context model, so pass many texts at once, or keep a `Linker` for those that come one by one.

    Args:
        kb: An open KB, or its path.
        sources: Files or folders of JSON Lines, NIF, or plain text; `-` is standard input. A string here is always a
            path. A document of plain text gets the keys `file` and `line`, as does one of several files of JSON.
        output: The file to write: JSON Lines, or NIF if it has the suffix of an RDF syntax. `-` is standard output.
        texts: Documents in memory, in place of `sources`: strings, `Document` objects, or dicts such as
            `{"text": "an apple", "spans": [{"start": 3, "end": 8}]}`. A string here is always a text.
        context: The context model: `fast`, `prior`, `sentence-transformers`, `semantic-space`, a name that another
            package has registered, or `module:object`.
        space: The folder of a semantic space, for `semantic-space` or as a further signal of `fast`.
        encoder: The hub name or folder of the encoder of `sentence-transformers`.
        device: Where that encoder runs: `cpu`, `cuda` or `cuda:N`. The default is a GPU if there is one.
        threshold: Give no link below this confidence. By default, `fast` and `sentence-transformers` ask 0.4 of
            a match that nobody marked, unless its likeliest sense is the primal.
        types: Link only to entities that have one of these types, or a narrower one.
        under: Link only to entities that have one of these ids, or lie under one through `broader` or their types.
        lang: The language of documents that state none. By default, entries of every language are used.
        encoding: The encoding of `sources`. By default that of plain text is guessed, and other files are Unicode.
        split: What a document is in plain text: a `line`, a `paragraph` between blank lines, or the whole `file`.
            What a document says of a name, such as its abbreviation, counts throughout that document.
        jobs: The number of processes that link; the result is the same. By default, files of several megabytes get
            one for each core with the context model `fast`, and all else is linked in this process.
        base: Where NIF's IRIs are minted, for documents and entities that have none.
        progress: Is told of the documents as they pass, and of warnings.

    Returns:
        Without `output`, the linked documents in their order. They are read and linked as you iterate.
        With `output`, the totals of what was written.

    Raises:
        PrimalError: An argument or a document is wrong, or `output` would replace something that cannot be made again.
    """
    if (sources is None) == (texts is None):
        raise PrimalError(
            "Give one of `sources=` and `texts=`.\nThe first takes paths, and the second texts in memory."
        )
    lang = ReadOptions(lang=lang, encoding=encoding).default_lang
    check_context(context, space, encoder)
    if split not in SPLITS:
        raise PrimalError(f'Text cannot be split by "{split}".\nGive one of: {", ".join(SPLITS)}.')
    if jobs is not None and jobs < 1:
        raise PrimalError(f"`jobs=` is {jobs}.\nGive 1 or more, or leave it out.")
    files = [] if sources is None else _files(sources)
    with ExitStack() as stack:
        store = stack.enter_context(opened(kb))
        check_output(output, LINKS, [store.path, *files], encoder=encoder)
        refuse_other_format(output)
        options: dict[str, Any] = {"lang": lang, "context": context, "space": space, "encoder": encoder}
        options |= {"device": device, "threshold": threshold, "types": types, "under": under}
        jobs = jobs or default_jobs(files, context)
        pool = stack.enter_context(closing(LinkPool(store.path, options, jobs, progress))) if jobs > 1 else None
        linker = Linker(store, **options)  # it checks the options, while any workers start
        given = linking.documents_in(files, store, encoding, split, progress) if texts is None else documents_of(texts)
        given = progress.track(given, "Linking")
        summary = LinkSummary()
        linked = _counted(pool.link(given) if pool else linking.link(given, linker), store, summary, progress)
        if output is None:
            return _closing_after(linked, stack.pop_all())
        if is_rdf(Path(output)):
            write_nif(linked, Path(output), store, base=base, progress=progress)
        else:
            write_documents(linked, output)
        return summary


def _files(sources: Sources) -> list[Path]:
    """The files that the sources name. A text that was passed for a path is pointed to `texts`."""
    listed: list[Any] = [sources] if isinstance(sources, str | os.PathLike | dict | Document) else list(sources)
    for source in listed:
        # Unlike `Path.exists`, this is False for a text that is too long to be a file's name.
        is_path = isinstance(source, str) and (os.path.exists(source) or source == str(STDIN))  # noqa: PTH110
        if not (is_path or isinstance(source, os.PathLike)):
            shown = repr(source)
            shown = shown if len(shown) <= _SHOWN_CHARACTERS else f"{shown[:_SHOWN_CHARACTERS]}…"
            raise PrimalError(f"There is no file {shown}.\nCheck the path, or pass what is in memory as `texts=`.")
    return source_files(listed)


def _counted(
    documents: Iterable[Document], kb: KnowledgeBase, summary: LinkSummary, progress: Progress
) -> Iterator[Document]:
    """Stream the linked documents into the summary's totals, and warn at the end of those that could get no link."""
    for document in documents:
        spans = document.spans or ()
        summary.documents += 1
        summary.mentions += len(spans)
        summary.links += sum(span.id is not None for span in spans)
        summary.in_other_languages += language_fault(kb, document.lang) is not None
        yield document
    if summary.in_other_languages:
        progress.note(
            f"Warning: {kb.path.name} has entries only in {', '.join(kb.info.languages)}, so "
            f"{counted(summary.in_other_languages, 'document')} in another language got no link."
        )


def _closing_after(documents: Iterator[Document], resources: AbstractContextManager[object]) -> Iterator[Document]:
    with resources:
        yield from documents
