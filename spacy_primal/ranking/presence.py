"""Predicts `has_primal`: whether an entry has a primal meaning at all."""

import torch
from torch import Tensor

from spacy_primal.ranking.layers.features import FeatureExtractor
from spacy_primal.ranking.layers.neural import Network
from spacy_primal.ranking.layers.readout import FeatureLayer, Readout
from spacy_primal.ranking.protocol import Batch

_HIDDEN = 96


class HasPrimalClassifier(Network):
    """A binary classifier over the mean and the maximum of the hidden features of an entry's descriptions.

    It shares no weights with the scorers. `Model.presence_signals` sets its logit beside what they say.
    """

    def __init__(self, extractor: FeatureExtractor) -> None:
        super().__init__()
        self.extractor = extractor
        self.layer = FeatureLayer(2 * extractor.width, hidden=_HIDDEN)
        self.readout = Readout(2 * _HIDDEN)

    def forward(self, batch: Batch) -> Tensor:
        """The logit of `has_primal` for each query, of shape (queries,)."""
        whole, lead, scalars = self.extractor(batch)
        rows, queries = self.layer([whole, lead], scalars), self.segments(batch)
        logits: Tensor = self.readout(torch.cat([queries.sums(rows) / queries.sizes, queries.maxima(rows)], dim=1))
        return logits
