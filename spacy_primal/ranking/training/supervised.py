"""The supervised training tasks: ranking for four members of the hybrid, `has_primal`, and derivations."""

from collections.abc import Callable, Iterator
from dataclasses import replace

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn

from spacy_primal.ranking.layers.neural import NeuralScorer
from spacy_primal.ranking.model import Model
from spacy_primal.ranking.protocol import Batch
from spacy_primal.ranking.training.data import TrainingData
from spacy_primal.ranking.training.examples import LabelledBatch
from spacy_primal.ranking.training.loop import Schedule, Task
from spacy_primal.ranking.training.losses import ranking_loss, ranking_metrics

_EPOCHS = 6
_LARGEST_BATCH, _SMALLEST_BATCH, _LEAST_STEPS = 64, 8, 25


def feature_network_schedule(epochs: int | None, *, fine_tuning: bool = False) -> Schedule:
    """The schedule of the networks that read `Features`. `fine_tuning` lowers the learning rate, for few labels."""
    return Schedule(
        epochs=epochs or _EPOCHS, learning_rate=7e-4 if fine_tuning else 2e-3, anneal=True, weight_decay=0.05
    )


def tasks(model: Model, data: TrainingData, epochs: int | None, *, warm: bool) -> Iterator[Task]:
    """The tasks that the data has labels for. Derivations come last, since they use the trained Relation model."""
    for name in ("pattern", "relation"):
        yield replace(_paper_task(name, model, data), pretrained=warm)
    for name, schedule in (
        ("n-grams", Schedule(epochs=epochs or _EPOCHS, learning_rate=0.1, anneal=True, epsilon=1e-3)),
        ("profile", feature_network_schedule(epochs, fine_tuning=warm and data.has_few_held_out)),
    ):
        task = ranking_task(name, model.members[name], schedule, data)
        yield replace(task, pretrained=warm, keep_last=data.has_few_held_out)
    for make in (presence_task, _derivation_task):
        if (optional := make(model, feature_network_schedule(epochs), data)) is not None:
            yield replace(optional, pretrained=True)


def _task(
    name: str,
    network: nn.Module,
    schedule: Schedule,
    data: TrainingData,
    selected: NDArray[np.bool_],
    loss: Callable[[LabelledBatch], Tensor],
    held_out: LabelledBatch,
    batch_size: int | None = None,
) -> Task:
    """A task that lowers a loss on the selected training examples, and keeps the epoch with the least held-out loss."""
    examples, numbers = data.examples, data.training(selected)
    size = batch_size or int(np.clip(len(numbers) // _LEAST_STEPS, _SMALLEST_BATCH, _LARGEST_BATCH))

    @torch.inference_mode()
    def quality() -> float:
        return -loss(held_out).item()

    return Task(
        name=name,
        network=network,
        schedule=schedule,
        batches=lambda random: examples.shuffled_batches(numbers, size, random),
        loss=lambda batch: loss(examples.load(batch)),
        quality=quality,
        measure="log-likelihood",
    )


def ranking_task(
    name: str, scorer: NeuralScorer, schedule: Schedule, data: TrainingData, batch_size: int | None = None
) -> Task:
    """The task of training a scorer to rank the gold sense first."""

    def loss(labelled: LabelledBatch) -> Tensor:
        return ranking_loss(scorer(labelled.batch), labelled)

    return _task(name, scorer, schedule, data, data.examples.has_gold, loss, data.validation, batch_size)


def _paper_task(name: str, model: Model, data: TrainingData) -> Task:
    """Pattern or Relation, on the preset's schedule. As in the paper, the most accurate epoch is kept."""
    scorer, preset, held_out = model.members[name], model.preset, data.validation
    schedule = Schedule(epochs=preset.epochs, learning_rate=preset.learning_rate)

    def p_at_1() -> float:
        return ranking_metrics(scorer.score(Batch(held_out.batch)), held_out).p_at_1  # a new batch has no stale scores

    return replace(ranking_task(name, scorer, schedule, data, preset.batch_size), quality=p_at_1, measure="P@1")


def presence_task(model: Model, schedule: Schedule, data: TrainingData) -> Task | None:
    """The task of training `has_primal`, or None unless there are entries both with and without a primal meaning."""
    examples = data.examples
    if not data.teaches_presence:
        return None

    def loss(labelled: LabelledBatch) -> Tensor:
        truth = model.presence.tensor(np.array([example.has_primal for example in labelled.examples], dtype=np.float32))
        return nn.functional.binary_cross_entropy_with_logits(model.presence(labelled.batch), truth)

    judged = examples.has_no_primal | examples.has_primal
    return _task("has-primal", model.presence, schedule, data, judged, loss, data.held_out(judged))


def _derivation_task(model: Model, schedule: Schedule, data: TrainingData) -> Task | None:
    """The task of choosing each sense's parent given the gold root, or None unless entries have derivations."""
    selected = data.examples.has_derivations & data.examples.has_primal
    if not data.has_both_splits(selected):
        return None

    def loss(labelled: LabelledBatch) -> Tensor:
        batch, root = labelled.batch, labelled.gold.astype(np.float64)
        candidates, edges = model.derivation(batch, model.relation, batch.order(root), root)
        pairs = [
            np.add(e.derivations, start)
            for start, e in zip(batch.offsets, labelled.examples, strict=False)
            if e.derivations
        ]
        parents, children = np.concatenate(pairs).T
        rows, slots = np.nonzero((candidates[children] == parents[:, None]) & (parents != children)[:, None])
        chosen = edges.log_softmax(1)[model.derivation.tensor(children[rows]), model.derivation.tensor(slots)]
        likelihood: Tensor = chosen.sum() / max(len(rows), 1)
        return -likelihood

    return _task("derivation", model.derivation, schedule, data, selected, loss, data.held_out(selected))
