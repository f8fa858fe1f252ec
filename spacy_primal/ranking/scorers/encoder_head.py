"""The scorer `sentence-transformers`, for an encoder that the model has a trained head for."""

import torch
from torch import Tensor

from spacy_primal.ranking.layers.features import FeatureExtractor
from spacy_primal.ranking.layers.readout import Head
from spacy_primal.ranking.protocol import Batch
from spacy_primal.ranking.scorers.encoder_similarity import SIMILARITY_SCALE, Encode, EncoderSimilarity


class EncoderHead(EncoderSimilarity):
    """A small network over the encoder's vector, three similarities, and the description's scalar features."""

    def __init__(self, encode: Encode, head: Head, extractor: FeatureExtractor) -> None:
        super().__init__(encode)
        self.head = head
        self.extractor = extractor

    def forward(self, batch: Batch) -> Tensor:
        """The logit of each description, of shape (descriptions,)."""
        descriptions, _ = self.vectors(batch)
        mean_of_others = self.segments(batch).mean_of_others
        to_name = super().forward(batch)[:, None]
        to_others = SIMILARITY_SCALE * (descriptions * mean_of_others(descriptions)).sum(1, keepdim=True)
        scalars = [self.extractor(batch).scalars, to_name, to_name - mean_of_others(to_name), to_others]
        scores: Tensor = self.head.readout(self.head.layer([descriptions], torch.cat(scalars, dim=1)))
        return scores
