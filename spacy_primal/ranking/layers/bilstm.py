"""A bidirectional LSTM over texts of unequal length."""

from collections.abc import Callable
from math import ceil
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn

from spacy_primal._compute.arrays import IntArray
from spacy_primal.ranking.layers.vocabulary import UnitIds, Vocabulary
from spacy_primal.ranking.presets import Preset
from spacy_primal.ranking.protocol import Batch

_TEXTS_AT_ONCE = 128


class Padded(NamedTuple):
    """Texts of like length, side by side. Places count through (steps, texts) as if it were flat."""

    rows: Tensor
    """The texts' numbers."""
    ids: Tensor
    """(steps, texts)"""
    mirror: Tensor
    """For each place, the one that it swaps with when every text is reversed and its padding stays last."""

    @classmethod
    def of(cls, texts: UnitIds, rows: IntArray, device: torch.device) -> "Padded":
        """The chosen texts, on the device."""
        ids, lengths = texts.padded(rows), texts.lengths[rows]
        step = np.arange(len(ids))[:, None]
        mirror = np.where(step < lengths, lengths - 1 - step, step) * len(rows) + np.arange(len(rows))
        return cls(*(torch.from_numpy(array).to(device) for array in (rows, ids, mirror.ravel())))

    def reverse(self, values: Tensor) -> Tensor:
        """(steps, texts, width), with each text backwards."""
        return values.flatten(0, 1).index_select(0, self.mirror).view_as(values)


class ByLength:
    """Texts in groups of like length, so that little of the work goes into padding."""

    def __init__(self, texts: UnitIds, device: torch.device) -> None:
        order = texts.lengths.argsort(kind="stable")
        size = ceil(len(order) / ceil(len(order) / _TEXTS_AT_ONCE))
        self._groups = [Padded.of(texts, order[start : start + size], device) for start in range(0, len(order), size)]
        self._places = torch.from_numpy(order.argsort()).to(device)

    @classmethod
    def of(cls, batch: Batch, vocabulary: Vocabulary, device: torch.device) -> "ByLength":
        """The batch's descriptions, grouped once for all scorers."""
        return batch.shared((vocabulary, device), lambda _: cls(vocabulary.descriptions(batch), device))

    def map(self, encode: Callable[[Padded], Tensor]) -> Tensor:
        """The rows that `encode` gives for each group, in the texts' order."""
        return torch.cat(list(map(encode, self._groups))).index_select(0, self._places)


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

    def forward(self, embeddings: Tensor, texts: Padded) -> tuple[Tensor, Tensor]:
        """The states (steps, texts, 2 hidden), and each direction's last ones (texts, 2 hidden)."""
        states = nn.functional.embedding(texts.ids, embeddings)
        for forwards, backwards in zip(self.forwards, self.backwards, strict=True):
            states = self.dropout(states)
            ahead, behind = forwards(states)[0], texts.reverse(backwards(texts.reverse(states))[0])
            states = torch.cat([ahead, behind], dim=2)
        ends = texts.mirror[: len(texts.rows)]
        return states, torch.cat([ahead.flatten(0, 1).index_select(0, ends), behind[0]], dim=1)
