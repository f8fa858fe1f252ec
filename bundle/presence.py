"""Trains the bundled model's `has_primal`, on other examples than the scorers get."""

from collections.abc import Iterator
from pathlib import Path
from random import Random

from msgspec.structs import replace

from bundle.augmentation import recombined, unpunctuated, without_primal
from bundle.data import permitted_examples
from bundle.mixture import kinds, labelled
from bundle.shortening import shortened
from spacy_primal.ranking.model import Model
from spacy_primal.ranking.model_folder import round_as_saved
from spacy_primal.ranking.training.calibration import calibrate_presence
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
    by_kind = kinds(data)
    # In these two sets, an entry has no label because no article stands at its bare title.
    wiki = [replace(e, has_primal=e.has_label) for name in ("en-wiki", "ko-wiki") for e in by_kind[name]]
    yield from (*wiki, *shortened(wiki[::3]))

    sample = [e for e in by_kind["sample"] for _ in range(1 if e.has_primal else _COPIES_OF_NULLS)]
    sample += without_primal(by_kind["sample"], 4)
    yield from (*sample, *unpunctuated(example for example in sample if example.query.lang == "zh"))
    yield from (*by_kind["zh sense labels"], *without_primal(by_kind["zh sense labels"], 4), *by_kind["zh glosses"])
    yield from by_kind["de-wiki, translated"][1::2]

    # A well-known sense stays primal among any number of namesakes, though in the wiki sets many senses mean none.
    for kind, step in (("en links", 1), ("en titles", 6), ("zh titles", 6), ("de-wiki, translated", 2)):
        crowded = list(recombined(labelled(by_kind[kind]), Random(0)))[::step]
        both = [*crowded, *without_primal(crowded[::2], 4)]
        yield from (*both, *shortened(example for example in both[::2] if example.query.lang != "de"))

    # An assumption, and false of homonyms. Without it, a dictionary's like senses would look like namesakes.
    nouns = [example for example in permitted_examples(data, "en-chainnet") if example.query.expression.islower()]
    yield from (replace(noun, has_primal=True) for noun in nouns[::_ONE_NOUN_IN])


def fit_presence(model: Model, data: Path, trainer: Trainer) -> None:
    """Train the model's `has_primal` network, and fit its weight beside the scorers."""
    examples = TrainingData(presence_examples(data), None)
    task = presence_task(model, feature_network_schedule(None), examples)
    assert task is not None
    trainer.fit(task)
    round_as_saved(model)
    calibrate_presence(model, examples)
