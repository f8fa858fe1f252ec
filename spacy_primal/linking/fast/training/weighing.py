"""Fitting what each signal counts for, from labelled mentions. It needs numpy alone."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from spacy_primal._compute.arrays import FloatArray, IntArray
from spacy_primal.linking.fast.descriptions import sigmoid
from spacy_primal.linking.fast.model import Signals
from spacy_primal.linking.fast.weights import Weights

NO_LINK = -1

_STEPS = 12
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


Derivatives = Callable[[LabelledSignals, Weights, list[str]], tuple[FloatArray, FloatArray]]
"""Gives the gradient and the Hessian of a log loss, summed over mentions, for the named weights."""


def _sense_derivatives(data: LabelledSignals, weights: Weights, names: list[str]) -> tuple[FloatArray, FloatArray]:
    """Of the right sense, among the mentions that have one."""
    signals, has_link = np.column_stack([data.senses[name] for name in names]), data.answers != NO_LINK
    weighed = signals * (data.sense_probabilities(weights)[0] * has_link.repeat(data.sizes))[:, None]
    expected = np.add.reduceat(weighed, data.starts)
    gradient = expected.sum(axis=0) - signals[(data.starts + data.answers)[has_link]].sum(axis=0)
    return gradient, weighed.T @ signals - expected.T @ expected


def _link_derivatives(data: LabelledSignals, weights: Weights, names: list[str]) -> tuple[FloatArray, FloatArray]:
    """Of whether there is a link."""
    link = data.link | {"fit": data.sense_probabilities(weights)[1]}
    signals, linked = np.column_stack([link[name] for name in names]), sigmoid(_weighed(link, weights))
    return (linked - (data.answers != NO_LINK)) @ signals, (signals.T * linked * (1 - linked)) @ signals


def fit_weights(sets: Sequence[LabelledSignals], fixed: Weights, free: Collection[str]) -> dict[str, float]:
    """The likeliest weights, by Newton's method: first those that choose a sense, then those that decide on a link.

    Args:
        sets: The mentions.
        fixed: The weights that stay as they are. Those that it lacks are 0.
        free: The names of the weights to fit.
    """
    weights = {name: 0.0 if name in free else fixed.get(name, 0.0) for name in (*sets[0].senses, *sets[0].link)}
    stages: list[tuple[Collection[str], Derivatives]] = [
        (sets[0].senses, _sense_derivatives),
        (sets[0].link, _link_derivatives),
    ]
    for signals, derivatives in stages:
        names = [name for name in signals if name in free]
        values = np.zeros(len(names))
        for step in range(_STEPS if names else 0):
            gradient, hessian = _RIDGE * values, _RIDGE * np.eye(len(names))
            for data in sets:
                own_gradient, own_hessian = derivatives(data, weights, names)
                gradient += own_gradient * data.importance / len(data.sizes)
                hessian += own_hessian * data.importance / len(data.sizes)
            values -= np.linalg.solve(hessian, gradient) * min((step + 1) / 4, 1)  # a full first step may overshoot
            weights.update(zip(names, values.tolist(), strict=True))
    return weights
