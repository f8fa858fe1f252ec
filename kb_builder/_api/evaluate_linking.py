"""`kb_builder.evaluate_linking`."""

from collections.abc import Sequence
from typing import Any

from kb_builder.io.documents import Document
from kb_builder.io.files import Sources, source_files
from kb_builder.linking.documents import check_language, documents_in
from kb_builder.linking.figures import labelled_links, marked_figures, unmarked_figures
from spacy_primal._compute.progress import SILENT, Progress
from spacy_primal._files.paths import StrPath
from spacy_primal._wording.quantities import counted
from spacy_primal.errors import PrimalError
from spacy_primal.kb.store import KnowledgeBase
from spacy_primal.linking.context import DEFAULT_CONTEXT, context_factory
from spacy_primal.linking.linker import Linker


def evaluate_linking(
    sources: Sources,
    kb: StrPath,
    *,
    contexts: Sequence[str] = (),
    space: StrPath | None = None,
    encoder: str | None = None,
    device: str | None = None,
    threshold: float = 0.0,
    lang: str | None = None,
    encoding: str | None = None,
    progress: Progress = SILENT,
) -> dict[str, dict[str, Any]]:
    """The figures of each context model; by default, of `fast` and `prior`."""
    for context in contexts:
        context_factory(context)
    files = source_files(sources)
    with KnowledgeBase.open(kb) as opened:
        check_language(opened, lang)
        documents = [document for document in documents_in(files, opened, encoding) if document.spans is not None]
        if not any(map(labelled_links, documents)):
            raise PrimalError(
                f'No span in {", ".join(map(str, files))} has an "id".\n'
                'Give documents such as {"text": "an apple", "spans": [{"start": 3, "end": 8, "id": "Q89"}]}.'
            )
        _note_unknown_ids(documents, opened, progress)
        figures = {}
        for context in progress.track(dict.fromkeys(contexts or (DEFAULT_CONTEXT, "prior")), "Linking"):
            linker = Linker(
                opened, lang=lang, context=context, space=space, encoder=encoder, device=device, threshold=threshold
            )
            figures[context] = marked_figures(documents, linker) | unmarked_figures(documents, linker)
    return figures


def _note_unknown_ids(documents: Sequence[Document], kb: KnowledgeBase, progress: Progress) -> None:
    gold = {id_ for document in documents for _, _, id_ in labelled_links(document) if id_ is not None}
    if unknown := gold - kb.tables.known_ids([*gold]):
        progress.note(
            f"Warning: {kb.path.name} lacks {len(unknown):,} of the {counted(len(gold), 'gold id')}, such as "
            f'"{min(unknown)}". Their mentions count as errors.'
        )
