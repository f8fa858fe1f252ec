"""Makes a `RankedEntry` from a model's prediction and the source's own labels, counts and derivations."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from spacy_primal.entries import PRIMAL_THRESHOLD, Basis, Entry, RankedEntry, RankedSense
from spacy_primal.ranking.basis import unlabelled_basis
from spacy_primal.ranking.priors import priors

_UNDESCRIBED_SHARE = 0.1
"""A sense with no description gets this share of the score of the entry's worst described one."""


class Prediction(NamedTuple):
    """A model's output for one entry. Each list has a value for each described sense, best first.

    Attributes:
        positions: The senses' positions in the entry.
        scores: Their probabilities of being the primal sense.
        renown: How well known each is, as shares.
        parents: For each sense, the index in these lists of the sense that it derives from, or -1 if that is unsure.
        votes: For each sense, the probability that each member of the hybrid gives it.
        has_primal: The probability that the entry has a primal meaning at all.
        reason: The source's evidence that overruled the model, as in `Weighed.reasons`, or else `model`.
    """

    positions: list[int]
    scores: list[float]
    renown: list[float]
    parents: list[int]
    votes: Sequence[Mapping[str, float]]
    has_primal: float
    reason: Basis = "model"

    @classmethod
    def without_model(cls, entry: Entry, positions: list[int]) -> "Prediction":
        """The prediction for an entry with at most one description, which leaves a model nothing to compare.

        Such an entry is taken to have a primal meaning only if it has a single sense.
        """
        ones = [1.0] * len(positions)
        return cls(positions, ones, ones, [-1] * len(ones), [{}] * len(ones), 1 / len(entry.senses) ** 2)


def make_ranked_entry(entry: Entry, prediction: Prediction, *, use_evidence: bool) -> RankedEntry:
    """Give each sense its rank, score, prior and parent. Senses without a description come last.

    With `use_evidence`, the entry's labels and derivations replace the predicted ones, and its counts update the
    priors.
    """
    senses = [entry.senses[position] for position in prediction.positions]
    scores, renown, votes = prediction.scores, list(prediction.renown), list(prediction.votes)
    derivations = [(senses[p].id, sense.id) for sense, p in zip(senses, prediction.parents, strict=True) if p >= 0]
    if missing := len(entry.senses) - len(senses):
        described = set(prediction.positions)
        senses += sorted(
            (s for position, s in enumerate(entry.senses) if position not in described), key=lambda s: s.id
        )
        scores = scores + [min(scores, default=1) * _UNDESCRIBED_SHARE] * missing
        total = sum(scores)
        scores = [score / total for score in scores]
        renown += [min(renown, default=1)] * missing
        votes += [{}] * missing

    labels = entry.labels if use_evidence else None
    has_primal = prediction.has_primal if labels is None else float(bool(labels))
    if labels:
        chosen = next(place for place, sense in enumerate(senses) if sense.id in labels)
        senses.insert(0, senses.pop(chosen))
        renown.insert(0, renown.pop(chosen))
        votes.insert(0, votes.pop(chosen))
        scores = [1.0] + [0.0] * (len(senses) - 1)
    root = senses[0].id if has_primal >= PRIMAL_THRESHOLD else None
    if use_evidence and entry.derivations:
        parents = _forest(entry.derivations, root)
    else:
        parents = {} if root is None else {child: parent for parent, child in derivations}
    prior = priors(scores, has_primal, renown, [sense.count if use_evidence else None for sense in senses])

    basis: Basis = "model"
    if labels is not None:
        basis = "label"
    elif use_evidence and len(prediction.positions) > 1:
        basis = unlabelled_basis(entry.expression, senses, has_primal, prediction.reason)

    ranked = tuple(
        RankedSense(
            id=sense.id,
            description=sense.description,
            title=sense.title,
            aliases=sense.aliases,
            iri=sense.iri,
            count=sense.count,
            spelling=sense.spelling,
            by_alias=sense.by_alias,
            name=sense.name,
            types=sense.types,
            broader=sense.broader,
            case_sensitive=sense.case_sensitive,
            marked_only=sense.marked_only,
            rank=place + 1,
            score=scores[place],
            prior=prior[place],
            derived_from=parents.get(sense.id),
            votes=dict(votes[place]),
        )
        for place, sense in enumerate(senses)
    )
    return RankedEntry(
        expression=entry.expression,
        lang=entry.lang,
        senses=ranked,
        has_primal=has_primal,
        basis=basis,
        label_source=None if labels is None else entry.label_source,
    )


def _forest(derivations: Sequence[tuple[str, str]], root: str | None) -> dict[str, str]:
    """Each child's first given parent, less the pairs that would close a cycle or give the primal sense a parent."""
    parents: dict[str, str] = {}
    above: dict[str, str] = {}  # an ancestor of each child, moved up by every walk, so that a long chain stays cheap
    for parent, child in derivations:
        ancestor = parent
        while ancestor in above:
            above[ancestor] = above.get(above[ancestor], above[ancestor])
            ancestor = above[ancestor]
        if child not in (root, ancestor) and child not in parents:
            parents[child], above[child] = parent, ancestor
    return parents
