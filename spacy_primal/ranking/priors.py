"""Turns scores (which sense is primal?) into priors for linking (which sense does a mention mean?)."""

from collections.abc import Sequence

SMOOTHING = 0.25
"""The share of the prior that the senses get for how well known they are, even where one is surely primal."""

MODEL_MENTIONS = 20
"""The strength of the model's prior, in pseudo-counts: it weighs as much as this many counted mentions."""


def priors(
    scores: Sequence[float], has_primal: float, renown: Sequence[float], counts: Sequence[float | None]
) -> list[float]:
    """Mix an entry's scores with its senses' renown, and update the result with usage counts.

    The update is the mean of a Dirichlet posterior, so 1,000 mentions outweigh the model and 2 do not.

    Args:
        scores: Each sense's probability of being primal.
        has_primal: The probability that any sense is primal. The lower it is, the less the scores count.
        renown: How well known each sense is, as positive numbers on any scale.
        counts: How often each sense was mentioned, or None where that is not known.
    """
    by_score = has_primal * (1 - SMOOTHING)
    by_renown = (1 - by_score) / sum(renown)
    total = MODEL_MENTIONS + sum(filter(None, counts))
    return [
        (MODEL_MENTIONS * (by_score * score + by_renown * known) + (count or 0)) / total
        for score, known, count in zip(scores, renown, counts, strict=True)
    ]
