"""The training loop of every network. It is seeded, keeps the best epoch, and resumes from a checkpoint."""

import math
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from zlib import crc32

import numpy as np
import safetensors.torch
import torch
from torch import Tensor, nn

from spacy_primal._compute.arrays import IntArray
from spacy_primal._compute.progress import Progress
from spacy_primal._files.outputs import replacing_file

_LARGEST_GRADIENT = 5


@dataclass(frozen=True, kw_only=True)
class Schedule:
    """The number of epochs and the optimiser's settings for one network."""

    epochs: int
    learning_rate: float
    anneal: bool = False
    """Whether the learning rate decays linearly to zero."""
    weight_decay: float = 0
    epsilon: float = 1e-8
    """Adam's epsilon. A large one keeps rare features from taking steps as long as those of common ones."""


@dataclass(frozen=True, kw_only=True)
class Task:
    """One network with its data, its loss and its held-out measure."""

    name: str
    network: nn.Module
    schedule: Schedule
    batches: Callable[[np.random.Generator], Sequence[IntArray]]
    """Gives an epoch's batches, each as the indices that `loss` takes."""
    loss: Callable[[IntArray], Tensor]
    quality: Callable[[], float]
    """Measured on held-out data after each epoch; higher is better."""
    measure: str
    """What `quality` is, for the progress lines."""
    pretrained: bool = False
    """Whether the starting weights are kept if no epoch beats them."""
    keep_last: bool = False
    """Whether to keep the last epoch, for held-out data so small that the best epoch would be best by chance."""


@dataclass(frozen=True)
class Trainer:
    """Runs the tasks of one training run."""

    seed: int
    checkpoints: Path
    progress: Progress

    def random(self, purpose: str, epoch: int = 0) -> np.random.Generator:
        """Seed torch and return a numpy generator, from the run's seed, the purpose and the epoch.

        A resumed run thus draws the same numbers, with no random state in its checkpoints.
        """
        random = np.random.default_rng([self.seed, crc32(purpose.encode()), epoch])
        torch.manual_seed(int(random.integers(2**62)))
        return random

    def fit(self, task: Task) -> None:
        """Train with Adam, and leave the network at its best epoch."""
        network, schedule = task.network, task.schedule
        optimizer = torch.optim.AdamW(
            network.parameters(),
            schedule.learning_rate,
            eps=schedule.epsilon,
            weight_decay=schedule.weight_decay,
            fused=True,
        )
        checkpoint = self.checkpoints / f"{task.name}.safetensors"
        if checkpoint.exists():
            done, quality, best = _restore(checkpoint, network, optimizer)
            self.progress.note(f"{task.name}: resuming after epoch {done}")
        else:
            network.eval()
            done, quality, best = 0, task.quality() if task.pretrained else -math.inf, _weights(network)
        for epoch in range(done + 1, schedule.epochs + 1):
            step = f"{task.name}, epoch {epoch} of {schedule.epochs}"
            batches = task.batches(self.random(task.name, epoch))
            network.train()
            for taken, numbers in enumerate(self.progress.track(batches, step, len(batches))):
                if schedule.anneal:
                    left = 1 - (epoch - 1 + taken / len(batches)) / schedule.epochs
                    optimizer.param_groups[0]["lr"] = schedule.learning_rate * left
                optimizer.zero_grad()
                torch.autograd.backward(task.loss(numbers))
                nn.utils.clip_grad_norm_(network.parameters(), _LARGEST_GRADIENT)
                optimizer.step()
            network.eval()
            reached = task.quality()
            if improved := task.keep_last or reached > quality:
                quality, best = reached, _weights(network)
            _save(checkpoint, network, optimizer, epoch, quality, best)
            remark = "" if task.keep_last else " (the best yet)" if improved else f" (the best is {quality:.3f})"
            self.progress.note(f"{step}: held-out {task.measure} {reached:.3f}{remark}")
        network.load_state_dict(best)
        network.eval()


@contextmanager
def repeatable() -> Iterator[None]:
    """Use torch's deterministic kernels, and leave the caller's settings and random numbers as they were."""
    before = torch.get_deterministic_debug_mode()
    torch.set_deterministic_debug_mode("warn")
    try:
        with torch.random.fork_rng():
            yield
    finally:
        torch.set_deterministic_debug_mode(before)


def _weights(network: nn.Module) -> dict[str, Tensor]:
    return {name: tensor.to("cpu", copy=True) for name, tensor in network.state_dict().items()}


def _save(
    path: Path,
    network: nn.Module,
    optimizer: torch.optim.Optimizer,
    epoch: int,
    quality: float,
    best: dict[str, Tensor],
) -> None:
    parts = {"last": _weights(network), "best": best} | optimizer.state_dict()["state"]
    tensors = {f"{part}/{name}": t.cpu() for part, named in parts.items() for name, t in named.items()}
    tensors["run/state"] = torch.tensor([epoch, quality], dtype=torch.float64)
    with replacing_file(path) as draft:
        draft.write_bytes(safetensors.torch.save(tensors))


def _restore(path: Path, network: nn.Module, optimizer: torch.optim.Optimizer) -> tuple[int, float, dict[str, Tensor]]:
    parts: dict[str, dict[str, Tensor]] = {}
    for key, tensor in safetensors.torch.load(path.read_bytes()).items():
        part, name = key.split("/")
        parts.setdefault(part, {})[name] = tensor
    network.load_state_dict(parts["last"])
    moments = {int(part): named for part, named in parts.items() if part.isdigit()}
    optimizer.load_state_dict(optimizer.state_dict() | {"state": moments})
    epoch, quality = parts["run"]["state"].tolist()
    return int(epoch), quality, parts["best"]
