"""Measuring links against labelled documents."""

import json
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from msgspec import UNSET
from msgspec.structs import replace

from kb_builder.documents import Document
from kb_builder.link import check_language, documents_in, link
from kb_builder.sources.files import Sources, source_files
from spacy_primal.counts import counted
from spacy_primal.errors import PrimalError
from spacy_primal.evaluation.matches import Link, Matches, precision_and_recall
from spacy_primal.kb.store import KnowledgeBase
from spacy_primal.linking.context import DEFAULT_CONTEXT, check_context
from spacy_primal.outputs import StrPath
from spacy_primal.progress import SILENT, Progress

if TYPE_CHECKING:
    from spacy_primal.linking.linker import Linker

LINKING_NOTE = (
    "Accuracy is that of the marked spans, with a 95% bootstrap interval. Mentions and links are those found in the "
    "bare text; their precision is a lower bound unless every mention is marked."
)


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
    from spacy_primal.linking.linker import Linker

    for context in contexts:
        check_context(context)
    files = source_files(sources)
    with KnowledgeBase.open(kb) as opened:
        check_language(opened, lang)
        documents = [document for document in documents_in(files, opened, encoding) if document.spans is not None]
        if not any(map(_links, documents)):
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


def _links(document: Document) -> set[Link]:
    return {(span.start, span.end, span.id) for span in document.spans or () if span.id is not UNSET}


def _note_unknown_ids(documents: Sequence[Document], kb: KnowledgeBase, progress: Progress) -> None:
    gold = {id_ for document in documents for _, _, id_ in _links(document) if id_ is not None}
    found = kb.query("SELECT id FROM senses WHERE id IN (SELECT value FROM json_each(?))", [json.dumps([*gold])])
    if unknown := gold.difference(id_ for (id_,) in found):
        progress.note(
            f"Warning: {kb.path.name} lacks {len(unknown):,} of the {counted(len(gold), 'gold id')}, such as "
            f'"{min(unknown)}". Their mentions count as errors.'
        )


def marked_figures(documents: Sequence[Document], linker: "Linker") -> dict[str, Any]:
    """Accuracy, calibration and NIL on the spans that have a gold id, which is null where no sense fits."""
    from spacy_primal.evaluation.statistics import bootstrap_interval, calibration_error

    pairs = [
        (gold, predicted)
        for document, linked in zip(documents, link(documents, linker), strict=True)
        for gold, predicted in zip(document.spans or (), linked.spans or (), strict=True)
        if gold.id is not UNSET
    ]
    right = [gold.id == predicted.id for gold, predicted in pairs]
    stated = [(span.confidence, hit) for (_, span), hit in zip(pairs, right, strict=True) if span.id is not None]
    nil = [(gold.id is None, predicted.id is None) for gold, predicted in pairs]
    gold_nil, predicted_nil = map(sum, zip(*nil, strict=True))
    return {
        "accuracy": sum(right) / len(right),
        "mentions": len(right),
        "intervals": {"accuracy": bootstrap_interval(right)},
        "calibration_error": calibration_error(*zip(*stated, strict=True)) if stated else None,
        **precision_and_recall("nil_", sum(map(all, nil)), predicted_nil, gold_nil),
    }


def unmarked_figures(documents: Sequence[Document], linker: "Linker") -> dict[str, Any]:
    """Precision and recall of the mentions and links that the linker finds in the bare text."""
    matches = Matches()
    bare = (replace(document, spans=None) for document in documents)
    for document, linked in zip(documents, link(bare, linker), strict=True):
        unlabelled = {(span.start, span.end) for span in document.spans or () if span.id is UNSET}
        matches.add(_links(document), {found for found in _links(linked) if found[:2] not in unlabelled})
    return {name if "_" in name else f"link_{name}": value for name, value in matches.figures().items()}


def linking_rows(figures: dict[str, dict[str, Any]]) -> list[list[str]]:
    """What `evaluate_linking` gave, as a header and a row per context model. Shares are given in per cent."""
    from spacy_primal.evaluation.table import with_interval

    columns = {"calibration_error": "Calibration error"}
    for prefix, name in (("nil", "NIL"), ("mention", "Mention"), ("link", "Link")):
        columns |= {f"{prefix}_p": f"{name} P", f"{prefix}_r": f"{name} R"}
    return [["Context", "Accuracy", *columns.values()]] + [
        [
            context,
            with_interval(own, "accuracy"),
            *("" if own[key] is None else f"{100 * own[key]:.1f}" for key in columns),
        ]
        for context, own in figures.items()
    ]
