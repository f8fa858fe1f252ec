"""Finds the confidence above which a model's derivations are right often enough to be stated as facts."""

import numpy as np
from numpy.typing import NDArray
from scipy.stats import beta

from spacy_primal._compute.arrays import FloatArray
from spacy_primal.ranking.model import Model
from spacy_primal.ranking.training.examples import LabelledBatch

LEAST_PRECISION = 0.8
_DOUBT = 0.05
"""The chance that is left of a lower precision, so that a few lucky claims set no threshold."""


def derivation_claims(model: Model, held_out: LabelledBatch) -> tuple[FloatArray, NDArray[np.bool_]]:
    """The confidence of each edge of the model's trees, and whether the entry states that edge.

    A sense for which its entry states no parent counts as a mere namesake, so any edge to it is wrong.
    """
    batch = held_out.batch
    logits = np.asarray(model.scorers["hybrid"].score(batch)) * model.calibration.scales.get("hybrid", 1)
    order = batch.order(logits)
    ranks, confidences = model.derivation.tree(batch, model.relation, order, batch.softmax(logits))
    starts = batch.offsets[batch.owners]
    edges = zip(
        batch.owners.tolist(), (order[starts + ranks] - starts).tolist(), (order - starts).tolist(), strict=True
    )
    is_stated = np.array([(parent, child) in held_out.examples[owner].derivations for owner, parent, child in edges])
    return confidences[confidences >= 0], is_stated[confidences >= 0]


def least_trusted_confidence(confidences: FloatArray, is_right: NDArray[np.bool_]) -> float | None:
    """The lowest confidence from which on claims reach `LEAST_PRECISION` beyond doubt, or None if there is none."""
    order = np.argsort(-confidences, kind="stable")
    descending, right, wrong = confidences[order], is_right[order].cumsum(), (~is_right[order]).cumsum()
    ends_a_tie = np.append(descending[1:] < descending[:-1], True)
    trusted = descending[ends_a_tie & (beta.cdf(LEAST_PRECISION, right + 1, wrong + 1) < _DOUBT)]
    return float(trusted[-1]) if len(trusted) else None
