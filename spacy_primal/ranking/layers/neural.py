"""What the torch scorers share."""

from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn

from spacy_primal._compute.arrays import FloatArray, IntArray
from spacy_primal.ranking.layers.segments import Segments
from spacy_primal.ranking.protocol import Batch

_NOISE = 2e-5


class Network(nn.Module):
    """A module that can be fed from numpy on any device."""

    def __init__(self) -> None:
        super().__init__()
        self._anchor: Tensor
        self.register_buffer("_anchor", torch.empty(0), persistent=False)

    @property
    def device(self) -> torch.device:
        """Where this module is."""
        return self._anchor.device

    def tensor(self, array: NDArray[Any]) -> Tensor:
        """The array on this module's device."""
        return torch.from_numpy(array).to(self.device)

    def segments(self, batch: Batch) -> Segments:
        """The batch's queries on this module's device."""
        return Segments.of(batch, self.device)


class NeuralScorer(Network):
    """A `Scorer` whose `forward` takes a batch and gives one number per description."""

    def score(self, batch: Batch) -> FloatArray:
        """`forward` without gradients, worked out once for a batch."""
        return batch.shared(self, self._score)

    def _score(self, batch: Batch) -> FloatArray:
        with torch.inference_mode():
            return settle_ties(batch, self(batch).cpu().numpy().astype(np.float64))


def settle_ties(batch: Batch, scores: FloatArray) -> FloatArray:
    """Make scores equal that differ only by float32 noise, which depends on what else is in the batch."""
    order = batch.order(scores)
    best_first = scores[order]
    starts_run = np.empty(len(scores), np.bool_)
    starts_run[1:] = best_first[:-1] - best_first[1:] > _NOISE
    starts_run[batch.offsets[:-1]] = True
    if starts_run.all():
        return scores
    settled = np.empty_like(scores)
    settled[order] = best_first[starts_run][starts_run.cumsum() - 1]
    return settled


def bags(
    network: Network, table: Tensor, ids: IntArray, lengths: IntArray, weights: FloatArray | None = None
) -> Tensor:
    """(texts, width): the mean of the table's rows over each text's ids, or with `weights` their weighted sum."""
    rows, starts = network.tensor(ids), network.tensor(lengths.cumsum() - lengths)
    if weights is None:
        return nn.functional.embedding_bag(rows, table, starts, mode="mean")
    return nn.functional.embedding_bag(rows, table, starts, mode="sum", per_sample_weights=network.tensor(weights))
