"""The member `n-grams` of the default hybrid: a linear model on hashed character n-grams."""

import torch
from torch import Tensor, nn

from spacy_primal.ranking.layers.masking import masked
from spacy_primal.ranking.layers.neural import NeuralScorer, pool_embeddings
from spacy_primal.ranking.layers.ngram_hashing import BUCKETS, hashed_ngrams
from spacy_primal.ranking.protocol import Batch

_TEXTS_AT_ONCE = 128
"""Few enough for the arrays of n-grams to stay in the processor's cache."""


class NGrams(NeuralScorer):
    """Learns one weight for each hash bucket, and sums them over the masked description."""

    def __init__(self) -> None:
        super().__init__()
        self.weights = nn.Parameter(torch.zeros(BUCKETS, 1))

    def forward(self, batch: Batch) -> Tensor:
        """The logit of each description, of shape (descriptions,)."""
        texts = masked(batch)
        parts = (hashed_ngrams(texts[start : start + _TEXTS_AT_ONCE]) for start in range(0, len(texts), _TEXTS_AT_ONCE))
        return torch.cat([pool_embeddings(self, self.weights, *part) for part in parts])[:, 0]
