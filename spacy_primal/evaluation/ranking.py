"""P@1, MAP and mean rank of several rankings of the same labelled entries."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NotRequired, TypedDict, cast

import numpy as np

from spacy_primal._compute.arrays import FloatArray, IntArray
from spacy_primal.entries import Entry, RankedEntry
from spacy_primal.evaluation.statistics import bootstrap_interval, calibration_error

METRICS = ("p_at_1", "map", "mean_rank")
RANDOM = "random"


class Metrics(TypedDict):
    """The means of the ranking metrics over entries.

    Attributes:
        p_at_1: The share of entries whose labelled sense is ranked first.
        map: The mean of 1 / rank of the labelled sense.
        mean_rank: The mean rank of the labelled sense, from 1.
        intervals: For each of those three names, its 95% bootstrap interval.
    """

    p_at_1: float
    map: float
    mean_rank: float
    intervals: dict[str, tuple[float, float]]


# `from` is a keyword, and so cannot be declared in a class.
_Baseline = TypedDict("_Baseline", {"from": str})


class Difference(_Baseline, Metrics):
    """A scorer's `Metrics` less those of the scorer that the key `from` names. The intervals are paired."""


class RankingFigures(Metrics):
    """One scorer's figures, as `primal evaluate --json` prints them: the keys of `Metrics`, and these.

    Attributes:
        entries: The entries that were ranked.
        skipped: The entries with no label or only one sense.
        difference: The comparison with the first scorer, which itself lacks this key.
        calibration_error: The mean gap between the first sense's score and how often it is right. `random` lacks it.
    """

    entries: int
    skipped: int
    difference: NotRequired[Difference]
    calibration_error: NotRequired[float]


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
    """Labelled entries, and how each scorer ranked them.

    Attributes:
        entries: The entries that have a label and two or more senses.
        rankings: By scorer, in the order of `entries`. The others are compared with the first.
        skipped: The number of entries with no label or only one sense.
    """

    entries: Sequence[Entry]
    rankings: dict[str, list[RankedEntry]]
    skipped: int = 0

    def gold_ranks(self, scorer: str) -> IntArray:
        """For each entry, the rank that the scorer gave its labelled sense (the best, if it has several).

        Args:
            scorer: A key of `rankings`.
        """
        pairs = zip(self.entries, self.rankings[scorer], strict=True)
        return np.array([next(s.rank for s in ranked.senses if s.id in (e.labels or ())) for e, ranked in pairs])

    def figures(self) -> dict[str, RankingFigures]:
        """The figures of each scorer by its name, and under `random` those of a random order."""
        tables = {name: _metrics(self.gold_ranks(name)) for name in self.rankings}
        tables[RANDOM] = np.array([_random_metrics(entry) for entry in self.entries])
        first = next(iter(tables))
        figures: dict[str, RankingFigures] = {}
        for name, table in tables.items():
            counts = {"entries": len(self.entries), "skipped": self.skipped}
            figures[name] = cast(RankingFigures, {**_means(table), **counts})
            if name != first:
                figures[name]["difference"] = {"from": first, **_means(table - tables[first])}
            if name != RANDOM:
                confidence = [ranked.senses[0].score for ranked in self.rankings[name]]
                figures[name]["calibration_error"] = calibration_error(confidence, table[:, 0])
        return figures


def _means(table: FloatArray) -> Metrics:
    p_at_1, map_, mean_rank = (float(column.mean()) for column in table.T)
    intervals = dict(zip(METRICS, map(bootstrap_interval, table.T), strict=True))
    return Metrics(p_at_1=p_at_1, map=map_, mean_rank=mean_rank, intervals=intervals)
