"""Turns scores (which sense is primal?) into priors for linking (which sense does a mention mean?)."""

from collections.abc import Sequence

SMOOTHING = 0.25
"""The share of the prior that is spread evenly, so that context can overrule the model."""

MODEL_MENTIONS = 20
"""The strength of the model's prior, in pseudo-counts: it weighs as much as this many counted mentions."""


def priors(scores: Sequence[float], has_primal: float, counts: Sequence[float | None]) -> list[float]:
    """Mix an entry's scores with a uniform distribution, and update the result with usage counts.

    The update is the mean of a Dirichlet posterior, so 1,000 mentions outweigh the model and 2 do not.

    Args:
        scores: Each sense's probability of being primal.
        has_primal: The probability that any sense is primal. The lower it is, the flatter the priors.
        counts: How often each sense was mentioned, or None where that is not known.
    """
    model_share = has_primal * (1 - SMOOTHING)
    uniform = (1 - model_share) / len(scores)
    total = MODEL_MENTIONS + sum(filter(None, counts))
    return [
        (MODEL_MENTIONS * (model_share * score + uniform) + (count or 0)) / total
        for score, count in zip(scores, counts, strict=True)
    ]
