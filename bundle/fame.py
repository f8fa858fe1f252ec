"""Trains the member `fame` on how often pages and senses are referred to, and fits its part in the priors."""

from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np
import torch
from scipy.optimize import minimize_scalar
from torch import Tensor

from bundle import made_examples, pages
from bundle.made_examples import Counted
from bundle.shortening import short_label
from spacy_primal import Entry, Ranker, Sense
from spacy_primal._compute.arrays import FloatArray, IntArray
from spacy_primal.ranking.blinding import BlindedEntries
from spacy_primal.ranking.model import Model
from spacy_primal.ranking.protocol import Batch, Query
from spacy_primal.ranking.training.data import HELD_OUT_SHARE
from spacy_primal.ranking.training.examples import split_hash
from spacy_primal.ranking.training.loop import Schedule, Task, Trainer

_BATCH = 256
_MOST_HELD_OUT = 4000


def _references(data: Path) -> Iterator[tuple[Query, int]]:
    """Single descriptions, each with its number of references. Every other page also comes with its short label."""
    chinese = [page for page in pages.chinese_pages(data) if not page.qualifier]
    # Nearly all the Chinese pages are on minor subjects, so only a quarter of those are taken.
    chinese = [page for number, page in enumerate(chinese) if page.references > 1 or number % 4 == 0]
    for number, page in enumerate([*pages.english_pages(data), *chinese]):
        yield Query(page.name, (page.lead,), page.lang), page.references
        if number % 2 and (label := short_label(page.lead, page.lang)):
            yield Query(page.name, (label,), page.lang), page.references
    for example, counts in made_examples.semcor_examples(data):
        for gloss, count in zip(example.query.descriptions, counts, strict=True):
            yield example.query._replace(descriptions=(gloss,)), count


def fit_fame(model: Model, data: Path, trainer: Trainer) -> None:
    """Train the model's `fame` by least squares on the logs of the numbers of references."""
    queries, counts = zip(*_references(data), strict=True)
    targets = torch.tensor(counts).log1p()
    is_held_out = np.array([split_hash(query.expression) < HELD_OUT_SHARE for query in queries])
    training = np.flatnonzero(~is_held_out)
    held_out = trainer.random("fame").permutation(np.flatnonzero(is_held_out))[:_MOST_HELD_OUT]

    def loss(numbers: IntArray) -> Tensor:
        return torch.nn.functional.mse_loss(model.fame(Batch(queries[n] for n in numbers)), targets[numbers])

    trainer.fit(
        Task(
            name="fame",
            network=model.fame,
            schedule=Schedule(epochs=4, learning_rate=3e-3, anneal=True, weight_decay=0.05),
            batches=lambda random: np.array_split(random.permutation(training), len(training) // _BATCH),
            loss=loss,
            quality=torch.inference_mode()(lambda: -loss(held_out).item()),
            measure="negated squared error",
        )
    )


def counted_entries(counted: Sequence[Counted]) -> BlindedEntries:
    """The held-out examples as entries whose senses have their counts."""
    entries = []
    for (expression, descriptions, lang), counts in ((example.query, counts) for example, counts in counted):
        senses = (Sense(id=text, description=text, count=n) for text, n in zip(descriptions, counts, strict=True))
        if split_hash(expression) < HELD_OUT_SHARE:
            entries.append(Entry(expression=expression, senses=tuple(senses), lang=lang))
    return BlindedEntries(entries)


def cross_entropies(model: Model, entries: BlindedEntries) -> FloatArray:
    """For each entry, the mean of minus the log of the prior that its counted mentions get. Priors see no count."""
    counts = ({sense.id: sense.count or 0 for sense in entry.senses} for entry in entries.entries)
    return np.array(
        [
            np.average([-np.log(s.prior) for s in ranked.senses], weights=[own[s.id] for s in ranked.senses])
            for ranked, own in zip(Ranker(model).rank_blinded(entries), counts, strict=True)
        ]
    )


def fit_fame_in_priors(model: Model, data: Path) -> None:
    """Set the factor of `fame` in the priors to what best predicts the held-out links and SemCor's mentions."""
    sets = [counted_entries(make(data)) for make in (made_examples.link_examples, made_examples.semcor_examples)]

    def loss(factor: float) -> float:
        model.calibration.fame_in_priors = factor
        return sum(cross_entropies(model, entries).mean() for entries in sets)

    model.calibration.fame_in_priors = float(minimize_scalar(loss, bounds=(0, 2), options={"xatol": 0.01}).x)
