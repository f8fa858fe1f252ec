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


class PaddedTexts(NamedTuple):
    """Texts of similar length, padded at the end into one matrix.

    Attributes:
        rows: Each text's index among all the texts.
        ids: The unit ids, of shape (steps, texts).
        reversal: The permutation of the flattened matrix that reverses every text and leaves its padding last.
    """

    rows: Tensor
    ids: Tensor
    reversal: Tensor

    @classmethod
    def of(cls, texts: UnitIds, rows: IntArray, device: torch.device) -> "PaddedTexts":
        """Pad the texts with the indices `rows`, and put them on the device."""
        ids, lengths = texts.padded(rows), texts.lengths[rows]
        step = np.arange(len(ids))[:, None]
        reversal = np.where(step < lengths, lengths - 1 - step, step) * len(rows) + np.arange(len(rows))
        return cls(*(torch.from_numpy(array).to(device) for array in (rows, ids, reversal.ravel())))

    def reverse(self, values: Tensor) -> Tensor:
        """Reverse each text within a tensor of shape (steps, texts, width)."""
        return values.flatten(0, 1).index_select(0, self.reversal).view_as(values)


class LengthBuckets:
    """Texts in groups of similar length, so that little of the LSTM's work goes into padding."""

    def __init__(self, texts: UnitIds, device: torch.device) -> None:
        order = texts.lengths.argsort(kind="stable")
        size = ceil(len(order) / ceil(len(order) / _TEXTS_AT_ONCE))
        self._groups = [
            PaddedTexts.of(texts, order[start : start + size], device) for start in range(0, len(order), size)
        ]
        self._original_order = torch.from_numpy(order.argsort()).to(device)

    @classmethod
    def of(cls, batch: Batch, vocabulary: Vocabulary, device: torch.device) -> "LengthBuckets":
        """The batch's descriptions, grouped once for all scorers."""
        return batch.shared((vocabulary, device), lambda _: cls(vocabulary.descriptions(batch), device))

    def map(self, encode: Callable[[PaddedTexts], Tensor]) -> Tensor:
        """Encode each group to one row for each text, and return all the rows in the texts' original order."""
        return torch.cat(list(map(encode, self._groups))).index_select(0, self._original_order)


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

    def forward(self, embeddings: Tensor, texts: PaddedTexts) -> tuple[Tensor, Tensor]:
        """Read the texts in both directions.

        Args:
            embeddings: The table of unit embeddings, of shape (vocabulary, embedding size).
            texts: The texts to read.

        Returns:
            The top layer's states, of shape (steps, texts, 2 * hidden size), and the last state of each direction
                side by side, of shape (texts, 2 * hidden size).
        """
        states = nn.functional.embedding(texts.ids, embeddings)
        for forwards, backwards in zip(self.forwards, self.backwards, strict=True):
            states = self.dropout(states)
            forward_states = forwards(states)[0]
            backward_states = texts.reverse(backwards(texts.reverse(states))[0])
            states = torch.cat([forward_states, backward_states], dim=2)
        last_steps = texts.reversal[: len(texts.rows)]  # reversing swaps a text's first step with its last
        last_forward = forward_states.flatten(0, 1).index_select(0, last_steps)
        return states, torch.cat([last_forward, backward_states[0]], dim=1)
