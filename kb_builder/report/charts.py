"""The values that the column chart of `templates/charts.html` draws."""

from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple


class Column(NamedTuple):
    """One column. Heights are shares of the plot's height."""

    label: str
    height: float
    text: str
    """The value, written above the column."""
    note: str = ""
    """Written under the label."""
    interval: tuple[float, float] | None = None
    baseline: float | None = None


SENSE_BINS = (1, 2, 3, 4, 5, 7, 11, 21)
"""The lower edges by which entries are grouped by their number of senses."""


def bin_labels(edges: Sequence[int]) -> list[str]:
    """Names such as `2`, `5–6` and `21+` for bins of whole numbers with these lower edges."""
    closed = [f"{low:,}" if low == high - 1 else f"{low:,}–{high - 1:,}" for low, high in pairwise(edges)]
    return [*closed, f"{edges[-1]:,}+"]
