"""The small layers that turn a description's features into one number."""

import torch
from torch import Tensor, nn

from spacy_primal.ranking.layers.features import SCALAR_FEATURES

HIDDEN = 128
_DROPOUT = 0.25


class FeatureLayer(nn.Module):
    """From vectors of unit length and facts to one hidden row per description."""

    def __init__(self, width: int, facts: int = SCALAR_FEATURES, hidden: int = HIDDEN) -> None:
        super().__init__()
        self.vectors = nn.Linear(width, hidden, bias=False)
        self.facts = nn.Linear(facts, hidden)
        self.dropout = nn.Dropout(_DROPOUT)

    def forward(self, vectors: list[Tensor], facts: Tensor) -> Tensor:
        """(descriptions, hidden)"""
        scaled = torch.cat([rows * (0.7 * rows.shape[1] ** 0.5) for rows in vectors], dim=1)
        hidden: Tensor = self.dropout(nn.functional.gelu(self.vectors(self.dropout(scaled)) + self.facts(facts)))
        return hidden


class Readout(nn.Module):
    """From a hidden row to one number, directly and through one more layer."""

    def __init__(self, width: int = HIDDEN) -> None:
        super().__init__()
        self.direct = nn.Linear(width, 1)
        self.deep = nn.Sequential(nn.Linear(width, HIDDEN), nn.GELU(), nn.Dropout(_DROPOUT), nn.Linear(HIDDEN, 1))

    def forward(self, rows: Tensor) -> Tensor:
        """(rows,)"""
        numbers: Tensor = self.direct(rows) + self.deep(rows)
        return numbers[:, 0]
