"""Sums, maxima and means over each query's descriptions, in torch."""

import numpy as np
import torch
from torch import Tensor, nn

from spacy_primal.ranking.protocol import Batch


class Segments:
    """Reductions over the rows that belong to each query, on one device."""

    def __init__(self, batch: Batch, device: torch.device) -> None:
        arrays = (batch.owners, batch.offsets[:-1], np.arange(len(batch.owners)), batch.sizes[:, None])
        self.owners, self._starts, self._rows, self.sizes = (torch.from_numpy(array).to(device) for array in arrays)
        self._others = torch.from_numpy(np.maximum(batch.sizes - 1, 1)[batch.owners, None]).to(device, torch.float32)

    @classmethod
    def of(cls, batch: Batch, device: torch.device) -> "Segments":
        """The segments of a batch. They are made once, however many networks ask for them."""
        return batch.shared(("segments", device), lambda _: cls(batch, device))

    def sums(self, rows: Tensor) -> Tensor:
        """Sum each query's rows, from shape (descriptions, width) to (queries, width)."""
        # On a GPU, `index_add` adds in an order that changes from run to run, and the last digits with it.
        return nn.functional.embedding_bag(self._rows, rows, self._starts, mode="sum")

    def maxima(self, rows: Tensor) -> Tensor:
        """Take the maximum of each query's rows, from shape (descriptions, width) to (queries, width)."""
        empty = rows.new_zeros((len(self._starts), rows.shape[1]))
        return empty.scatter_reduce(0, self.owners[:, None].expand_as(rows), rows, "amax", include_self=False)

    def spread(self, rows: Tensor) -> Tensor:
        """Give each description its query's row, from shape (queries, width) to (descriptions, width)."""
        return rows.index_select(0, self.owners)

    def mean_of_others(self, rows: Tensor) -> Tensor:
        """For each description, the mean row of the other descriptions of its query; zeros if there are none."""
        return (self.spread(self.sums(rows)) - rows) / self._others

    def log_softmax(self, rows: Tensor) -> Tensor:
        """The log of a softmax down each query's rows."""
        shifted = rows - self.spread(self.maxima(rows.detach()))
        return shifted - self.spread(self.sums(shifted.exp()).log())
