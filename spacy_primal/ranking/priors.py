"""From "which sense is primal?" to "which sense does a mention mean?"."""

from collections.abc import Sequence

SMOOTHING = 0.25
"""The share of the prior that is spread evenly, so that context can overrule the model."""

MODEL_MENTIONS = 20
"""How many counted mentions the model's opinion is worth."""


def priors(scores: Sequence[float], has_primal: float, counts: Sequence[float | None]) -> list[float]:
    """The scores, flattened as `has_primal` falls, smoothed, and updated by usage counts.

    The update is the mean of a Dirichlet posterior, so 1,000 mentions outweigh the model and 2 do not.
    """
    trust = has_primal * (1 - SMOOTHING)
    even = (1 - trust) / len(scores)
    total = MODEL_MENTIONS + sum(filter(None, counts))
    return [
        (MODEL_MENTIONS * (trust * score + even) + (count or 0)) / total
        for score, count in zip(scores, counts, strict=True)
    ]
