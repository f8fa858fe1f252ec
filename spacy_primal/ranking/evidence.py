"""Adjusts a model's logits for what the source itself says: its senses' order, titles, popularity and labels."""

import math
from typing import NamedTuple

import numpy as np

from spacy_primal._compute.arrays import FloatArray, IntArray
from spacy_primal.entries import PRIMAL_THRESHOLD, Basis
from spacy_primal.ranking.basis import BARE_TITLE_ODDS, bare_title
from spacy_primal.ranking.blinding import BlindedEntries
from spacy_primal.ranking.popularity import popularity_logits
from spacy_primal.ranking.protocol import Batch

_BARE_TITLE_LOGIT = math.log(BARE_TITLE_ODDS)
_PRIMAL_LOGIT = math.log(PRIMAL_THRESHOLD / (1 - PRIMAL_THRESHOLD))
_LABEL_LOGIT = 50


class Weighed(NamedTuple):
    """A batch's logits after the source's evidence.

    Attributes:
        logits: One for each description.
        presence: Each query's logit of `has_primal`.
        popularity: The part of `logits` that comes from the measures of popularity.
        reasons: For each query, the evidence that favours its first sense most over the model's best other one, if
            the model scores that one as high or higher. Or else the measure of popularity that did most to give it a
            primal meaning, if the model finds none. Otherwise `model`.
    """

    logits: FloatArray
    presence: FloatArray
    popularity: FloatArray
    reasons: list[Basis]

    @classmethod
    def without_evidence(cls, batch: Batch, logits: FloatArray, presence: FloatArray) -> "Weighed":
        """The model's logits as they are."""
        return cls(logits, presence, np.zeros_like(logits), ["model"] * len(batch))


def order_signals(logits: FloatArray, positions: IntArray) -> FloatArray:
    """Each description's logit and minus the log of its place in the source, of shape (descriptions, 2).

    `Calibration.with_order` holds the weights of the two columns.
    """
    return np.column_stack([logits, -np.log1p(positions)])


def weigh_evidence(
    blinded: BlindedEntries, logits: FloatArray, presence: FloatArray, with_order: tuple[float, float]
) -> Weighed:
    """Apply the source's order, bare titles, popularity and labels to the model's logits.

    Each entry's best labelled sense is lifted far above the rest, so that the derivation tree grows from it.

    Args:
        blinded: The entries that were scored.
        logits: The model's logit for each description.
        presence: The model's logit of `has_primal` for each query.
        with_order: The weights of the columns of `order_signals`.
    """
    batch = blinded.batch
    ordered = np.array([entry.ordered for entry in blinded.scored])[batch.owners]
    by_model, by_order = (order_signals(logits, blinded.flat_positions) * with_order).T
    titled = np.array([bare_title(entry.expression, entry.senses) for entry in blinded.scored])
    measures = _popularity_terms(blinded)
    popularity = sum(measures.values(), np.zeros_like(logits))
    by_title = _BARE_TITLE_LOGIT * (blinded.flat_positions == titled[batch.owners])
    terms: dict[Basis, FloatArray] = {**measures, "order": by_order * ordered, "title": by_title}
    weighed = sum(terms.values(), np.where(ordered, by_model, logits))

    first = batch.order(weighed)[batch.offsets[:-1]]
    reasons: list[Basis] = ["model"] * len(batch)
    # A sense that is far better known than every other is its expression's usual meaning.
    runner_up = _best_other(batch, popularity, first)
    lead = (popularity[first] - popularity[runner_up]).clip(min=0)
    weighed_presence = presence + _BARE_TITLE_LOGIT * (titled >= 0) + lead
    for query in np.flatnonzero((lead > 0) & (presence < _PRIMAL_LOGIT) & (weighed_presence >= _PRIMAL_LOGIT)):
        reasons[query] = _strongest(measures, first[query], runner_up[query])
    rival = _best_other(batch, logits, first)
    for query in np.flatnonzero(logits[rival] >= logits[first]):
        if (reason := _strongest(terms, first[query], rival[query])) != "model":
            reasons[query] = reason

    places = zip(batch.owners.tolist(), blinded.flat_positions.tolist(), strict=True)
    labelled = np.array([blinded.scored[i].senses[place].id in (blinded.scored[i].labels or ()) for i, place in places])
    chosen = labelled & (batch.ranks(np.where(labelled, weighed, -np.inf)) == 1)
    weighed = np.where(chosen, batch.maxima(weighed)[batch.owners] + _LABEL_LOGIT, weighed)
    return Weighed(weighed, weighed_presence, popularity, reasons)


def _popularity_terms(blinded: BlindedEntries) -> dict[Basis, FloatArray]:
    """What each measure that the batch has adds to each description's logit."""
    terms: dict[Basis, FloatArray] = {}
    offsets, positions = blinded.batch.offsets.tolist(), blinded.flat_positions
    for entry, start, end in zip(blinded.scored, offsets, offsets[1:], strict=False):
        for measure, logits in popularity_logits(entry).items():
            if measure not in terms:
                terms[measure] = np.zeros(len(positions))
            terms[measure][start:end] = np.take(logits, positions[start:end])
    return terms


def _best_other(batch: Batch, values: FloatArray, first: IntArray) -> IntArray:
    """For each query, the description with the highest value apart from the one in `first`."""
    others = values.copy()
    others[first] = -np.inf
    return batch.order(others)[batch.offsets[:-1]]


def _strongest(terms: dict[Basis, FloatArray], favoured: int, other: int) -> Basis:
    """The kind of evidence that favours one description most over another, or `model` if none favours it."""
    margins = {kind: term[favoured] - term[other] for kind, term in terms.items()}
    strongest = max(margins, key=margins.__getitem__)
    return strongest if margins[strongest] > 0 else "model"
