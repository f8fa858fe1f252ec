"""What a source's order, titles and labels do to a model's prediction."""

import math

import numpy as np
from numpy.typing import NDArray

from spacy_primal._compute.arrays import FloatArray, IntArray
from spacy_primal.ranking.basis import BARE_TITLE_ODDS, bare_title
from spacy_primal.ranking.blinding import BlindedEntries
from spacy_primal.ranking.protocol import Batch

_BARE_TITLE = math.log(BARE_TITLE_ODDS)
_CERTAIN = 50


def order_signals(logits: FloatArray, positions: IntArray) -> FloatArray:
    """(descriptions, 2): what `Calibration.with_order` weighs."""
    return np.column_stack([logits, -np.log1p(positions)])


def weigh_evidence(
    blinded: BlindedEntries, logits: FloatArray, presence: FloatArray, with_order: tuple[float, float]
) -> tuple[FloatArray, FloatArray]:
    """The senses' logits and those of `has_primal`, given the evidence.

    Each entry's best labelled sense is lifted far above the rest, so that the derivation tree grows from it.
    """
    batch = blinded.batch
    ordered = np.array([entry.ordered for entry in blinded.scored])[batch.owners]
    logits = np.where(ordered, order_signals(logits, blinded.flat_positions) @ with_order, logits)

    titled = np.array([bare_title(entry.expression, entry.senses) for entry in blinded.scored])
    logits = logits + _BARE_TITLE * (blinded.flat_positions == titled[batch.owners])

    places = zip(batch.owners.tolist(), blinded.flat_positions.tolist(), strict=True)
    labelled = np.array([blinded.scored[i].senses[place].id in (blinded.scored[i].labels or ()) for i, place in places])
    chosen = labelled & (batch.ranks(np.where(labelled, logits, -np.inf)) == 1)
    logits = np.where(chosen, batch.maxima(logits)[batch.owners] + _CERTAIN, logits)
    return logits, presence + _BARE_TITLE * (titled >= 0)


def overrules(batch: Batch, own: FloatArray, weighed: FloatArray, order: IntArray) -> NDArray[np.bool_]:
    """For each entry, whether evidence put its first sense above one that the model likes as much or more.

    `own` are the model's logits, `weighed` those after the evidence, and `order` sorts the latter.
    """
    first = order[batch.offsets[:-1]][batch.owners]
    return np.logical_or.reduceat((own >= own[first]) & (weighed < weighed[first]), batch.offsets[:-1])
