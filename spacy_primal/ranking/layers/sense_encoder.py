"""The BiLSTM with attention that Pattern Detection and Relation Graph each have one of."""

import torch
from torch import Tensor, nn

from spacy_primal.ranking.layers.bilstm import BiLSTM, ByLength, Padded
from spacy_primal.ranking.layers.neural import Network, bags
from spacy_primal.ranking.layers.vocabulary import PADDING, Vocabulary
from spacy_primal.ranking.presets import Preset
from spacy_primal.ranking.protocol import Batch


class SenseEncoder(Network):
    """Equations 2-5. The paper leaves the attention function open; here a(v_e, h) = (A v_e) · h."""

    def __init__(self, preset: Preset, vocabulary: Vocabulary) -> None:
        super().__init__()
        self.vocabulary = vocabulary
        self.embeddings = nn.Parameter(torch.zeros(len(vocabulary), preset.embedding_size))
        self.lstm = BiLSTM(preset)
        self.attention = nn.Linear(preset.embedding_size, 2 * preset.hidden_size, bias=False)
        self.merge = nn.Linear(4 * preset.hidden_size, preset.hidden_size, bias=False)
        self.dropout = nn.Dropout(preset.dropout)

    def forward(self, batch: Batch) -> Tensor:
        """(descriptions, hidden): the vector v_i of each sense."""
        probes = self.attention(bags(self, self.embeddings, *self.vocabulary.expressions(batch)))
        probes = self.segments(batch).spread(probes)

        def encode(texts: Padded) -> Tensor:
            states, last = self.lstm(self.embeddings, texts)
            affinity = (states * probes.index_select(0, texts.rows)).sum(2)
            weights = affinity.masked_fill(texts.ids == PADDING, -torch.inf).softmax(0)  # (5)
            return torch.cat([last, (weights[:, :, None] * states).sum(0)], dim=1)  # (4)

        read = ByLength.of(batch, self.vocabulary, self.device).map(encode)
        return torch.tanh(self.merge(self.dropout(read)))  # (3)
