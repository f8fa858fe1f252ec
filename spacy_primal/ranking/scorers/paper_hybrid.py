"""The scorer `paper-hybrid`: the paper's three models, combined by its equations 10-12."""

from collections.abc import Sequence

import numpy as np
from msgspec import Struct

from spacy_primal._compute.arrays import FloatArray, starts_run
from spacy_primal.ranking.layers.neural import NeuralScorer
from spacy_primal.ranking.protocol import Batch

MEMBERS = ("skip-thought", "pattern", "relation")


class RankingMetrics(Struct, frozen=True):
    """A model's precision at 1 and the mean rank of the gold sense, on held-out entries."""

    p_at_1: float = 1 / 2
    mean_rank: float = 2


def rank_scores(batch: Batch, scores: FloatArray, mean_rank: float) -> FloatArray:
    """Equations 10-11: a distribution that depends only on the order of one model's scores.

    Tied senses share their mass, so a model that cannot tell two senses apart prefers neither.
    """
    decay = 1 - 1 / mean_rank  # exp(-λ), which unlike λ is finite at R = 1
    order = batch.order(scores)
    weights = decay ** (np.arange(len(scores)) - batch.offsets[batch.owners])
    differs = starts_run(scores[order])
    differs[batch.offsets[:-1]] = True
    ties = differs.cumsum() - 1
    shared = np.empty_like(scores)
    shared[order] = (np.bincount(ties, weights) / np.bincount(ties))[ties]
    return shared / batch.sums(shared)[batch.owners]


class PaperHybrid:
    """The members' rank-based scores, weighted by their held-out P@1."""

    def __init__(self, members: Sequence[tuple[NeuralScorer, RankingMetrics]]) -> None:
        self.members = members

    def totals(self, batch: Batch) -> FloatArray:
        """The weighted sum of the members' rank scores for each description (equation 12)."""
        terms = [record.p_at_1 * rank_scores(batch, m.score(batch), record.mean_rank) for m, record in self.members]
        totals: FloatArray = np.sum(terms, axis=0)
        return totals

    def score(self, batch: Batch) -> FloatArray:
        """The log of the totals, so that a softmax gives back their shares."""
        return np.log(self.totals(batch) + np.finfo(np.float64).tiny)
