"""What the torch scorers share."""

from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn

from spacy_primal.scorers.protocol import Batch, FloatArray, IntArray

_NOISE = 2e-5


class Network(nn.Module):
    """A module that can be fed from numpy on any device."""

    def __init__(self) -> None:
        super().__init__()
        self._anchor: Tensor
        self.register_buffer("_anchor", torch.empty(0), persistent=False)

    def tensor(self, array: NDArray[Any]) -> Tensor:
        """The array on this module's device."""
        return torch.from_numpy(array).to(self._anchor.device)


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
    starts_run = np.diff(best_first, prepend=np.inf) < -_NOISE
    starts_run[batch.offsets[:-1]] = True
    settled = np.empty_like(scores)
    settled[order] = best_first[starts_run][starts_run.cumsum() - 1]
    return settled


def segment_sums(values: Tensor, owners: Tensor, segments: int) -> Tensor:
    """(rows, ...) to (segments, ...): the sum of the rows that each segment owns."""
    return values.new_zeros((segments, *values.shape[1:])).index_add(0, owners, values)


def mean_of_others(rows: Tensor, batch: Batch) -> Tensor:
    """For each description, the mean row of the other descriptions of its query; zeros if there are none."""
    owners, others = (torch.from_numpy(a).to(rows.device) for a in (batch.owners, (batch.sizes - 1).clip(min=1)))
    return (segment_sums(rows, owners, len(batch))[owners] - rows) / others[owners, None]


def segment_maxima(values: Tensor, owners: Tensor, segments: int) -> Tensor:
    """(rows, width) to (segments, width): the largest values among the rows that each segment owns."""
    empty = values.new_zeros((segments, values.shape[1]))
    return empty.scatter_reduce(0, owners[:, None].expand_as(values), values, "amax", include_self=False)


def segment_log_softmax(scores: Tensor, owners: Tensor, segments: int) -> Tensor:
    """(rows,): the log of a softmax within each segment."""
    shifted = scores - segment_maxima(scores.detach()[:, None], owners, segments)[owners, 0]
    return shifted - segment_sums(shifted.exp(), owners, segments).log()[owners]


def bags(
    network: Network, table: Tensor, ids: IntArray, lengths: IntArray, weights: FloatArray | None = None
) -> Tensor:
    """(texts, width): the mean of the table's rows over each text's ids, or with `weights` their weighted sum."""
    rows, starts = network.tensor(ids), network.tensor(lengths.cumsum() - lengths)
    if weights is None:
        return nn.functional.embedding_bag(rows, table, starts, mode="mean")
    return nn.functional.embedding_bag(rows, table, starts, mode="sum", per_sample_weights=network.tensor(weights))
