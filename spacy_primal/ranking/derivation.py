"""Which sense each sense derives from: the Relation Graph's edges, cut down to a tree."""

import numpy as np
import torch
from torch import Tensor, nn

from spacy_primal._compute.arrays import FloatArray, IntArray
from spacy_primal.ranking.layers.features import FeatureExtractor
from spacy_primal.ranking.layers.neural import Network
from spacy_primal.ranking.layers.readout import FeatureLayer
from spacy_primal.ranking.protocol import Batch
from spacy_primal.ranking.scorers.relation import Relation

CANDIDATES = 10
"""A parent is among an entry's first so many senses, which keeps the work linear."""
_HIDDEN = 64
_RANK = 16
_NOISE = 1e-4
_CAUTION = 1
"""Another parent must lead the root by this much. Of two like senses, each looks like the other's parent."""


class Derivation(Network):
    """Scores the edge from a parent to a child.

    The paper trains only the mean of a sense's edges, so a single edge says little. This adds a correction
    to its matrix and terms over the two profiles, and trains them on known derivations.
    """

    def __init__(self, extractor: FeatureExtractor, hidden_size: int) -> None:
        super().__init__()
        self.extractor = extractor
        self.graph_weight = nn.Parameter(torch.tensor(0.1))
        self.correction = nn.Parameter(torch.zeros(hidden_size, hidden_size))
        self.layer = FeatureLayer(2 * extractor.width, hidden=_HIDDEN)
        self.as_parent = nn.Linear(_HIDDEN, _RANK + 1)
        self.as_child = nn.Linear(_HIDDEN, _RANK)
        self.likeness = nn.Parameter(torch.full((2, extractor.width), 0.2))
        self.root_bonus = nn.Parameter(torch.tensor(1.5))

    def forward(self, batch: Batch, relation: Relation, order: IntArray, scores: FloatArray) -> tuple[IntArray, Tensor]:
        """(descriptions, candidates) twice: the first senses of `order`, and the edge from each.

        `scores` are the probabilities of being the root. A sense's edge from itself is minus infinity.
        """
        slots = np.arange(min(CANDIDATES, batch.sizes.max()))
        parents = order.take(batch.offsets[batch.owners, None] + slots, mode="clip")
        possible = (slots < batch.sizes[batch.owners, None]) & (parents != np.arange(len(order))[:, None])

        with torch.no_grad():
            vertices = relation.vectors(batch)
        whole, lead, facts = self.extractor(batch)
        hidden = self.layer([whole, lead], facts)
        parent, child = self.as_parent(hidden), self.as_child(hidden)
        matrix = self.graph_weight * relation.matrix.detach() + self.correction
        own = parent[:, 0] + torch.log1p(self.root_bonus.expm1() * self.tensor(scores).float())
        alike = 10 * (self.likeness[0] * whole + self.likeness[1] * lead)
        left = torch.cat([vertices @ matrix, parent[:, 1:], alike, own[:, None]], dim=1)
        right = torch.cat([vertices, child, whole, torch.ones_like(own)[:, None]], dim=1)
        edges = torch.stack([(left.index_select(0, slot) * right).sum(1) for slot in self.tensor(parents).T], dim=1)
        return parents, edges.masked_fill(self.tensor(~possible), -torch.inf)

    def tree(self, batch: Batch, relation: Relation, order: IntArray, scores: FloatArray) -> IntArray:
        """For each sense of `order`, its parent's place there, from 0 within the query. Ignore the root's.

        Among the candidates the tree grows from the root by the likeliest edge, so there can be no cycle. Every
        other sense takes its best edge.
        """
        if batch.sizes.max() <= 2:
            return np.zeros(len(order), np.int64)
        with torch.inference_mode():
            edges = self(batch, relation, order, scores)[1].log_softmax(1).cpu().numpy()[order]
        edges[:, 0] += _CAUTION
        places = _first_best(edges)
        slots = np.arange(edges.shape[1])
        rows = batch.offsets[:-1, None] + slots
        attached = np.tile(slots == 0, (len(batch), 1))
        for size in slots[1:]:
            growing = np.flatnonzero(batch.sizes > size)
            waiting = ~attached[growing] & (slots < batch.sizes[growing, None])
            open_ = waiting[:, :, None] & attached[growing, None, :]
            choices = np.where(open_, edges.take(rows[growing], axis=0, mode="clip"), -np.inf)
            child, parent = np.divmod(_first_best(choices.reshape(len(growing), -1)), len(slots))
            places[rows[growing, child]] = parent
            attached[growing, child] = True
        return places


def _first_best(rows: FloatArray) -> IntArray:
    """Each row's argmax, where values within float32 noise of each other are a tie that the first wins."""
    best: IntArray = (rows >= rows.max(axis=1, keepdims=True) - _NOISE).argmax(axis=1)
    return best
