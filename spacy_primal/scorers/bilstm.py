"""A bidirectional LSTM over texts of unequal length."""

from collections.abc import Callable

import numpy as np
import torch
from torch import Tensor, nn

from spacy_primal.scorers.config import Preset
from spacy_primal.scorers.protocol import IntArray
from spacy_primal.scorers.units import UnitIds

_TEXTS_AT_ONCE = 128


class BiLSTM(nn.Module):
    """Equation 2, in both directions.

    Each direction is a plain LSTM, and the backward one reads every text reversed in place. Padding then
    always comes last, where it cannot reach a real state, and torch keeps its fused CPU kernel, which
    packed sequences would lose.
    """

    def __init__(self, preset: Preset) -> None:
        super().__init__()
        inputs = [preset.embedding_size] + [2 * preset.hidden_size] * (preset.layers - 1)
        self.forwards = nn.ModuleList(nn.LSTM(size, preset.hidden_size) for size in inputs)
        self.backwards = nn.ModuleList(nn.LSTM(size, preset.hidden_size) for size in inputs)
        self.dropout = nn.Dropout(preset.dropout)

    def forward(self, embedded: Tensor, lengths: Tensor) -> tuple[Tensor, Tensor]:
        """From (steps, texts, embedding), the states (steps, texts, 2 hidden) and the last ones (texts, 2 hidden)."""
        steps, texts, _ = embedded.shape
        step = torch.arange(steps, device=lengths.device)[:, None]
        text = torch.arange(texts, device=lengths.device)
        mirror = (torch.where(step < lengths, lengths - 1 - step, step) * texts + text).flatten()

        def reverse(values: Tensor) -> Tensor:
            return values.flatten(0, 1).index_select(0, mirror).view_as(values)

        states = embedded
        for forwards, backwards in zip(self.forwards, self.backwards, strict=True):
            states = self.dropout(states)
            ahead, behind = forwards(states)[0], reverse(backwards(reverse(states))[0])
            states = torch.cat([ahead, behind], dim=2)
        return states, torch.cat([ahead[lengths - 1, text], behind[0]], dim=1)


def by_length(texts: UnitIds, encode: Callable[[IntArray], Tensor]) -> Tensor:
    """Call `encode` on the numbers of texts of like length, and give its rows back in the texts' order."""
    order = np.argsort(texts.lengths, kind="stable")
    rows = torch.cat([encode(group) for group in np.array_split(order, -(-len(order) // _TEXTS_AT_ONCE))])
    return rows[torch.from_numpy(order.argsort()).to(rows.device)]
