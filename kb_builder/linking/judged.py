"""The links that labels can judge: precision and recall by threshold, and the wrong ones."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple, TypedDict

from msgspec import UNSET
from msgspec.structs import replace

from kb_builder.io.documents import Document
from kb_builder.linking.documents import link
from kb_builder.linking.labelled import is_complete
from spacy_primal._wording.quantities import counted, shorten
from spacy_primal.evaluation.matches import precision_and_recall
from spacy_primal.evaluation.table import markdown_table
from spacy_primal.linking.linker import Linker

_THRESHOLDS = (0.5, 0.6, 0.7, 0.8, 0.9, 0.95)
_CONTEXT_CHARACTERS = 40
_ERRORS_SHOWN = 20


class WrongLink(TypedDict):
    """A mention that got another answer than its label."""

    place: str
    start: int
    end: int
    context: str
    gold: str | None
    id: str | None
    confidence: float


class _Judged(NamedTuple):
    document: Document
    start: int
    end: int
    gold: str | None
    id: str | None
    confidence: float


def _judged(documents: Sequence[Document], linker: Linker) -> Iterator[_Judged]:
    """A complete document is linked from its bare text, and any other at its marked spans."""
    asked = (replace(document, spans=None) if is_complete(document) else document for document in documents)
    for document, linked in zip(documents, link(asked, linker), strict=True):
        gold = {(span.start, span.end): span.id for span in document.spans or ()}
        given = {(span.start, span.end): (span.id or None, span.confidence or 0.0) for span in linked.spans or ()}
        for at in sorted(gold.keys() | given.keys()):
            if (id_ := gold.get(at)) is not UNSET:
                yield _Judged(document, *at, id_, *given.get(at, (None, 0.0)))


def _scores(name: str, judged: Sequence[_Judged], threshold: float = 0) -> dict[str, float | None]:
    made = [each.id == each.gold for each in judged if each.id is not None and each.confidence >= threshold]
    return precision_and_recall(name, sum(made), len(made), sum(each.gold is not None for each in judged))


def _wrong_link(judged: _Judged) -> WrongLink:
    document, start, end, gold, id_, confidence = judged
    text = document.text
    before, after = text[max(start - _CONTEXT_CHARACTERS, 0) : start], text[end : end + _CONTEXT_CHARACTERS]
    context = " ".join(f"{before}[{text[start:end]}]{after}".split())
    return WrongLink(
        place=document.place, start=start, end=end, context=context, gold=gold, id=id_, confidence=confidence
    )


def judged_figures(documents: Sequence[Document], linker: Linker) -> dict[str, Any]:
    """`thresholds`, `errors` and the figures of the complete documents, as `LinkingFigures` explains them."""
    judged = list(_judged(documents, linker))
    # The default is no single number where unmarked matches are judged, since they need more confidence than others.
    is_mixed = linker.match_threshold != linker.threshold and any(map(is_complete, documents))
    thresholds = [None if is_mixed else linker.threshold, *[each for each in _THRESHOLDS if each > linker.threshold]]
    wrong = sorted([each for each in judged if each.id != each.gold], key=lambda e: (e.id is None, -e.confidence))
    return {
        "complete_documents": sum(map(is_complete, documents)),
        **_scores("complete_", [each for each in judged if is_complete(each.document)]),
        "thresholds": [{"threshold": threshold, **_scores("", judged, threshold or 0)} for threshold in thresholds],
        "errors": list(map(_wrong_link, wrong)),
    }


def judged_text(context: str, figures: Mapping[str, Any]) -> str:
    """What `judged_figures` gave for a context model, for a person to read."""

    def percent(share: float | None) -> str:
        return "" if share is None else f"{100 * share:.1f}"

    rows = [
        ["default" if row["threshold"] is None else f"{row['threshold']:g}", *(percent(row[name]) for name in "prf")]
        for row in figures["thresholds"]
    ]
    parts = [markdown_table([[f"Threshold of {context}", "Precision", "Recall", "F1"], *rows])]
    if complete := figures["complete_documents"]:
        scores = ", ".join(f"{name.upper()} {percent(figures[f'complete_{name}']) or '-'}" for name in "prf")
        parts.append(f"From the bare text of {counted(complete, 'complete document')}: {scores}.")
    if errors := figures["errors"]:
        rest = f" The surest {_ERRORS_SHOWN} follow, and --json has all." if len(errors) > _ERRORS_SHOWN else ""
        lines = [f"{counted(len(errors), 'wrong or missing link')}.{rest}"]
        for error in errors[:_ERRORS_SHOWN]:
            answer = "no link" if error["id"] is None else f"{error['id']} ({error['confidence']:.2f})"
            lines.append(f"{error['place']}: {answer}, and should be {error['gold'] or 'no link'}")
            lines.append(f"  {shorten(error['context'], 200)}")
        parts.append("\n".join(lines))
    return "\n\n".join(parts)
