"""The pipe's default scorer for `nlp.evaluate`."""

from collections.abc import Callable, Iterable
from typing import Any

from spacy.tokens import Span
from spacy.training import Example
from spacy.util import registry

from spacy_primal.evaluation.matches import Link, Matches

SCORER_NAME = "spacy_primal.link_scorer.v1"

LinkScorer = Callable[..., dict[str, Any]]


def make_link_scorer() -> LinkScorer:
    """The scorer, for a config."""
    return score_links


registry.scorers.register(SCORER_NAME, func=make_link_scorer)


def score_links(examples: Iterable[Example], *, spans_key: str, **_: Any) -> dict[str, Any]:
    """Precision, recall and F of links (`primal_p`, …) and of mentions alone. Missed and spurious ones count.

    Args:
        examples: Predicted and gold documents. The gold is the span group `spans_key`, or else the entities.
        spans_key: The group that holds the pipe's links.
    """
    matches = Matches()
    for example in examples:
        gold = example.reference
        if spans_key in gold.spans or gold.has_annotation("ENT_IOB"):
            matches.add(
                _links(gold.spans.get(spans_key, gold.ents)), _links(example.predicted.spans.get(spans_key, ()))
            )
    return {f"primal_{name}": value for name, value in matches.figures().items()}


def _links(spans: Iterable[Span]) -> set[Link]:
    """The spans' offsets and ids. spaCy's own corpora write NIL where there is no link."""
    return {(span.start_char, span.end_char, None if span.kb_id_ in ("", "NIL") else span.kb_id_) for span in spans}
