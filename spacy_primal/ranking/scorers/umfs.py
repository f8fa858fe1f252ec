"""The scorer `umfs-we`, the paper's unsupervised baseline (its section 3.2)."""

import torch
from torch import Tensor

from spacy_primal.ranking.layers.neural import NeuralScorer, pool_embeddings
from spacy_primal.ranking.layers.vocabulary import Vocabulary
from spacy_primal.ranking.presets import Preset
from spacy_primal.ranking.protocol import Batch


class UmfsWe(NeuralScorer):
    """The cosine between the mean embeddings of the expression and of the description."""

    def __init__(self, preset: Preset, vocabulary: Vocabulary) -> None:
        super().__init__()
        self.vocabulary = vocabulary
        self.embeddings: Tensor
        self.register_buffer("embeddings", torch.zeros(len(vocabulary), preset.embedding_size))

    def forward(self, batch: Batch) -> Tensor:
        """The cosine of each description, of shape (descriptions,)."""
        return self.similarity(batch, pool_embeddings(self, self.embeddings, *self.vocabulary.descriptions(batch)))

    def similarity(self, batch: Batch, vectors: Tensor) -> Tensor:
        """Equation 1: the cosine between each description's vector and its expression's mean embedding."""
        expressions = pool_embeddings(self, self.embeddings, *self.vocabulary.expressions(batch))
        return torch.cosine_similarity(vectors, self.segments(batch).spread(expressions))
