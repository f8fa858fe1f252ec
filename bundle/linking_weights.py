"""Fit what the signals of `fast` and `sentence-transformers` count for, and print the accuracy that they give.

All weights are first fitted on training texts that the networks did not see. A dozen are then fitted again with the
dev sets beside those texts. To show what that is worth on a new set, each dev set is also left out in turn.
"""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import msgspec
import numpy as np
import typer

from benchmarks.linking_sets import DEV_SETS, KBS, NO_LINK_SETS, LinkingSet, linking_set
from benchmarks.measure import print_table
from bundle.linking_episodes import episodes
from bundle.teacher import DEFAULT_CACHE, Teacher
from kb_builder.linking.documents import read_passage
from spacy_primal.linking.encoder import EncoderReader, EncoderSignals
from spacy_primal.linking.fast.field import FieldSignals
from spacy_primal.linking.fast.model import FastContext
from spacy_primal.linking.fast.training.weighing import NO_LINK, LabelledSignals, fit_weights
from spacy_primal.linking.fast.weights import BUNDLED_WEIGHTS, Weights
from spacy_primal.linking.linker import Linker
from spacy_primal.linking.mentions.passage import Passage

BY_DEFINITION = {"known_prior": 1.0}
"""A prior from counted mentions is a probability already."""

FIELD_SIGNALS = FieldSignals._fields
"""No training text has a KB of one field, so only the dev sets can weigh these."""

FITTED_ON_DEV = (
    *("sentence", "shared_words", "usage", "in_title", "guessed_prior"),
    *("bias", "has_primal", "only_names", "rarity", *FIELD_SIGNALS),
)
FITTED_FOR_ENCODER = (*EncoderSignals._fields, "sentence", "topic", "typical", "bias")
"""The encoder's signals overlap with these others."""

IMPORTANCE = dict.fromkeys((*DEV_SETS, "en-diseases"), 1.0) | dict.fromkeys(NO_LINK_SETS, 2.0)
"""What each dev set counts for. Few of them have mentions that deserve no link, though most real text does."""
EPISODE_IMPORTANCE = 0.5


def _read(data: LinkingSet) -> tuple[list[Passage], list[int]]:
    """The passages, and the answer for each of their mentions."""
    linker, passages, answers = Linker(data.kb, context="prior"), [], []
    for document in data.documents:
        passage, mentions = read_passage(linker, document)
        passages.append(passage)
        for mention, span in zip(mentions, document.spans or (), strict=True):
            if mention is not None:
                ids = [sense.id for sense in mention.candidates.entry.senses]
                answers.append(ids.index(span.id) if span.id in ids else NO_LINK)
    return passages, answers


def measured(data: LinkingSet, importance: float) -> LabelledSignals:
    """The signals of `fast` on a set's labelled mentions."""
    model, (passages, answers) = FastContext(data.kb, defaultdict(float)), _read(data)
    return LabelledSignals.of([each for passage in passages for each in model.signals(passage)], answers, importance)


def with_encoder(data: LinkingSet, signals: LabelledSignals, teacher: Teacher) -> LabelledSignals:
    """The same, with the encoder's signals. They are slow to compute, so they are kept beside the set's KB."""
    path = KBS / f"{data.name}.encoder.npy"
    if not path.exists():
        np.save(path, np.concatenate(EncoderReader(teacher.encoder).signals(_read(data)[0]), axis=1))
    return replace(signals, senses=signals.senses | dict(zip(EncoderSignals._fields, np.load(path), strict=True)))


def fitted(
    training: Sequence[LabelledSignals], start: Weights, dev: Sequence[LabelledSignals]
) -> dict[str, dict[str, float]]:
    """The weights of both context models."""
    fast = fit_weights([*training, *dev], start, FITTED_ON_DEV)
    encoder = fit_weights(dev, fast, FITTED_FOR_ENCODER)
    return {"fast": fast, "sentence-transformers": encoder}


def _accuracy(data: LabelledSignals, weights: Weights) -> str:
    return f"{100 * np.mean(data.decisions(weights)[0] == data.answers):.1f}"


def main(data: Path, cache: Path = DEFAULT_CACHE, output: Path = BUNDLED_WEIGHTS) -> None:
    """Write the weights. `data` is the folder of public sets."""
    training = [measured(episode, EPISODE_IMPORTANCE) for episode in episodes(data, KBS / "episodes")]
    names = {*training[0].senses, *training[0].link} - {*BY_DEFINITION, *FIELD_SIGNALS}
    start = fit_weights(training, BY_DEFINITION, names)
    sets, teacher = map(linking_set, IMPORTANCE), Teacher(cache)
    dev = {each.name: with_encoder(each, measured(each, IMPORTANCE[each.name]), teacher) for each in sets}
    weights = fitted(training, start, list(dev.values()))
    rounded = {context: {name: round(value, 3) for name, value in own.items()} for context, own in weights.items()}
    output.write_bytes(msgspec.json.format(msgspec.json.encode(rounded)) + b"\n")

    left_out = {name: fitted(training, start, [dev[other] for other in dev if other != name]) for name in dev}
    rows = [["Accuracy", *dev], ["No dev set", *(_accuracy(each, start) for each in dev.values())]]
    for context, own in weights.items():
        rows.append([f"`{context}`", *(_accuracy(each, own) for each in dev.values())])
        rows.append(["With the set left out", *(_accuracy(dev[name], left_out[name][context]) for name in dev)])
    print_table(rows)


if __name__ == "__main__":
    typer.run(main)
