"""Fitting what each signal counts for, from labelled mentions. It needs numpy alone."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np

from spacy_primal._compute.arrays import FloatArray, IntArray
from spacy_primal.linking.fast.descriptions import sigmoid
from spacy_primal.linking.fast.model import Signals
from spacy_primal.linking.fast.weights import Weights

NO_LINK = -1

_PRECISION = 1e-3
_LEAST_PROBABILITY = 1e-30
_RIDGE = 1e-4


@dataclass(frozen=True)
class LabelledSignals:
    """The signals of some mentions, with the right answers."""

    senses: dict[str, FloatArray]
    """By name, a number for each sense of each mention."""
    link: dict[str, FloatArray]
    """By name, a number for each mention."""
    sizes: IntArray
    """How many senses each mention has."""
    answers: IntArray
    """The place of each mention's sense in its entry, or `NO_LINK`."""
    importance: float
    """What all of these mentions together count for in a fit."""

    @classmethod
    def of(cls, signals: Sequence[Signals], answers: Sequence[int], importance: float = 1) -> Self:
        """Put the signals of mentions together."""
        return cls(
            {name: np.concatenate([each.senses[name] for each in signals]).astype(float) for name in signals[0].senses},
            {name: np.array([each.link[name] for each in signals], float) for name in signals[0].link},
            np.array([len(each.senses["usage"]) for each in signals]),
            np.array(answers),
            importance,
        )

    @property
    def starts(self) -> IntArray:
        """Where each mention's senses start."""
        starts: IntArray = self.sizes.cumsum() - self.sizes
        return starts

    def sense_probabilities(self, weights: Weights) -> tuple[FloatArray, FloatArray]:
        """The probability of each sense, given a link; and each mention's `FitSignals.fit`."""
        scores = _weighed(self.senses, weights)
        totals = np.logaddexp.reduceat(scores, self.starts)
        return np.exp(scores - totals.repeat(self.sizes)), totals - np.log(self.sizes)

    def decisions(self, weights: Weights) -> tuple[IntArray, FloatArray]:
        """The answer that a linker would give for each mention, and the confidence of its likeliest sense."""
        probabilities, fit = self.sense_probabilities(weights)
        linked = sigmoid(_weighed(self.link | {"fit": fit}, weights))
        best = np.array([own.argmax() for own in np.split(probabilities, self.starts[1:])])
        confidences = linked * probabilities[self.starts + best]
        return np.where(confidences > 1 - linked, best, NO_LINK), confidences


def _weighed(signals: dict[str, FloatArray], weights: Weights) -> FloatArray:
    scores: FloatArray = np.dot([weights.get(name, 0.0) for name in signals], list(signals.values()))
    return scores


class _Loss(NamedTuple):
    """A log loss, with its derivatives by some weights."""

    value: float
    gradient: FloatArray
    hessian: FloatArray


def _sense_loss(data: LabelledSignals, weights: Weights, names: list[str]) -> _Loss:
    """The loss of the right sense, summed over the mentions that have one."""
    signals, has_link = np.column_stack([data.senses[name] for name in names]), data.answers != NO_LINK
    probabilities, right = data.sense_probabilities(weights)[0], (data.starts + data.answers)[has_link]
    weighed = signals * (probabilities * has_link.repeat(data.sizes))[:, None]
    expected = np.add.reduceat(weighed, data.starts)
    return _Loss(
        value=-np.log(probabilities[right] + _LEAST_PROBABILITY).sum(),
        gradient=expected.sum(axis=0) - signals[right].sum(axis=0),
        hessian=weighed.T @ signals - expected.T @ expected,
    )


def _link_loss(data: LabelledSignals, weights: Weights, names: list[str]) -> _Loss:
    """The loss of whether there is a link, summed over the mentions."""
    link, has_link = data.link | {"fit": data.sense_probabilities(weights)[1]}, data.answers != NO_LINK
    signals, log_odds = np.column_stack([link[name] for name in names]), _weighed(link, weights)
    linked = sigmoid(log_odds)
    return _Loss(
        value=np.logaddexp(0, np.where(has_link, -log_odds, log_odds)).sum(),
        gradient=(linked - has_link) @ signals,
        hessian=(signals.T * linked * (1 - linked)) @ signals,
    )


def _minimum(
    loss: Callable[[LabelledSignals, Weights, list[str]], _Loss],
    sets: Sequence[LabelledSignals],
    weights: Weights,
    names: list[str],
    spreads: Weights,
) -> dict[str, float]:
    """The best values of the named weights, by Newton's method. A step that raises the loss is halved."""
    centres = np.array([weights[name] if name in spreads else 0 for name in names], float)
    precisions = np.array([spreads[name] ** -2 if name in spreads else _RIDGE for name in names])

    def total(values: FloatArray) -> _Loss:
        tried = {**weights, **dict(zip(names, values.tolist(), strict=True))}
        pulls = precisions * (values - centres)
        losses = [_Loss(float(pulls @ (values - centres)) / 2, pulls, np.diag(precisions))]
        for data in sets:
            losses.append(_Loss._make(part * data.importance / len(data.sizes) for part in loss(data, tried, names)))
        return _Loss._make(map(sum, zip(*losses, strict=True)))

    values = centres
    best = total(values)
    step = np.linalg.solve(best.hessian, best.gradient)
    while np.abs(step).max() > _PRECISION:
        if (new := total(values - step)).value < best.value:
            values, best, step = values - step, new, np.linalg.solve(new.hessian, new.gradient)
        else:
            step /= 2
    return dict(zip(names, values.tolist(), strict=True))


def fit_weights(
    sets: Sequence[LabelledSignals], fixed: Weights, free: Collection[str], spreads: Weights | None = None
) -> dict[str, float]:
    """The likeliest weights: first those that choose a sense, then those that decide on a link.

    Args:
        sets: The mentions.
        fixed: The weights that stay as they are. Those that it lacks are 0.
        free: The names of the weights to fit.
        spreads: For any of those, the standard deviation of a normal prior around its weight in `fixed`.
    """
    weights = {name: fixed.get(name, 0.0) for name in (*sets[0].senses, *sets[0].link)}
    for signals, loss in ((sets[0].senses, _sense_loss), (sets[0].link, _link_loss)):
        if names := [name for name in signals if name in free]:
            weights |= _minimum(loss, sets, weights, names, spreads or {})
    return weights
