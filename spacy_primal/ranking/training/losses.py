"""Teaching a scorer to put the gold sense first, and measuring how often it does."""

import numpy as np
import torch
from torch import Tensor

from spacy_primal._compute.arrays import FloatArray
from spacy_primal.ranking.layers.segments import Segments
from spacy_primal.ranking.scorers.paper_hybrid import RankingMetrics
from spacy_primal.ranking.training.examples import LabelledBatch


def ranking_loss(scores: Tensor, labelled: LabelledBatch) -> Tensor:
    """The cross-entropy of a softmax within each entry (equations 6 and 9), weighted by the label's worth."""
    wanted = torch.from_numpy(labelled.targets).to(scores)
    return -wanted @ Segments.of(labelled.batch, scores.device).log_softmax(scores[:, None])[:, 0] / wanted.sum()


def record(scores: FloatArray, labelled: LabelledBatch) -> RankingMetrics:
    """P@1 and the mean rank of the gold senses."""
    batch = labelled.batch
    ranks = -batch.maxima(np.where(labelled.gold, -batch.ranks(scores), -np.inf))
    weights = labelled.weights.astype(np.float64)
    return RankingMetrics(float(np.average(ranks == 1, weights=weights)), float(np.average(ranks, weights=weights)))
