"""The BiLSTM with attention that Pattern Detection and Relation Graph each have one of."""

import torch
from torch import Tensor, nn

from spacy_primal.scorers.bilstm import BiLSTM, by_length
from spacy_primal.scorers.config import Preset
from spacy_primal.scorers.neural import Network, bags
from spacy_primal.scorers.protocol import Batch, IntArray
from spacy_primal.scorers.units import PADDING, Vocabulary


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
        texts = self.vocabulary.descriptions(batch)
        probes = self.attention(bags(self, self.embeddings, *self.vocabulary.expressions(batch)))

        def encode(rows: IntArray) -> Tensor:
            ids = self.tensor(texts.padded(rows).T)
            states, last = self.lstm(nn.functional.embedding(ids, self.embeddings), self.tensor(texts.lengths[rows]))
            affinity = (states * probes[self.tensor(batch.owners[rows])]).sum(2)
            weights = affinity.masked_fill(ids == PADDING, -torch.inf).softmax(0)  # (5)
            return torch.cat([last, (weights[:, :, None] * states).sum(0)], dim=1)  # (4)

        return torch.tanh(self.merge(self.dropout(by_length(texts, encode))))  # (3)
