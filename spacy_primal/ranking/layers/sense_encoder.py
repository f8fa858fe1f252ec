"""Encodes a description with a BiLSTM and attention. Pattern Detection and Relation Graph each have their own."""

import torch
from torch import Tensor, nn

from spacy_primal.ranking.layers.bilstm import BiLSTM, LengthBuckets, PaddedTexts
from spacy_primal.ranking.layers.neural import Network, pool_embeddings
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
        """The vector v_i of each sense, of shape (descriptions, hidden size)."""
        attention_queries = self.attention(pool_embeddings(self, self.embeddings, *self.vocabulary.expressions(batch)))
        attention_queries = self.segments(batch).spread(attention_queries)

        def encode(texts: PaddedTexts) -> Tensor:
            states, last = self.lstm(self.embeddings, texts)
            affinity = (states * attention_queries.index_select(0, texts.rows)).sum(2)
            weights = affinity.masked_fill(texts.ids == PADDING, -torch.inf).softmax(0)  # equation 5
            return torch.cat([last, (weights[:, :, None] * states).sum(0)], dim=1)  # equation 4

        summaries = LengthBuckets.of(batch, self.vocabulary, self.device).map(encode)
        return torch.tanh(self.merge(self.dropout(summaries)))  # equation 3
