"""Predicts `derived_from`: scores the edges between an entry's senses, and picks a tree among them."""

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
"""Only this many of an entry's best senses can be parents, which keeps the work linear."""
_HIDDEN = 64
_EDGE_WIDTH = 16
_FLOAT32_NOISE = 1e-4
_ROOT_MARGIN = 1
"""Another parent must beat the root by this log-probability, since two similar senses look like each other's parent."""


class DerivationModel(Network):
    """Scores the edge from a parent sense to a child.

    The paper trains only the mean of a sense's edges in the Relation Graph, so a single edge says little. This adds
    a correction to that model's matrix and terms over the two senses' features, and trains them on known
    derivations.
    """

    def __init__(self, extractor: FeatureExtractor, hidden_size: int) -> None:
        super().__init__()
        self.extractor = extractor
        self.graph_weight = nn.Parameter(torch.tensor(0.1))
        self.correction = nn.Parameter(torch.zeros(hidden_size, hidden_size))
        self.layer = FeatureLayer(2 * extractor.width, hidden=_HIDDEN)
        self.as_parent = nn.Linear(_HIDDEN, _EDGE_WIDTH + 1)
        self.as_child = nn.Linear(_HIDDEN, _EDGE_WIDTH)
        self.likeness = nn.Parameter(torch.full((2, extractor.width), 0.2))
        self.root_bonus = nn.Parameter(torch.tensor(1.5))

    def forward(self, batch: Batch, relation: Relation, order: IntArray, scores: FloatArray) -> tuple[IntArray, Tensor]:
        """Score the edges from each description's candidate parents, which are its entry's best senses.

        Args:
            batch: The queries.
            relation: The Relation Graph model, whose sense vectors and matrix are reused.
            order: The indices that sort each query's descriptions best first.
            scores: Each description's probability of being the primal sense, which is the tree's root.

        Returns:
            The candidates' indices in the batch and the edges' logits, both of shape (descriptions, candidates). An
                edge from a sense to itself, or from beyond its entry, is minus infinity.
        """
        slots = np.arange(min(CANDIDATES, batch.sizes.max()))
        parents = order.take(batch.offsets[batch.owners, None] + slots, mode="clip")
        possible = (slots < batch.sizes[batch.owners, None]) & (parents != np.arange(len(order))[:, None])

        with torch.no_grad():
            vertices = relation.vectors(batch)
        whole, lead, scalars = self.extractor(batch)
        hidden = self.layer([whole, lead], scalars)
        parent, child = self.as_parent(hidden), self.as_child(hidden)
        matrix = self.graph_weight * relation.matrix.detach() + self.correction
        parent_bias = parent[:, 0] + torch.log1p(self.root_bonus.expm1() * self.tensor(scores).float())
        similarity = 10 * (self.likeness[0] * whole + self.likeness[1] * lead)
        left = torch.cat([vertices @ matrix, parent[:, 1:], similarity, parent_bias[:, None]], dim=1)
        right = torch.cat([vertices, child, whole, torch.ones_like(parent_bias)[:, None]], dim=1)
        edges = torch.stack([(left.index_select(0, slot) * right).sum(1) for slot in self.tensor(parents).T], dim=1)
        return parents, edges.masked_fill(self.tensor(~possible), -torch.inf)

    def tree(
        self, batch: Batch, relation: Relation, order: IntArray, scores: FloatArray
    ) -> tuple[IntArray, FloatArray]:
        """Choose each sense's parent. The first sense of each query in `order` is the root, whatever its score.

        Among the candidates the tree grows from the root by the likeliest edge, as in Prim's algorithm, so there can
        be no cycle. Every other sense takes its best edge.

        Returns:
            For each sense of `order`, its parent's rank within the query, counted from 0, and the edge's confidence:
                its probability times the root's score. The root's own confidence is -1.
        """
        roots = order[batch.offsets[:-1]][batch.owners]
        as_root = (np.arange(len(order)) == roots).astype(np.float64)
        with torch.inference_mode():
            edges = self(batch, relation, order, as_root)[1].log_softmax(1).cpu().numpy()[order]
        probabilities = np.exp(edges)
        edges[:, 0] += _ROOT_MARGIN
        chosen = _first_best(edges)
        slots = np.arange(edges.shape[1])
        rows = batch.offsets[:-1, None] + slots
        attached = np.tile(slots == 0, (len(batch), 1))
        for size in slots[1:]:
            growing = np.flatnonzero(batch.sizes > size)
            waiting = ~attached[growing] & (slots < batch.sizes[growing, None])
            allowed = waiting[:, :, None] & attached[growing, None, :]
            choices = np.where(allowed, edges.take(rows[growing], axis=0, mode="clip"), -np.inf)
            child, parent = np.divmod(_first_best(choices.reshape(len(growing), -1)), len(slots))
            chosen[rows[growing, child]] = parent
            attached[growing, child] = True
        confidence = scores[roots] * probabilities[np.arange(len(order)), chosen]
        return chosen, np.where(order == roots, -1, confidence)


def _first_best(rows: FloatArray) -> IntArray:
    """Each row's argmax, where values within float32 noise of each other are a tie that the first wins."""
    best: IntArray = (rows >= rows.max(axis=1, keepdims=True) - _FLOAT32_NOISE).argmax(axis=1)
    return best
