"""Adjusts a model's logits for what the source itself says: its senses' order, titles, popularity and labels."""

import math
from typing import NamedTuple

import numpy as np

from spacy_primal._compute.arrays import FloatArray, IntArray
from spacy_primal.entries import Basis
from spacy_primal.ranking.basis import BARE_TITLE_ODDS, bare_title
from spacy_primal.ranking.blinding import BlindedEntries
from spacy_primal.ranking.popularity import popularity_logits
from spacy_primal.ranking.protocol import Batch

_BARE_TITLE_LOGIT = math.log(BARE_TITLE_ODDS)
_LABEL_LOGIT = 50


class Weighed(NamedTuple):
    """A batch's logits after the source's evidence.

    Attributes:
        logits: One for each description.
        presence: What the evidence adds to each query's logit of `has_primal`.
        popularity: The part of `logits` that comes from the measures of popularity.
        reasons: For each query, the evidence that favours its first sense most over the model's best other one, if
            the model scores that one as high or higher. Otherwise `model`.
    """

    logits: FloatArray
    presence: FloatArray
    popularity: FloatArray
    reasons: list[Basis]

    @classmethod
    def without_evidence(cls, batch: Batch, logits: FloatArray) -> "Weighed":
        """The model's logits as they are."""
        return cls(logits, np.zeros(len(batch)), np.zeros_like(logits), ["model"] * len(batch))


def order_signals(logits: FloatArray, positions: IntArray) -> FloatArray:
    """Each description's logit and minus the log of its place in the source, of shape (descriptions, 2).

    `Calibration.with_order` holds the weights of the two columns.
    """
    return np.column_stack([logits, -np.log1p(positions)])


def weigh_evidence(blinded: BlindedEntries, logits: FloatArray, with_order: tuple[float, float]) -> Weighed:
    """Apply the source's order, bare titles, popularity and labels to the model's logits.

    Each entry's best labelled sense is lifted far above the rest, so that the derivation tree grows from it.

    Args:
        blinded: The entries that were scored.
        logits: The model's logit for each description.
        with_order: The weights of the columns of `order_signals`.
    """
    batch = blinded.batch
    ordered = np.array([entry.ordered for entry in blinded.scored])[batch.owners]
    by_model, by_order = (order_signals(logits, blinded.flat_positions) * with_order).T
    titled = np.array([bare_title(entry.expression, entry.senses) for entry in blinded.scored])
    terms = _popularity_terms(blinded)
    popularity = sum(terms.values(), np.zeros_like(logits))
    terms["order"] = by_order * ordered
    terms["title"] = _BARE_TITLE_LOGIT * (blinded.flat_positions == titled[batch.owners])
    weighed = sum(terms.values(), np.where(ordered, by_model, logits))

    first = batch.order(weighed)[batch.offsets[:-1]]
    reasons = _reasons(batch, logits, first, terms)
    is_first = np.isin(np.arange(len(logits)), first)
    # A sense that is far better known than every other is its expression's usual meaning.
    lead = popularity[first] - batch.maxima(np.where(is_first, -np.inf, popularity))
    presence = _BARE_TITLE_LOGIT * (titled >= 0) + lead.clip(min=0)

    places = zip(batch.owners.tolist(), blinded.flat_positions.tolist(), strict=True)
    labelled = np.array([blinded.scored[i].senses[place].id in (blinded.scored[i].labels or ()) for i, place in places])
    chosen = labelled & (batch.ranks(np.where(labelled, weighed, -np.inf)) == 1)
    weighed = np.where(chosen, batch.maxima(weighed)[batch.owners] + _LABEL_LOGIT, weighed)
    return Weighed(weighed, presence, popularity, reasons)


def _popularity_terms(blinded: BlindedEntries) -> dict[Basis, FloatArray]:
    """What each measure that the batch has adds to each description's logit."""
    terms: dict[Basis, FloatArray] = {}
    offsets, positions = blinded.batch.offsets.tolist(), blinded.flat_positions
    for entry, start, end in zip(blinded.scored, offsets, offsets[1:], strict=False):
        for measure, logits in popularity_logits(entry.senses).items():
            if measure not in terms:
                terms[measure] = np.zeros(len(positions))
            terms[measure][start:end] = np.take(logits, positions[start:end])
    return terms


def _reasons(batch: Batch, model_logits: FloatArray, first: IntArray, terms: dict[Basis, FloatArray]) -> list[Basis]:
    """The `reasons` of `Weighed`. `first` holds each query's first description, and `terms` each kind of evidence."""
    others = model_logits.copy()
    others[first] = -np.inf
    rival = batch.order(others)[batch.offsets[:-1]]
    margins = np.array([term[first] - term[rival] for term in terms.values()])
    is_overruled = (model_logits[rival] >= model_logits[first]) & (margins.max(axis=0) > 0)
    names = list(terms)
    return [names[best] if moved else "model" for best, moved in zip(margins.argmax(axis=0), is_overruled, strict=True)]
