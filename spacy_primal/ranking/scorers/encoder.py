"""Scoring with a sentence-transformers encoder: by similarity, or by a trained head."""

from collections.abc import Callable, Sequence

import torch
from torch import Tensor

from spacy_primal._compute.arrays import FloatArray
from spacy_primal.ranking.layers.features import SCALAR_FEATURES, FeatureExtractor
from spacy_primal.ranking.layers.neural import NeuralScorer
from spacy_primal.ranking.layers.readout import FeatureLayer, Readout
from spacy_primal.ranking.protocol import Batch

Encode = Callable[[Sequence[str]], FloatArray]

_SIMILARITY_SCALE = 5
"""Cosines lie close together. This spreads them to about the size of logits."""


class EncoderSimilarity(NeuralScorer):
    """The cosine between the encoder's vectors for the expression and for the description."""

    def __init__(self, encode: Encode) -> None:
        super().__init__()
        self.encode = encode

    def vectors(self, batch: Batch) -> tuple[Tensor, Tensor]:
        """(descriptions, width) twice: for each description its own vector, and its expression's."""
        texts = [*batch.descriptions, *(query.expression for query in batch)]
        rows = self.tensor(batch.shared(self.encode, lambda _: self.encode(texts)))
        return rows[: len(batch.owners)], rows[self.tensor(len(batch.owners) + batch.owners)]

    def forward(self, batch: Batch) -> Tensor:
        """(descriptions,)"""
        descriptions, expressions = self.vectors(batch)
        return _SIMILARITY_SCALE * (descriptions * expressions).sum(1)


class Head(torch.nn.Module):
    """The weights that were trained on one encoder's vectors."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.layer = FeatureLayer(width, SCALAR_FEATURES + 3)
        self.readout = Readout()


class EncoderHead(EncoderSimilarity):
    """A head over the encoder's vector, its similarities, and the profile's facts."""

    def __init__(self, encode: Encode, head: Head, extractor: FeatureExtractor) -> None:
        super().__init__(encode)
        self.head = head
        self.extractor = extractor

    def forward(self, batch: Batch) -> Tensor:
        """(descriptions,)"""
        descriptions, _ = self.vectors(batch)
        mean_of_others = self.segments(batch).mean_of_others
        to_name = super().forward(batch)[:, None]
        to_others = _SIMILARITY_SCALE * (descriptions * mean_of_others(descriptions)).sum(1, keepdim=True)
        facts = [self.extractor(batch).facts, to_name, to_name - mean_of_others(to_name), to_others]
        scores: Tensor = self.head.readout(self.head.layer([descriptions], torch.cat(facts, dim=1)))
        return scores
