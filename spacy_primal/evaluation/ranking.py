"""P@1, MAP and mean rank of several rankings of the same labelled entries."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from spacy_primal._compute.arrays import FloatArray, IntArray
from spacy_primal.entries import Entry, RankedEntry
from spacy_primal.evaluation.statistics import bootstrap_interval, calibration_error

METRICS = ("p_at_1", "map", "mean_rank")
RANDOM = "random"


def is_scorable(entry: Entry) -> bool:
    """Whether the entry has a labelled sense and another to tell it from."""
    return bool(entry.labels) and len(entry.senses) > 1


def _metrics(ranks: IntArray) -> FloatArray:
    """(ranks, metrics). An entry has one primal meaning, so its average precision is 1 / rank."""
    return np.stack([ranks == 1, 1 / ranks, ranks], axis=1)


def _random_metrics(entry: Entry) -> FloatArray:
    """The expected metrics of a random order, exactly."""
    senses, labels = len(entry.senses), len(entry.labels or ())
    ranks = np.arange(1, senses - labels + 2)
    hit = labels / (senses - ranks + 1)  # the chance of a label at this rank, given none before it
    expected: FloatArray = (hit * np.cumprod([1, *(1 - hit[:-1])])) @ _metrics(ranks)
    return expected


@dataclass(frozen=True)
class Evaluation:
    """Scorable entries, and how each scorer ranked them."""

    entries: Sequence[Entry]
    rankings: dict[str, list[RankedEntry]]
    """By scorer, in the order of `entries`. The others are compared with the first."""
    skipped: int = 0
    """Entries with no label or only one sense."""

    def gold_ranks(self, scorer: str) -> IntArray:
        """For each entry, the rank that the scorer gave its labelled sense (the best, if it has several)."""
        pairs = zip(self.entries, self.rankings[scorer], strict=True)
        return np.array([next(s.rank for s in ranked.senses if s.id in (e.labels or ())) for e, ranked in pairs])

    def figures(self) -> dict[str, dict[str, Any]]:
        """By scorer and for a random order: each metric, its interval, and its paired difference from the first."""
        tables = {name: _metrics(self.gold_ranks(name)) for name in self.rankings}
        tables[RANDOM] = np.array([_random_metrics(entry) for entry in self.entries])
        first = next(iter(tables))
        figures = {}
        for name, table in tables.items():
            figures[name] = _means(table) | {"entries": len(self.entries), "skipped": self.skipped}
            if name != first:
                figures[name]["difference"] = {"from": first} | _means(table - tables[first])
            if name != RANDOM:
                confidence = [ranked.senses[0].score for ranked in self.rankings[name]]
                figures[name]["calibration_error"] = calibration_error(confidence, table[:, 0])
        return figures


def _means(table: FloatArray) -> dict[str, Any]:
    columns = dict(zip(METRICS, table.T, strict=True))
    intervals = {metric: bootstrap_interval(column) for metric, column in columns.items()}
    return {metric: float(column.mean()) for metric, column in columns.items()} | {"intervals": intervals}
