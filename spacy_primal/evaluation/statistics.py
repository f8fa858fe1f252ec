"""Bootstrap intervals and calibration error."""

import numpy as np
from numpy.typing import ArrayLike

from spacy_primal._compute.arrays import FloatArray

RESAMPLES = 2000
CALIBRATION_BINS = 10


def bootstrap_interval(values: ArrayLike) -> tuple[float, float]:
    """A 95% percentile interval for the mean. For a paired interval, pass the items' differences."""
    # Metrics take few distinct values, and drawing their counts costs the same for any number of items.
    distinct, counts = np.unique(np.asarray(values, dtype=np.float64).round(4), return_counts=True)
    total = counts.sum()
    means = np.random.default_rng(0).multinomial(total, counts / total, RESAMPLES) @ distinct / total
    low, high = np.quantile(means, [0.025, 0.975])
    return float(low), float(high)


def reliability(confidence: ArrayLike, correct: ArrayLike) -> tuple[FloatArray, FloatArray, FloatArray]:
    """For each bin of confidence that is not empty: its size, its mean confidence and its accuracy."""
    stated = np.asarray(confidence, dtype=np.float64)
    bins = np.minimum(stated * CALIBRATION_BINS, CALIBRATION_BINS - 1).astype(int)
    sizes, stated_sums, right = (np.bincount(bins, w) for w in (np.ones_like(stated), stated, np.asarray(correct)))
    used = sizes > 0
    return sizes[used].astype(np.float64), stated_sums[used] / sizes[used], right[used] / sizes[used]


def calibration_error(confidence: ArrayLike, correct: ArrayLike) -> float:
    """The expected calibration error: the mean gap between confidence and accuracy, over bins of equal width."""
    sizes, stated, accuracy = reliability(confidence, correct)
    return float(np.average(np.abs(stated - accuracy), weights=sizes))
