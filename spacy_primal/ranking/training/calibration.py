"""Fits a model's `Calibration` on held-out entries: the hybrids' weights, scales, trust in order, and thresholds."""

from collections.abc import Mapping

import numpy as np
from scipy.optimize import minimize

from spacy_primal._compute.arrays import FloatArray
from spacy_primal.ranking.evidence import order_signals
from spacy_primal.ranking.model import Model
from spacy_primal.ranking.model_folder import round_as_saved
from spacy_primal.ranking.protocol import Batch, Scorer
from spacy_primal.ranking.scorers.paper_hybrid import MEMBERS
from spacy_primal.ranking.training.claims import derivation_claims, least_trusted_confidence
from spacy_primal.ranking.training.data import TrainingData
from spacy_primal.ranking.training.examples import LabelledBatch
from spacy_primal.ranking.training.losses import ranking_metrics

_LEAST_WEIGHT = 0.01
_FUSION_PRECISION = 10


def fit_weights(
    signals: FloatArray, labelled: LabelledBatch, start: FloatArray, precision: float = 1, minimum: float = 0
) -> FloatArray:
    """Fit a softmax regression that predicts the gold senses from a few signals, and return its weights.

    Args:
        signals: The inputs, of shape (descriptions, signals).
        labelled: The examples that the descriptions belong to.
        start: The initial weights, which are also the mean of a Gaussian prior.
        precision: The prior's precision. It matters when entries are few.
        minimum: A lower bound for every weight.
    """
    batch = labelled.batch
    signals = signals - batch.maxima(signals)[batch.owners]
    targets, entry_weights = labelled.targets, labelled.weights[batch.owners]

    def objective(weights: FloatArray) -> tuple[float, FloatArray]:
        shares = batch.softmax(signals @ weights)
        loss = -targets @ np.log(shares + 1e-300) + precision / 2 * np.square(weights - start).sum()
        return float(loss), (entry_weights * shares - targets) @ signals + precision * (weights - start)

    fitted: FloatArray = minimize(objective, start, jac=True, bounds=[(minimum, None)] * len(start)).x
    return fitted


def fit_fusion(members: Mapping[str, Scorer], start: Mapping[str, float], held_out: LabelledBatch) -> dict[str, float]:
    """Fit the weights of a `Hybrid` of the members that `start` names, with its values as the prior's mean."""
    signals = np.column_stack([members[name].score(held_out.batch) for name in start])
    weights = fit_weights(signals, held_out, np.array(list(start.values())), _FUSION_PRECISION, _LEAST_WEIGHT)
    return dict(zip(start, weights.tolist(), strict=True))


def calibrate(model: Model, data: TrainingData) -> None:
    """Round the model's weights as saving will, and set its calibration from the held-out entries."""
    round_as_saved(model.eval())
    data.validation.batch = Batch(data.validation.batch)  # drops the scores cached under earlier weights
    _calibrate_ranking(model, data.validation)
    examples = data.examples
    if data.teaches_presence:
        calibrate_presence(model, data)
    model.calibration.derivation_threshold = None
    if data.has_both_splits(examples.has_derivations & examples.has_primal):
        judged = data.held_out(examples.has_primal | examples.has_no_primal)
        model.calibration.derivation_threshold = least_trusted_confidence(*derivation_claims(model, judged))


def calibrate_presence(model: Model, data: TrainingData) -> None:
    """Fit the logistic regression over `Model.presence_signals`, with its present weights as the prior's mean."""
    held_out = data.held_out(data.examples.has_primal | data.examples.has_no_primal)
    signs = np.array([1 if example.has_primal else -1 for example in held_out.examples])
    signals, start = model.presence_signals(held_out.batch) * signs[:, None], np.array(model.calibration.presence)

    def objective(weights: FloatArray) -> float:
        return float(
            np.logaddexp(0, -signals @ weights).sum() + _FUSION_PRECISION / 2 * np.square(weights - start).sum()
        )

    judged, score, fame, bias = minimize(objective, start).x.tolist()
    model.calibration.presence = (judged, score, fame, bias)


def _calibrate_ranking(model: Model, held_out: LabelledBatch) -> None:
    calibration, batch = model.calibration, held_out.batch
    calibration.records = {name: ranking_metrics(model.members[name].score(batch), held_out) for name in MEMBERS}
    calibration.fusion = fit_fusion(model.members, calibration.fusion, held_out)
    for name, scorer in (model.members | model.scorers).items():
        scores = np.asarray(scorer.score(batch))[:, None]
        calibration.scales[name] = float(fit_weights(scores, held_out, np.ones(1), minimum=_LEAST_WEIGHT)[0])

    # Weak labels are the source's order themselves, so only real labels can show how far to trust that order.
    ordered = [example for example in held_out.examples if example.has_label and example.positions]
    if ordered:
        labelled = LabelledBatch(ordered)
        logits = np.asarray(model.scorers["hybrid"].score(labelled.batch)) * calibration.scales["hybrid"]
        signals = order_signals(logits, np.concatenate([example.positions for example in ordered]))
        weights = fit_weights(signals, labelled, np.array(calibration.with_order), _FUSION_PRECISION, _LEAST_WEIGHT)
        calibration.with_order = (float(weights[0]), float(weights[1]))
