"""The ranking loss, and the metrics by which epochs and scorers are compared."""

import numpy as np
import torch
from torch import Tensor

from spacy_primal._compute.arrays import FloatArray
from spacy_primal.ranking.layers.segments import Segments
from spacy_primal.ranking.scorers.paper_hybrid import RankingMetrics
from spacy_primal.ranking.training.examples import LabelledBatch


def ranking_loss(scores: Tensor, labelled: LabelledBatch) -> Tensor:
    """The cross-entropy of a softmax within each query (equations 6 and 9), as a mean under the queries' weights."""
    targets = torch.from_numpy(labelled.targets).to(scores)
    return -targets @ Segments.of(labelled.batch, scores.device).log_softmax(scores[:, None])[:, 0] / targets.sum()


def ranking_metrics(scores: FloatArray, labelled: LabelledBatch) -> RankingMetrics:
    """P@1 and the mean rank of each query's best-ranked gold sense, under the queries' weights."""
    batch = labelled.batch
    ranks = -batch.maxima(np.where(labelled.gold, -batch.ranks(scores), -np.inf))
    weights = labelled.weights.astype(np.float64)
    return RankingMetrics(float(np.average(ranks == 1, weights=weights)), float(np.average(ranks, weights=weights)))
