"""Adjusts a model's logits for what the source itself says: the order of its senses, their titles and its labels."""

import math

import numpy as np
from numpy.typing import NDArray

from spacy_primal._compute.arrays import FloatArray, IntArray
from spacy_primal.ranking.basis import BARE_TITLE_ODDS, bare_title
from spacy_primal.ranking.blinding import BlindedEntries
from spacy_primal.ranking.protocol import Batch

_BARE_TITLE_LOGIT = math.log(BARE_TITLE_ODDS)
_LABEL_LOGIT = 50


def order_signals(logits: FloatArray, positions: IntArray) -> FloatArray:
    """Each description's logit and minus the log of its place in the source, of shape (descriptions, 2).

    `Calibration.with_order` holds the weights of the two columns.
    """
    return np.column_stack([logits, -np.log1p(positions)])


def weigh_evidence(
    blinded: BlindedEntries, logits: FloatArray, presence: FloatArray, with_order: tuple[float, float]
) -> tuple[FloatArray, FloatArray]:
    """Apply the source's order, bare titles and labels to the model's logits.

    Each entry's best labelled sense is lifted far above the rest, so that the derivation tree grows from it.

    Args:
        blinded: The entries that were scored.
        logits: The model's logit for each description.
        presence: The logit of `has_primal` for each query.
        with_order: The weights of the columns of `order_signals`.

    Returns:
        `logits` and `presence`, adjusted.
    """
    batch = blinded.batch
    ordered = np.array([entry.ordered for entry in blinded.scored])[batch.owners]
    logits = np.where(ordered, order_signals(logits, blinded.flat_positions) @ with_order, logits)

    titled = np.array([bare_title(entry.expression, entry.senses) for entry in blinded.scored])
    logits = logits + _BARE_TITLE_LOGIT * (blinded.flat_positions == titled[batch.owners])

    places = zip(batch.owners.tolist(), blinded.flat_positions.tolist(), strict=True)
    labelled = np.array([blinded.scored[i].senses[place].id in (blinded.scored[i].labels or ()) for i, place in places])
    chosen = labelled & (batch.ranks(np.where(labelled, logits, -np.inf)) == 1)
    logits = np.where(chosen, batch.maxima(logits)[batch.owners] + _LABEL_LOGIT, logits)
    return logits, presence + _BARE_TITLE_LOGIT * (titled >= 0)


def overrules(batch: Batch, model_logits: FloatArray, weighed_logits: FloatArray, order: IntArray) -> NDArray[np.bool_]:
    """For each query, whether the evidence put its first sense above one that the model scores as high or higher.

    `weighed_logits` are the result of `weigh_evidence`, and `order` sorts them.
    """
    first = order[batch.offsets[:-1]][batch.owners]
    return np.logical_or.reduceat(
        (model_logits >= model_logits[first]) & (weighed_logits < weighed_logits[first]), batch.offsets[:-1]
    )
