"""The few numbers that are fitted on held-out entries."""

from collections.abc import Mapping

import numpy as np
from scipy.optimize import minimize

from spacy_primal._compute.arrays import FloatArray
from spacy_primal.ranking.evidence import order_signals
from spacy_primal.ranking.model import Model
from spacy_primal.ranking.protocol import Scorer
from spacy_primal.ranking.scorers.paper_hybrid import MEMBERS
from spacy_primal.ranking.training.examples import LabelledBatch
from spacy_primal.ranking.training.losses import record

_LEAST_WEIGHT = 0.01
_FUSION_PULL = 10


def fit_weights(
    signals: FloatArray, labelled: LabelledBatch, start: FloatArray, pull: float = 1, least: float = 0
) -> FloatArray:
    """The weights under which `signals` (descriptions, k) are the best logits for the gold senses.

    A Gaussian prior of precision `pull` holds them near `start`, which matters when entries are few.
    """
    batch = labelled.batch
    signals = signals - batch.maxima(signals)[batch.owners]
    wanted, worth = labelled.targets, labelled.weights[batch.owners]

    def objective(weights: FloatArray) -> tuple[float, FloatArray]:
        shares = batch.softmax(signals @ weights)
        loss = -wanted @ np.log(shares + 1e-300) + pull / 2 * np.square(weights - start).sum()
        return float(loss), (worth * shares - wanted) @ signals + pull * (weights - start)

    fitted: FloatArray = minimize(objective, start, jac=True, bounds=[(least, None)] * len(start)).x
    return fitted


def fit_fusion(members: Mapping[str, Scorer], start: Mapping[str, float], held_out: LabelledBatch) -> dict[str, float]:
    """The members' weights in a `Hybrid`."""
    signals = np.column_stack([members[name].score(held_out.batch) for name in start])
    weights = fit_weights(signals, held_out, np.array(list(start.values())), _FUSION_PULL, _LEAST_WEIGHT)
    return dict(zip(start, weights.tolist(), strict=True))


def calibrate(model: Model, held_out: LabelledBatch) -> None:
    """Set the model's calibration from entries that its networks did not train on."""
    calibration, batch = model.calibration, held_out.batch
    calibration.records = {name: record(model.members[name].score(batch), held_out) for name in MEMBERS}
    calibration.fusion = fit_fusion(model.members, calibration.fusion, held_out)
    for name, scorer in (model.members | model.scorers).items():
        scores = np.asarray(scorer.score(batch))[:, None]
        calibration.scales[name] = float(fit_weights(scores, held_out, np.ones(1), least=_LEAST_WEIGHT)[0])

    # A first-listed sense cannot show what being first is worth.
    ordered = [example for example in held_out.examples if example.known and example.positions]
    if ordered:
        labelled = LabelledBatch(ordered)
        logits = np.asarray(model.scorers["hybrid"].score(labelled.batch)) * calibration.scales["hybrid"]
        signals = order_signals(logits, np.concatenate([example.positions for example in ordered]))
        weights = fit_weights(signals, labelled, np.array(calibration.with_order), _FUSION_PULL, _LEAST_WEIGHT)
        calibration.with_order = (float(weights[0]), float(weights[1]))
