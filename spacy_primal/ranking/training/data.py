"""Splits examples into training and held-out data."""

from collections import Counter
from collections.abc import Iterable

import numpy as np
from numpy.typing import NDArray

from spacy_primal._compute.arrays import IntArray
from spacy_primal.errors import PrimalError
from spacy_primal.ranking.training.examples import Example, ExampleFile, LabelledBatch

HELD_OUT_SHARE = 0.15
_MOST_HELD_OUT = 4000
_ENOUGH_LABELS = 100
"""With this many held-out labels, first-listed senses would only add noise to the held-out figures."""


class TrainingData:
    """The training and held-out examples of a run. No expression is in both.

    Methods take `selected`, a mask over `examples` such as `examples.has_gold`.

    Args:
        training: The examples to train on.
        dev: The examples to hold out. With None, about `HELD_OUT_SHARE` of the training expressions are held out.

    Attributes:
        examples: All the examples, held-out ones included.
        validation: The held-out examples on which rankings are measured and calibrated.
        has_few_held_out: Whether those are too few to choose an epoch by.
    """

    def __init__(self, training: Iterable[Example], dev: Iterable[Example] | None) -> None:
        self.examples = examples = ExampleFile(training, dev or ())
        if dev is None:
            split_hashes = np.unique(examples.split_hashes[examples.has_gold])
            if len(split_hashes) < 2:
                raise PrimalError(
                    f"Training needs at least 2 expressions with a primal sense among two or more described ones, "
                    f"and found {len(split_hashes)}.\nAdd entries; about 200 labels make a difference."
                )
            self._is_held_out = (
                examples.split_hashes
                < split_hashes[np.clip(split_hashes.searchsorted(HELD_OUT_SHARE), 1, len(split_hashes) // 2)]
            )
            self._is_training = ~self._is_held_out
        else:
            self._is_held_out = examples.parts == 1
            self._is_training = ~np.isin(examples.split_hashes, examples.split_hashes[self._is_held_out])
            if not (self._is_training & examples.has_gold).any():
                raise PrimalError(
                    "No training entry is left besides those of `dev=`.\nGive `dev=` other entries, or none."
                )
        labelled_gold = examples.has_gold & examples.has_label
        self.validation = self.held_out(
            labelled_gold if (labelled_gold & self._is_held_out).sum() >= _ENOUGH_LABELS else examples.has_gold
        )
        self.has_few_held_out = len(self.validation.batch) < _ENOUGH_LABELS

    def training(self, selected: NDArray[np.bool_]) -> IntArray:
        """The indices of the selected examples that may be trained on."""
        return np.flatnonzero(selected & self._is_training)

    def describe(self) -> str:
        """Count the examples of each kind, in a phrase for the model card."""
        examples = self.examples
        with_label, weak, none = (
            len(self.training(kind))
            for kind in (
                examples.has_gold & examples.has_label,
                examples.has_gold & ~examples.has_label,
                examples.has_no_primal,
            )
        )
        return (
            f"{with_label:,} with a label, {weak:,} with only a first-listed sense, {none:,} with no primal meaning, "
            f"and {self._is_held_out.sum():,} held out"
        )

    def has_both_splits(self, selected: NDArray[np.bool_]) -> bool:
        """Whether the selected examples include some to train on and some that are held out."""
        return bool((selected & self._is_training).any() and (selected & self._is_held_out).any())

    @property
    def teaches_presence(self) -> bool:
        """Whether both splits have entries with and without a primal meaning."""
        return self.has_both_splits(self.examples.has_no_primal) and self.has_both_splits(self.examples.has_primal)

    def held_out(self, selected: NDArray[np.bool_]) -> LabelledBatch:
        """The selected held-out examples, weighted so that a large language does not drown out a small one."""
        numbers = np.flatnonzero(selected & self._is_held_out)
        labelled = self.examples.load(
            numbers[np.argsort(self.examples.split_hashes[numbers], kind="stable")[:_MOST_HELD_OUT]]
        )
        sizes = Counter(query.lang for query in labelled.batch)
        shares = np.array([sizes[query.lang] ** -0.5 for query in labelled.batch], dtype=np.float32)
        labelled.weights *= shares / shares.mean()
        return labelled
