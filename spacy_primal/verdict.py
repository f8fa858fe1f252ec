"""From a model's opinion of an entry, and the source's own evidence, to a ranked entry."""

import math
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from spacy_primal.entries import PRIMAL_THRESHOLD, Entry, RankedEntry, RankedSense
from spacy_primal.priors import priors

_UNDESCRIBED_PENALTY = 2
"""A sense with no description stands this far, in logits, below the entry's worst described one."""


class Opinion(NamedTuple):
    """What a model makes of one entry. Each list has a value per described sense, in the query's order."""

    logits: Sequence[float]
    has_primal: float
    votes: Mapping[str, Sequence[float]]


def verdict(entry: Entry, positions: list[int], opinion: Opinion, order_weight: float | None) -> RankedEntry:
    """Rank the entry. `positions` says where in the entry the opinion's senses stand.

    With `order_weight` None, the result is a prediction: labels, counts, derivations and order are ignored.
    """
    use_evidence = order_weight is not None
    described = len(positions)
    if described < len(entry.senses):
        rest = sorted(set(range(len(entry.senses))).difference(positions), key=lambda i: entry.senses[i].id)
        positions = positions + rest
    senses = [entry.senses[position] for position in positions]
    logits = list(opinion.logits)
    if order_weight and entry.ordered:
        logits = [x - order_weight * math.log(1 + position) for x, position in zip(logits, positions, strict=False)]
    logits += [min(logits, default=0) - _UNDESCRIBED_PENALTY] * (len(senses) - described)
    order = sorted(range(len(senses)), key=logits.__getitem__, reverse=True)

    labels = entry.labels if use_evidence else None
    has_primal = opinion.has_primal if labels is None else float(bool(labels))
    if labels:
        chosen = next(i for i in order if senses[i].id in labels)
        order.sort(key=lambda i: i != chosen)
        scores = [float(i == chosen) for i in range(len(senses))]
    else:
        weights = [math.exp(logit - logits[order[0]]) for logit in logits]
        total = sum(weights)
        scores = [weight / total for weight in weights]
    prior = priors(scores, has_primal, [sense.count if use_evidence else None for sense in senses])
    root = senses[order[0]].id if has_primal >= PRIMAL_THRESHOLD else None

    ranked = []
    for rank, i in enumerate(order, 1):
        sense = senses[i]
        ranked.append(
            RankedSense(
                id=sense.id,
                description=sense.description,
                title=sense.title,
                aliases=sense.aliases,
                iri=sense.iri,
                count=sense.count,
                spelling=sense.spelling,
                by_alias=sense.by_alias,
                rank=rank,
                score=scores[i],
                prior=prior[i],
                derived_from=root if rank > 1 else None,
                votes={name: votes[i] for name, votes in opinion.votes.items()} if i < described else {},
            )
        )
    return RankedEntry(
        expression=entry.expression,
        lang=entry.lang,
        senses=tuple(ranked),
        has_primal=has_primal,
        basis="model" if labels is None else "label",
        label_source=None if labels is None else entry.label_source,
    )
