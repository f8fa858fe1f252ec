"""The base classes of the torch networks and scorers, and the pooling and tie-breaking that they share."""

from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn

from spacy_primal._compute.arrays import FloatArray, IntArray
from spacy_primal.ranking.layers.segments import Segments
from spacy_primal.ranking.protocol import Batch

_FLOAT32_NOISE = 2e-5


class Network(nn.Module):
    """A module that knows its device, even if it has no parameters, and moves numpy inputs there."""

    def __init__(self) -> None:
        super().__init__()
        self._anchor: Tensor
        self.register_buffer("_anchor", torch.empty(0), persistent=False)

    @property
    def device(self) -> torch.device:
        """The device that this module is on."""
        return self._anchor.device

    def tensor(self, array: NDArray[Any]) -> Tensor:
        """The array as a tensor on this module's device."""
        return torch.from_numpy(array).to(self.device)

    def segments(self, batch: Batch) -> Segments:
        """The grouping of the batch's descriptions into queries, on this module's device."""
        return Segments.of(batch, self.device)


class NeuralScorer(Network):
    """A `Scorer` whose `forward` takes a batch and gives one number per description."""

    def score(self, batch: Batch) -> FloatArray:
        """Run `forward` without gradients. The result is cached on the batch."""
        return batch.shared(self, self._score)

    def _score(self, batch: Batch) -> FloatArray:
        with torch.inference_mode():
            return settle_ties(batch, self(batch).cpu().numpy().astype(np.float64))


def settle_ties(batch: Batch, scores: FloatArray) -> FloatArray:
    """Make scores equal that differ only by float32 noise, so that batching cannot change a ranking."""
    order = batch.order(scores)
    best_first = scores[order]
    starts_tie = np.empty(len(scores), np.bool_)
    starts_tie[1:] = best_first[:-1] - best_first[1:] > _FLOAT32_NOISE
    starts_tie[batch.offsets[:-1]] = True
    if starts_tie.all():
        return scores
    settled = np.empty_like(scores)
    settled[order] = best_first[starts_tie][starts_tie.cumsum() - 1]
    return settled


def pool_embeddings(
    network: Network, table: Tensor, ids: IntArray, lengths: IntArray, weights: FloatArray | None = None
) -> Tensor:
    """Pool the embeddings of each text into one vector, of shape (texts, width).

    Args:
        network: The module on whose device the work is done.
        table: The embeddings, of shape (vocabulary, width).
        ids: The ids of all the texts, one text after another.
        lengths: The number of ids in each text.
        weights: A weight for each id. With weights the result is a weighted sum, and without them a mean.
    """
    rows, starts = network.tensor(ids), network.tensor(lengths.cumsum() - lengths)
    if weights is None:
        return nn.functional.embedding_bag(rows, table, starts, mode="mean")
    return nn.functional.embedding_bag(rows, table, starts, mode="sum", per_sample_weights=network.tensor(weights))
