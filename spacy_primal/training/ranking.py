"""Teaching a scorer to put the gold sense first, and measuring how often it does."""

import numpy as np
import torch
from torch import Tensor

from spacy_primal.scorers.neural import segment_log_softmax, segment_sums
from spacy_primal.scorers.paper_hybrid import Record
from spacy_primal.scorers.protocol import FloatArray
from spacy_primal.training.examples import Lesson


def ranking_loss(scores: Tensor, lesson: Lesson) -> Tensor:
    """The cross-entropy of a softmax within each entry (equations 6 and 9), weighted by the label's worth."""
    owners, gold, weights = (
        torch.from_numpy(array).to(scores.device) for array in (lesson.batch.owners, lesson.gold, lesson.weights)
    )
    entries = len(lesson.batch)
    on_gold = segment_sums(segment_log_softmax(scores, owners, entries) * gold, owners, entries)
    return -(weights * on_gold / segment_sums(gold.float(), owners, entries)).sum() / weights.sum()


def record(scores: FloatArray, lesson: Lesson) -> Record:
    """P@1 and the mean rank of the gold senses."""
    batch = lesson.batch
    ranks = -batch.maxima(np.where(lesson.gold, -batch.ranks(scores), -np.inf))
    weights = lesson.weights.astype(np.float64)
    return Record(float(np.average(ranks == 1, weights=weights)), float(np.average(ranks, weights=weights)))
