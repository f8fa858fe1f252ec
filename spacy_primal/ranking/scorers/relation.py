"""The scorer `relation`, the paper's Relation Graph: can the other senses be deduced from this one?"""

import torch
from torch import Tensor, nn

from spacy_primal.ranking.layers.neural import NeuralScorer
from spacy_primal.ranking.layers.sense_encoder import SenseEncoder
from spacy_primal.ranking.layers.vocabulary import Vocabulary
from spacy_primal.ranking.presets import Preset
from spacy_primal.ranking.protocol import Batch


class Relation(NeuralScorer):
    """Equations 7-9, before the softmax. The edge from sense i to sense j is v_i M v_j."""

    def __init__(self, preset: Preset, vocabulary: Vocabulary) -> None:
        super().__init__()
        self.encoder = SenseEncoder(preset, vocabulary)
        self.matrix = nn.Parameter(nn.init.xavier_uniform_(torch.empty(preset.hidden_size, preset.hidden_size)))

    def vectors(self, batch: Batch) -> Tensor:
        """The graph's vertices, of shape (descriptions, hidden size). They are encoded once for a batch."""
        vectors: Tensor = batch.shared(self.encoder, self.encoder)
        return vectors

    def forward(self, batch: Batch) -> Tensor:
        """The mean outgoing edge of each description, of shape (descriptions,).

        An edge is linear in v_j, so the mean edge is the edge to the mean of the others. For m senses that takes
        O(m) work, not O(m²).
        """
        vectors = self.vectors(batch)
        return (vectors @ self.matrix * self.segments(batch).mean_of_others(vectors)).sum(1)
