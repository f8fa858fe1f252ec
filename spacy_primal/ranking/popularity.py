"""Weighs what a source says of how well known its entities are, such as their sitelinks."""

from collections.abc import Sequence
from math import log1p
from statistics import fmean

from spacy_primal.entries import Measure, Sense

WEIGHTS: dict[Measure, float] = {"sitelinks": 1.5, "length": 0.4, "facts": 0.4, "mentions": 0.5}
"""What the log of each measure adds to a sense's logit. docs/models.md says where each weight is from."""


def popularity_logits(senses: Sequence[Sense]) -> dict[Measure, list[float]]:
    """For each measure that tells some of the senses apart, what it adds to the logit of every sense.

    A sense that lacks a measure is taken to be like the others. It lacks `mentions` where its only name is the
    ambiguous expression, which any of the mentions could stand for, so it is then taken to be like the best.
    """
    logs: dict[Measure, dict[int, float]] = {}
    for place, sense in enumerate(senses):
        for measure, value in sense.popularity:
            logs.setdefault(measure, {})[place] = log1p(max(value, 0))
    logits = {}
    for measure, known in logs.items():
        if min(known.values()) < (best := max(known.values())):
            unknown = best if measure == "mentions" else fmean(known.values())
            logits[measure] = [WEIGHTS[measure] * (known.get(place, unknown) - best) for place in range(len(senses))]
    return logits
