"""The few numbers that are fitted on held-out entries."""

import numpy as np
from scipy.optimize import minimize

from spacy_primal.model import Model
from spacy_primal.scorers.paper_hybrid import MEMBERS
from spacy_primal.scorers.protocol import FloatArray
from spacy_primal.training.examples import Lesson
from spacy_primal.training.ranking import record

_LEAST_SCALE = 0.01


def fit_weights(
    signals: FloatArray, lesson: Lesson, start: FloatArray, pull: float = 1, least: float = 0
) -> FloatArray:
    """The weights under which `signals` (descriptions, k) are the best logits for the gold senses.

    A Gaussian prior of precision `pull` holds them near `start`, which matters when entries are few.
    """
    batch = lesson.batch
    wanted = lesson.gold / batch.sums(lesson.gold.astype(np.float64))[batch.owners]
    worth = lesson.weights[batch.owners]

    def objective(weights: FloatArray) -> tuple[float, FloatArray]:
        shares = batch.softmax(signals @ weights)
        loss = -(worth * wanted) @ np.log(shares + 1e-300) + pull / 2 * np.square(weights - start).sum()
        return float(loss), (worth * (shares - wanted)) @ signals + pull * (weights - start)

    fitted: FloatArray = minimize(objective, start, jac=True, bounds=[(least, None)] * len(start)).x
    return fitted


def calibrate(model: Model, held_out: Lesson) -> None:
    """Set the model's calibration from entries that its networks did not train on."""
    calibration, batch = model.calibration, held_out.batch
    calibration.records = {name: record(model.members[name].score(batch), held_out) for name in MEMBERS}
    for name, scorer in model.scorers.items():
        scores = np.asarray(scorer.score(batch))[:, None]
        calibration.scales[name] = float(fit_weights(scores, held_out, np.ones(1), least=_LEAST_SCALE)[0])
