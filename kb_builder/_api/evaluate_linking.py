"""`kb_builder.evaluate_linking`."""

from collections.abc import Sequence
from typing import cast

from kb_builder.io.documents import Document
from kb_builder.io.files import Sources, source_files
from kb_builder.io.options import ReadOptions
from kb_builder.linking.figures import LinkingFigures, labelled_links, marked_figures, unmarked_figures
from kb_builder.linking.judged import judged_figures
from kb_builder.linking.labelled import labelled_documents
from spacy_primal._compute.progress import SILENT, Progress
from spacy_primal._files.paths import StrPath
from spacy_primal._wording.quantities import counted
from spacy_primal.errors import PrimalError
from spacy_primal.kb.labels import stored_labels
from spacy_primal.kb.store import KnowledgeBase, opened
from spacy_primal.linking.context import DEFAULT_CONTEXT, context_factory
from spacy_primal.linking.learning.texts import text_hash
from spacy_primal.linking.learning.unused import Unused
from spacy_primal.linking.linker import Linker


def evaluate_linking(
    sources: Sources,
    kb: KnowledgeBase | StrPath,
    *,
    contexts: str | Sequence[str] = (),
    space: StrPath | None = None,
    encoder: str | None = None,
    device: str | None = None,
    threshold: float | None = None,
    types: str | Sequence[str] | None = None,
    under: str | Sequence[str] | None = None,
    lang: str | None = None,
    encoding: str | None = None,
    progress: Progress = SILENT,
) -> dict[str, LinkingFigures]:
    """Measure context models on labelled documents, as `primal evaluate --kb` does.

    Args:
        sources: Files or folders of JSON Lines, NIF, DocBins, Prodigy's exports or marked sheets of mentions. A span's
            `id` is its gold sense, or null for no link.
        kb: An open KB, or its path.
        contexts: The context models, each as `link` takes it. The default is `fast` and `prior`.
        space: The folder of a semantic space, for the context models that read one.
        encoder: The hub name or folder of the encoder of `sentence-transformers`.
        device: Where that encoder runs: `cpu`, `cuda` or `cuda:N`. The default is a GPU if there is one.
        threshold: Give no link below this confidence. By default, `fast` and `sentence-transformers` ask 0.4 of
            a match that nobody marked, unless its likeliest sense is the primal.
        types: Link only to entities that have one of these types, or a narrower one.
        under: Link only to entities that have one of these ids, or lie under one through `broader` or their types.
        lang: The language of documents that state none. By default, entries of every language are used.
        encoding: The documents' encoding, if it is not UTF-8.
        progress: Is told of each context model, of gold ids that the KB lacks, and of documents that it learned from.

    Returns:
        The figures of each context model, by its name.

    Raises:
        PrimalError: An argument or a document is wrong, or no span has an `id`.
    """
    lang = ReadOptions(lang=lang, encoding=encoding).default_lang
    contexts = [contexts] if isinstance(contexts, str) else contexts
    for context in contexts:
        context_factory(context)
    files = source_files(sources)
    with opened(kb) as store:
        documents = list(labelled_documents(files, store, encoding, Unused()))
        if not any(map(labelled_links, documents)):
            raise PrimalError(
                f'No span in {", ".join(map(str, files))} has an "id".\n'
                'Give documents such as {"text": "an apple", "spans": [{"start": 3, "end": 8, "id": "Q89"}]}.'
            )
        _note_unknown_ids(documents, store, progress)
        _note_learned_texts(documents, store, progress)
        figures = {}
        for context in progress.track(dict.fromkeys(contexts or (DEFAULT_CONTEXT, "prior")), "Linking"):
            linker = Linker(
                store,
                lang=lang,
                context=context,
                space=space,
                encoder=encoder,
                device=device,
                threshold=threshold,
                types=types,
                under=under,
            )
            own = marked_figures(documents, linker) | unmarked_figures(documents, linker)
            figures[context] = cast(LinkingFigures, own | judged_figures(documents, linker))
    return figures


def _note_unknown_ids(documents: Sequence[Document], kb: KnowledgeBase, progress: Progress) -> None:
    gold = {id_ for document in documents for _, _, id_ in labelled_links(document) if id_ is not None}
    if unknown := gold - kb.tables.known_ids([*gold]):
        example = min(unknown)
        place = next(each.place for each in documents if any(span.id == example for span in each.spans or ()))
        progress.note(
            f"Warning: {kb.path.name} lacks {len(unknown):,} of the {counted(len(gold), 'gold id')}, such as "
            f'"{example}" ({place}). Their mentions count as errors.'
        )


def _note_learned_texts(documents: Sequence[Document], kb: KnowledgeBase, progress: Progress) -> None:
    hashes = {label.text_hash for label in stored_labels(kb)}
    if known := sum(text_hash(document.text) in hashes for document in documents):
        progress.note(
            f"Warning: {kb.path.name} has learned from {known:,} of the {counted(len(documents), 'document')}, so the "
            "figures are higher than they would be on new text."
        )
