"""The activation threshold: the inflection point in the distribution of the corpus's own distances."""

import numpy as np

from spacy_primal.linking.space.bags import Floats

GRID = np.linspace(0, 2, 2001)
"""The distances at which the curve is known. Centred vectors can be more than 1 apart."""


def smooth_density(distances: Floats) -> Floats:
    """The slope of the smoothed cumulative curve on `GRID`: a Gaussian kernel estimate of the density."""
    step = GRID[1]
    counts = np.bincount(np.rint(distances / step).astype(np.intp).clip(0, len(GRID) - 1), minlength=len(GRID))
    # A mode depends on the density's slope, for which the best bandwidth shrinks as n^(-1/7).
    width = max(float(distances.std()) * len(distances) ** (-1 / 7), step)
    kernel = np.exp(-0.5 * ((GRID - 1) / width) ** 2)
    return (np.convolve(counts, kernel / kernel.sum(), "same") / len(distances)).astype(np.float32)


def inflection_point(distances: Floats) -> float:
    """Where the smoothed cumulative curve is steepest, so that its second derivative is 0."""
    return round(float(GRID[smooth_density(distances).argmax()]), 3)
