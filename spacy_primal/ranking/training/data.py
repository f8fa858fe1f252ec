"""Which examples a run trains on, and which it holds out."""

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
    """Training and held-out examples. No expression is in both."""

    def __init__(self, training: Iterable[Example], dev: Iterable[Example] | None) -> None:
        self.examples = examples = ExampleFile(training, dev or ())
        if dev is None:
            split_hashes = np.unique(examples.split_hashes[examples.has_gold])
            if len(split_hashes) < 2:
                raise PrimalError(
                    f"Training needs at least 2 expressions with a primal sense among two or more described ones, "
                    f"and found {len(split_hashes)}.\nAdd entries; about 200 labels make a difference."
                )
            self._held = (
                examples.split_hashes
                < split_hashes[np.clip(split_hashes.searchsorted(HELD_OUT_SHARE), 1, len(split_hashes) // 2)]
            )
            self._trained = ~self._held
        else:
            self._held = examples.parts == 1
            self._trained = ~np.isin(examples.split_hashes, examples.split_hashes[self._held])
            if not (self._trained & examples.has_gold).any():
                raise PrimalError(
                    "No training entry is left besides those of `dev=`.\nGive `dev=` other entries, or none."
                )
        known = examples.has_gold & examples.known
        self.validation = self.held_out(known if (known & self._held).sum() >= _ENOUGH_LABELS else examples.has_gold)
        """The held-out examples that judge a ranking."""
        self.has_few_held_out = len(self.validation.batch) < _ENOUGH_LABELS

    def training(self, wanted: NDArray[np.bool_]) -> IntArray:
        """The numbers of the wanted training examples."""
        return np.flatnonzero(wanted & self._trained)

    def describe(self) -> str:
        """How many examples of each kind there are."""
        examples = self.examples
        with_label, weak, none = (
            len(self.training(kind))
            for kind in (examples.has_gold & examples.known, examples.has_gold & ~examples.known, examples.has_none)
        )
        return (
            f"{with_label:,} with a label, {weak:,} with only a first-listed sense, {none:,} with no primal meaning, "
            f"and {self._held.sum():,} held out"
        )

    def can_teach(self, wanted: NDArray[np.bool_]) -> bool:
        """Whether some of the wanted examples are there to train on, and some to judge the result."""
        return bool((wanted & self._trained).any() and (wanted & self._held).any())

    def held_out(self, wanted: NDArray[np.bool_]) -> LabelledBatch:
        """The wanted held-out examples, weighted so that a large language does not drown out a small one."""
        numbers = np.flatnonzero(wanted & self._held)
        labelled = self.examples.load(
            numbers[np.argsort(self.examples.split_hashes[numbers], kind="stable")[:_MOST_HELD_OUT]]
        )
        sizes = Counter(query.lang for query in labelled.batch)
        shares = np.array([sizes[query.lang] ** -0.5 for query in labelled.batch], dtype=np.float32)
        labelled.weights *= shares / shares.mean()
        return labelled
