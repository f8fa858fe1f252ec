"""Trains the bundled model's `has_primal`, on other examples than the scorers get."""

from collections.abc import Iterator
from pathlib import Path

from msgspec.structs import replace

from bundle.augmentation import unpunctuated
from bundle.data import permitted_examples
from spacy_primal.ranking.model import Model
from spacy_primal.ranking.training.data import TrainingData
from spacy_primal.ranking.training.examples import Example
from spacy_primal.ranking.training.loop import Trainer
from spacy_primal.ranking.training.supervised import feature_network_schedule, presence_task

_ONE_NOUN_IN = 3
_COPIES_OF_NULLS = 2


def presence_examples(data: Path) -> Iterator[Example]:
    """Entries with and without a primal meaning. Each language has both kinds, so that the language is no cue.

    `zh-wiki` is left out for that reason: its labels can only say that an entry has a primal meaning.
    """
    # In these two sets, an entry has no label because no article stands at its bare title.
    for name in ("en-wiki", "ko-wiki"):
        yield from (replace(example, has_primal=example.has_label) for example in permitted_examples(data, name))

    sample = []
    for example in permitted_examples(data, "assets"):
        sample += [example] * (1 if example.has_primal else _COPIES_OF_NULLS)
        # Without its primal sense and every other parent, an entry has only namesakes: a negative example.
        parents = {*example.gold, *(parent for parent, _ in example.derivations)}
        rest = tuple(text for number, text in enumerate(example.query.descriptions) if number not in parents)
        if example.gold and len(rest) > 3:
            sample.append(Example(example.query._replace(descriptions=rest), (), has_label=True, has_primal=False))
    yield from sample
    yield from unpunctuated([example for example in sample if example.query.lang == "zh"])

    # An assumption, and false of homonyms. Without it, a dictionary's like senses would look like namesakes.
    nouns = [example for example in permitted_examples(data, "en-chainnet") if example.query.expression.islower()]
    yield from (replace(noun, has_primal=True) for noun in nouns[::_ONE_NOUN_IN])


def fit_presence(model: Model, data: Path, trainer: Trainer) -> None:
    """Train the model's `has_primal` network."""
    task = presence_task(model, feature_network_schedule(None), TrainingData(presence_examples(data), None))
    assert task is not None
    trainer.fit(task)
