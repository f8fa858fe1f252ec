"""Each description as a row of numbers that mean the same in every language."""

from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import normalize

from spacy_primal._compute.arrays import FloatArray, IntArray
from spacy_primal.embeddings.pieces import PieceEmbeddings
from spacy_primal.ranking.layers.cues import CUES, description_cues
from spacy_primal.ranking.layers.masking import MASK, masked
from spacy_primal.ranking.layers.neural import Network, bags
from spacy_primal.ranking.protocol import Batch

SCALAR_FEATURES = 2 * (CUES + 12)
_PIECES_READ = 96
_LEAD_PIECES = 8
"""In a description's lead, which says what kind of thing it is, a piece's weight falls by e every so many."""


class Features(NamedTuple):
    """A row per description. Vectors have unit length."""

    whole: Tensor
    lead: Tensor
    facts: Tensor
    """The cues, and how the description relates to the expression and to the entry's other descriptions;
    then how far each of these lies from its mean over the others."""


class FeatureExtractor(Network):
    """Makes profiles from fixed piece embeddings. It has nothing to learn."""

    def __init__(self, pieces: PieceEmbeddings) -> None:
        super().__init__()
        self.pieces = pieces
        self._table: Tensor
        self.register_buffer("_table", torch.from_numpy(pieces.vectors()), persistent=False)
        self._weights = self._table.norm(dim=1).numpy()
        self._mean_weight = self._weights.mean()
        self.width = self._table.shape[1]

    def forward(self, batch: Batch) -> Features:
        """The batch's profiles, made once for all scorers."""
        return batch.shared(self, self._features)

    def _features(self, batch: Batch) -> Features:
        ids, lengths = self.pieces.split([text.replace(MASK, " ") for text in masked(batch)], _PIECES_READ)
        leading = np.exp((np.repeat(lengths.cumsum() - lengths, lengths) - np.arange(len(ids))) / _LEAD_PIECES)
        whole = normalize(bags(self, self._table, ids, lengths))
        lead = normalize(bags(self, self._table, ids, lengths, leading.astype(np.float32)))
        names = normalize(bags(self, self._table, *self.pieces.split([q.expression.casefold() for q in batch])))
        queries, both = self.segments(batch), torch.cat([whole, lead], dim=1)
        targets = torch.cat([queries.spread(names), queries.mean_of_others(both)], dim=1)
        similarities = (targets.view(-1, 3, self.width) @ both.view(-1, 2, self.width).mT).flatten(1)
        counted = np.hstack([description_cues(batch), self._mentions(batch, ids, lengths, leading)], dtype=np.float32)
        facts = torch.cat([self.tensor(counted), 4 * similarities], dim=1)
        return Features(whole, lead, torch.cat([facts, (facts - queries.mean_of_others(facts)) / 2], dim=1))

    def _mentions(self, batch: Batch, ids: IntArray, lengths: IntArray, leading: FloatArray) -> FloatArray:
        """Who mentions whom, in O(m): a derived sense's description tends to repeat the lead of its parent's."""
        pieces, texts = len(self._weights), np.repeat(np.arange(len(lengths)), lengths)
        first = np.unique(texts * pieces + ids, return_index=True)[1]
        ids, texts, leading = ids[first], texts[first], leading[first]
        _, same, uses = np.unique(batch.owners[texts] * pieces + ids, return_inverse=True, return_counts=True)
        sizes = batch.sizes[batch.owners]
        others = np.maximum(sizes - 1, 1)[texts]
        in_others = (uses[same] - 1) / others
        in_other_leads = (np.bincount(same, leading)[same] - leading) / others
        weights = self._weights[ids]

        def total(values: FloatArray) -> FloatArray:
            return np.bincount(texts, values, len(lengths)) + 1e-6

        content = total(weights)
        shares = [
            total(weights * in_others) / content,
            total(weights * leading * (in_others - in_other_leads)) / total(weights * leading),
            total(weights * (1 - leading) * in_other_leads) / content,
        ]
        rarity = content / total(np.ones_like(weights)) / self._mean_weight
        return np.column_stack([4 * np.array(shares).T, np.log1p(content) - 2.5, 2 * rarity - 2, np.log(sizes / 3)])
