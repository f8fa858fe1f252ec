"""The small layers that turn a description's features into one number."""

import torch
from torch import Tensor, nn

from spacy_primal.ranking.layers.features import SCALAR_FEATURES

HIDDEN = 128
_DROPOUT = 0.25
_HEAD_SIMILARITIES = 3


class FeatureLayer(nn.Module):
    """One hidden layer over a description's embeddings and scalar features."""

    def __init__(self, width: int, scalars: int = SCALAR_FEATURES, hidden: int = HIDDEN) -> None:
        super().__init__()
        self.vectors = nn.Linear(width, hidden, bias=False)
        self.facts = nn.Linear(scalars, hidden)  # saved weights have this name
        self.dropout = nn.Dropout(_DROPOUT)

    def forward(self, vectors: list[Tensor], scalars: Tensor) -> Tensor:
        """The hidden row of each description, of shape (descriptions, hidden).

        `vectors` have unit length, and are scaled up so that their elements are about as large as the scalars.
        """
        scaled = torch.cat([rows * (0.7 * rows.shape[1] ** 0.5) for rows in vectors], dim=1)
        hidden: Tensor = self.dropout(nn.functional.gelu(self.vectors(self.dropout(scaled)) + self.facts(scalars)))
        return hidden


class Readout(nn.Module):
    """Maps a hidden row to one logit, as the sum of a linear layer and a two-layer network."""

    def __init__(self, width: int = HIDDEN) -> None:
        super().__init__()
        self.direct = nn.Linear(width, 1)
        self.deep = nn.Sequential(nn.Linear(width, HIDDEN), nn.GELU(), nn.Dropout(_DROPOUT), nn.Linear(HIDDEN, 1))

    def forward(self, rows: Tensor) -> Tensor:
        """The logit of each row, of shape (rows,)."""
        numbers: Tensor = self.direct(rows) + self.deep(rows)
        return numbers[:, 0]


class Head(nn.Module):
    """The trained layers of `EncoderHead`. A model keeps one for each sentence encoder that it was trained with."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.layer = FeatureLayer(width, SCALAR_FEATURES + _HEAD_SIMILARITIES)
        self.readout = Readout()
