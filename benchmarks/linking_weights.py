"""Fit the weights that all linking sets share, and measure accuracy by cross-validation over documents.

`--encoder` fits those of `sentence-transformers` instead of those of `fast`.
"""

from typing import NamedTuple

import numpy as np
import torch
import typer

from benchmarks.linking_sets import DEV_SETS, linking_set
from benchmarks.measure import print_table, share
from kb_builder.linking.documents import read_passage
from spacy_primal.linking.encoder import EncoderContext, EncoderWeights
from spacy_primal.linking.fast.model import FastContext, Weights
from spacy_primal.linking.linker import MISSING_SENSE, Linker
from spacy_primal.linking.mentions.candidates import TRUST

FOLDS = 5

ABSENT = -1e4


class Measured(NamedTuple):
    """A set's mentions, padded to (mentions, senses)."""

    signals: torch.Tensor
    """The last is the log of a prior that the model guessed, whose weight is `TRUST["model"]`."""
    fixed: torch.Tensor
    """The evidence that has no fitted weight."""
    log_priors: torch.Tensor
    """Where they are not guessed; else those of an even spread."""
    gold: torch.Tensor
    fold: torch.Tensor

    def part(self, chosen: torch.Tensor) -> "Measured":
        return Measured(*(tensor[chosen] for tensor in self))

    @property
    def sizes(self) -> torch.Tensor:
        return (self.log_priors > ABSENT).sum(dim=1)


def measure(name: str, encoder: bool) -> Measured:
    """Each signal alone. The evidence is linear in the weights, so a model with one weight of 1 gives it."""
    _, kb, documents = linking_set(name)
    linker = Linker(kb, context="prior")
    passages = [read_passage(linker, document)[0] for document in documents]
    entries = [mention.candidates for passage in passages for mention in passage.mentions]
    spans = [(span.id, number) for number, document in enumerate(documents) for span in document.spans or ()]
    count = len(Weights._fields)
    fixed = FastContext(Weights(*[0] * count)).evidence(passages)
    columns = [FastContext(Weights(*row)).evidence(passages) - fixed for row in np.eye(count).tolist()]
    if encoder:
        columns += list(EncoderContext().signals(passages).T)
    sizes = np.array([len(candidates.stakes) for candidates in entries])
    even, stakes = -np.log(sizes).repeat(sizes), np.log(np.concatenate([c.stakes for c in entries]))
    guessed = np.repeat([candidates.footing == "model" for candidates in entries], sizes)
    columns.append(guessed * (stakes - even) / TRUST["model"])

    def padded(flat: np.ndarray, fill: float = 0) -> torch.Tensor:
        table = np.full((len(sizes), sizes.max(), *flat.shape[1:]), fill, np.float32)
        table[np.arange(sizes.max()) < sizes[:, None]] = flat
        return torch.from_numpy(table)

    return Measured(
        padded(np.column_stack(columns)),
        padded(fixed),
        padded(np.where(guessed, even, stakes), ABSENT),
        torch.tensor([[s.id for s in c.entry.senses].index(id_) for c, (id_, _) in zip(entries, spans, strict=True)]),
        torch.tensor([number % FOLDS for _, number in spans]),
    )


def loss(data: Measured, weights: torch.Tensor) -> torch.Tensor:
    """The log loss of the gold sense, and of no link once that sense is removed, as often as the linker expects."""
    logits = data.signals @ weights + data.fixed + data.log_priors
    odds = MISSING_SENSE / data.sizes
    present = torch.logaddexp(logits.logsumexp(1), odds.log()) - logits.gather(1, data.gold[:, None])[:, 0]
    removed = ABSENT * torch.nn.functional.one_hot(data.gold, logits.shape[1])
    others = (logits + removed).logsumexp(1) - (data.log_priors + removed).logsumexp(1)
    odds = MISSING_SENSE / (data.sizes - 1).clamp(min=1)
    return (present + (data.sizes > 1) * odds * torch.nn.functional.softplus(others - odds.log())).mean()


def fit(sets: list[Measured]) -> torch.Tensor:
    """The weights with the least mean loss over the sets."""
    weights = torch.zeros(sets[0].signals.shape[2], requires_grad=True)
    optimizer = torch.optim.LBFGS([weights], max_iter=60, line_search_fn="strong_wolfe")

    def objective() -> torch.Tensor:
        optimizer.zero_grad()
        total = torch.stack([loss(data, weights) for data in sets]).mean()
        torch.autograd.backward(total)
        return total

    optimizer.step(objective)
    return weights.detach()


def hits(data: Measured, weights: torch.Tensor, uniform: bool) -> torch.Tensor:
    """Whether each mention is linked to its gold sense; a share of that where several senses tie."""
    logits = data.signals @ weights + data.fixed + data.log_priors
    if uniform:
        even = torch.where(data.log_priors > ABSENT, -data.sizes.log()[:, None], ABSENT)
        logits = data.signals[..., :-1] @ weights[:-1] + data.fixed + even
    best = logits == logits.max(dim=1, keepdim=True).values
    linked = logits.logsumexp(1) > (MISSING_SENSE / data.sizes).log()
    return linked * best.gather(1, data.gold[:, None])[:, 0] / best.sum(dim=1)


def main(encoder: bool = False) -> None:
    """Print the accuracy on held-out documents, and the weights that all documents give."""
    sets = [measure(name, encoder) for name in DEV_SETS]
    by_fold = [fit([data.part(data.fold != fold) for data in sets]) for fold in range(FOLDS)]
    rows = [["Accuracy", *DEV_SETS]]
    for label, uniform in (("Our priors", False), ("Uniform priors", True)):
        right = [torch.cat([hits(d.part(d.fold == k), w, uniform) for k, w in enumerate(by_fold)]) for d in sets]
        rows.append([label, *(share(own.numpy()) for own in right)])
    print_table(rows)
    names = [*Weights._fields, *(EncoderWeights._fields if encoder else ()), "trust in the model"]
    print_table([names, [f"{weight:.2f}" for weight in fit(sets)]])


if __name__ == "__main__":
    typer.run(main)
