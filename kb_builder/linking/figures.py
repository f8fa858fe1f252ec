"""Accuracy, calibration, precision and recall of a linker on labelled documents."""

from collections.abc import Mapping, Sequence
from typing import Any, TypedDict

from msgspec import UNSET
from msgspec.structs import replace

from kb_builder.io.documents import Document
from kb_builder.linking.documents import link
from kb_builder.linking.judged import WrongLink
from spacy_primal.evaluation.matches import Link, Matches, precision_and_recall
from spacy_primal.evaluation.statistics import bootstrap_interval, calibration_error
from spacy_primal.evaluation.table import with_interval
from spacy_primal.linking.linker import Linker

LINKING_NOTE = (
    "Accuracy is that of the marked spans, with a 95% bootstrap interval. Mentions and links are those found in the "
    "bare text; their precision is a lower bound unless every mention is marked."
)


class LinkingFigures(TypedDict):
    """One context model's figures, as `primal evaluate --kb --json` prints them. A share of nothing is None.

    Attributes:
        accuracy: The share of the marked spans that got their gold sense, or rightly no link.
        mentions: The number of marked spans that have an `id`.
        intervals: Under `accuracy`, its 95% bootstrap interval.
        calibration_error: The mean gap between confidence and accuracy, over the marked spans that were linked.
        nil_p: Of the marked spans that got no link, the share that deserved none.
        nil_r: Of the marked spans that deserved no link, the share that got none.
        nil_f: The harmonic mean of those two.
        link_p: Of the links made in the bare text, the share that have the gold offsets and id. It is a lower bound
            unless every mention is marked.
        link_r: Of the gold links, the share that were made in the bare text.
        link_f: The harmonic mean of those two.
        mention_p: As `link_p`, by the offsets alone.
        mention_r: As `link_r`, by the offsets alone.
        mention_f: The harmonic mean of those two.
        complete_documents: The number of documents that say `"complete": true`.
        complete_p: `link_p` in those alone, where it is exact.
        complete_r: `link_r` in those alone.
        complete_f: The harmonic mean of those two.
        thresholds: For each `threshold`, the `p`, `r` and `f` of the links that are at least so confident. Complete
            documents are linked from their bare text, and others at their marked spans. The first `threshold` is
            None where it is the default that asks more of unmarked matches.
        errors: Of those mentions, each that got a wrong answer, with the surest links first. It has the document's
            `place`, its `start`, `end` and `context`, the `gold` id, and the `id` and `confidence` that it got.
    """

    accuracy: float
    mentions: int
    intervals: dict[str, tuple[float, float]]
    calibration_error: float | None
    nil_p: float | None
    nil_r: float | None
    nil_f: float | None
    link_p: float | None
    link_r: float | None
    link_f: float | None
    mention_p: float | None
    mention_r: float | None
    mention_f: float | None
    complete_documents: int
    complete_p: float | None
    complete_r: float | None
    complete_f: float | None
    thresholds: list[dict[str, float | None]]
    errors: list[WrongLink]


def labelled_links(document: Document) -> set[Link]:
    """The offsets and ids of the spans that have an id, which may be None."""
    return {(span.start, span.end, span.id) for span in document.spans or () if span.id is not UNSET}


def marked_figures(documents: Sequence[Document], linker: Linker) -> dict[str, Any]:
    """Accuracy, calibration and NIL on the spans that have a gold id, which is null where no sense fits."""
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


def unmarked_figures(documents: Sequence[Document], linker: Linker) -> dict[str, Any]:
    """Precision and recall of the mentions and links that the linker finds in the bare text."""
    matches = Matches()
    bare = (replace(document, spans=None) for document in documents)
    for document, linked in zip(documents, link(bare, linker), strict=True):
        unlabelled = {(span.start, span.end) for span in document.spans or () if span.id is UNSET}
        matches.add(
            labelled_links(document), {found for found in labelled_links(linked) if found[:2] not in unlabelled}
        )
    return {name if "_" in name else f"link_{name}": value for name, value in matches.figures().items()}


def linking_rows(figures: Mapping[str, Mapping[str, Any]]) -> list[list[str]]:
    """What `evaluate_linking` gave, as a header and a row per context model. Shares are given in per cent."""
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
