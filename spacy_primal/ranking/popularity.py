"""Weighs what a source says of how well known its entities are, such as their sitelinks."""

from math import inf, log1p
from statistics import fmean

from spacy_primal.entries import Entry, Measure

WEIGHTS: dict[Measure, float] = {"sitelinks": 1.5, "length": 0.4, "facts": 0.2, "mentions": 0.5}
"""What the log of each measure adds to a sense's logit. docs/models.md says where each weight is from."""


def popularity_logits(entry: Entry) -> dict[Measure, list[float]]:
    """For each measure that tells some of the entry's senses apart, what it adds to the logit of every sense.

    A sense that lacks a measure is taken to be like the others. It lacks `mentions` where its only name is the
    ambiguous expression, which any of the mentions could stand for, so it is then taken to be like the best.
    """
    logs: dict[Measure, dict[int, float]] = {}
    for place, sense in enumerate(entry.senses):
        for measure, value in sense.popularity:
            logs.setdefault(measure, {})[place] = log1p(max(value, 0))
    logits = {}
    for measure, given in logs.items():
        known = _with_aliases_capped(given, entry)
        if min(known.values()) < (best := max(known.values())):
            unknown = best if measure == "mentions" else fmean(known.values())
            places = range(len(entry.senses))
            logits[measure] = [WEIGHTS[measure] * (known.get(place, unknown) - best) for place in places]
    return logits


def _with_aliases_capped(values: dict[int, float], entry: Entry) -> dict[int, float]:
    """The senses' values by position, where no alias with capitals has more than the best sense in lower case.

    Cuba is far better known than a young animal, but not by its code CUB, and so it says nothing about "cub".
    """
    senses = entry.senses
    words = {place for place in values if (senses[place].spelling or entry.expression).islower()}
    cap = max((values[place] for place in words), default=inf)
    return {place: min(value, cap) if senses[place].by_alias else value for place, value in values.items()}
