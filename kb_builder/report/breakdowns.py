"""An evaluation taken apart: by kind of entry, by member of the model, and by error."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from kb_builder.report.charts import Column, bin_labels
from spacy_primal._wording.verdicts import member_choices
from spacy_primal.entries import Entry, RankedEntry, RankedSense
from spacy_primal.evaluation.ranking import Evaluation

Hits = NDArray[np.bool_]
"""For each entry, whether a labelled sense was ranked first."""

_QUANTILES = 6
_Z = 1.96


def wilson_interval(right: int, total: int) -> tuple[float, float]:
    """A 95% interval for a share. A bootstrap would give a small group that is all right no width at all."""
    centre = right + _Z**2 / 2
    spread = _Z * (right * (total - right) / total + _Z**2 / 4) ** 0.5
    return max(0, (centre - spread) / (total + _Z**2)), min(1, (centre + spread) / (total + _Z**2))


def quantile_edges(values: Sequence[int]) -> list[int]:
    """Lower edges of bins that hold about as many values each. A common value is never split."""
    ordered = sorted(filter(None, values))
    # Zero, such as "never seen", is a kind of its own and may be most of the values.
    edges = {ordered[len(ordered) * step // _QUANTILES] for step in range(_QUANTILES) if ordered}
    return [0, 1, *sorted(edges)[1:]] if 0 in values else sorted(edges)


def accuracy_by(values: Sequence[int], edges: Sequence[int], hits: Hits, entries: Sequence[Entry]) -> list[Column]:
    """P@1 in each bin of the entries' values that is not empty, beside that of a random order."""
    bins = np.searchsorted(edges, values, side="right") - 1
    chance = np.array([len(entry.labels or ()) / len(entry.senses) for entry in entries])
    columns = []
    for number, label in enumerate(bin_labels(edges)):
        inside = bins == number
        if size := int(inside.sum()):
            right = int(hits[inside].sum())
            interval = wilson_interval(right, size)
            text = f"{100 * right / size:.0f}"
            columns.append(Column(label, right / size, text, f"n={size:,}", interval, float(chance[inside].mean())))
    return columns


def labelled_sense(entry: Entry, ranked: RankedEntry) -> RankedSense:
    """The best ranked of the entry's labelled senses."""
    return next(sense for sense in ranked.senses if sense.id in (entry.labels or ()))


def member_hits(evaluation: Evaluation) -> dict[str, Hits]:
    """Where each member of the model is right alone.

    A member that was evaluated as a scorer is judged by that ranking. Otherwise it is judged by its
    votes, which are rounded; a tie counts as wrong.
    """
    rankings = next(iter(evaluation.rankings.values()))
    preferred = [member_choices(ranked) for ranked in rankings]
    labelled = [
        {sense.rank for sense in ranked.senses if sense.id in (entry.labels or ())}
        for entry, ranked in zip(evaluation.entries, rankings, strict=True)
    ]
    return {
        member: evaluation.gold_ranks(member) == 1
        if member in evaluation.rankings
        else np.array([chosen.get(member) in ranks for chosen, ranks in zip(preferred, labelled, strict=True)])
        for member in dict.fromkeys(member for chosen in preferred for member in chosen)
    }


def overlap(members: dict[str, Hits], names: Sequence[str]) -> Counter[tuple[bool, ...]]:
    """How many entries there are for each combination of the named members' being right or wrong."""
    return Counter(zip(*(members[name].tolist() for name in names), strict=True))


class Contribution(NamedTuple):
    """What one member adds, as shares of all entries."""

    name: str
    right: float
    only: float
    """No other member is right."""
    rescues: float
    """The scorer that the page is about is wrong."""


def contributions(members: dict[str, Hits], hits: Hits) -> list[Contribution]:
    """The members, best first."""
    supporters = sum(right.astype(int) for right in members.values())
    rows = [
        Contribution(
            name, float(right.mean()), float((right & (supporters == 1)).mean()), float((right & ~hits).mean())
        )
        for name, right in members.items()
    ]
    return sorted(rows, key=lambda member: -member.right)


class Mistake(NamedTuple):
    """An entry whose first sense is not a labelled one."""

    entry: RankedEntry
    labelled: RankedSense
    choices: dict[str, int | None]


def worst_mistakes(entries: Sequence[Entry], rankings: Sequence[RankedEntry], most: int) -> list[Mistake]:
    """The mistakes in which the chosen sense's score is furthest above the labelled one's."""
    pairs = [(ranked, labelled_sense(entry, ranked)) for entry, ranked in zip(entries, rankings, strict=True)]
    wrong = [(ranked, labelled) for ranked, labelled in pairs if labelled.rank > 1]
    wrong.sort(key=lambda pair: (pair[1].score - pair[0].senses[0].score, -pair[1].rank, pair[0].expression))
    return [Mistake(ranked, labelled, member_choices(ranked)) for ranked, labelled in wrong[:most]]
