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

from benchmarks.linking_sets import CACHE, DEV_SETS, NO_LINK_SETS, LinkingSet, kb_folder, linking_set
from benchmarks.measure import print_table
from bundle.linking_episodes import GLOSSARY, episodes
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

BETWEEN_EPISODES = (
    "bias",
    "short_list",
    "lost_capital",
    "listed_senses",
    "listed_names",
    "has_primal",
    "has_bare_title",
)
"""These say how complete a KB is, which differs more between episodes than within one."""

FITTED_ON_DEV = (
    *("sentence", "shared_words", "usage", "in_title", "guessed_prior"),
    *("bias", "has_primal", "only_names", "rarity", *FIELD_SIGNALS),
)
FITTED_FOR_ENCODER = (*EncoderSignals._fields, "sentence", "topic", "typical", "bias")
"""The encoder's signals overlap with these others."""

IMPORTANCE = dict.fromkeys((*DEV_SETS, "en-diseases"), 1.0) | dict.fromkeys(NO_LINK_SETS, 2.0)
IMPORTANCE |= {"zh-words": 0.25, "zh-namesakes": 0.25}
"""What each dev set counts for. Few of them have mentions that deserve no link, though most real text does.

Two draw their mentions evenly from the senses, which would reward a linker that ignores its priors.
"""
EPISODE_IMPORTANCE = 0.5


def _read(data: LinkingSet) -> tuple[list[Passage], list[int]]:
    """The passages with the marked mentions that the KB has an entry for, and the answer for each of those."""
    linker, passages, answers = Linker(data.kb, context="prior"), [], []
    for document in data.documents:
        passage, mentions = read_passage(linker, document)
        spans = zip(mentions, document.spans or (), strict=True)
        gold = {mention: span.id for mention, span in spans if mention is not None and not mention.near}
        passage.mentions = list(gold)
        passages.append(passage)
        for mention, id_ in gold.items():
            ids = [sense.id for sense in mention.candidates.entry.senses]
            answers.append(ids.index(id_) if id_ in ids else NO_LINK)
    return passages, answers


def measured(data: LinkingSet, importance: float) -> LabelledSignals:
    """The signals of `fast` on a set's labelled mentions."""
    model, (passages, answers) = FastContext(data.kb, defaultdict(float)), _read(data)
    return LabelledSignals.of([each for passage in passages for each in model.signals(passage)], answers, importance)


def measured_episode(episode: LinkingSet) -> LabelledSignals:
    """The same for an episode. That of a glossary stands for many short lists, each made for the texts at hand."""
    data = measured(episode, EPISODE_IMPORTANCE)
    return replace(data, link=data.link | {"short_list": data.link["bias"]}) if GLOSSARY in episode.name else data


def with_encoder(data: LinkingSet, signals: LabelledSignals, teacher: Teacher) -> LabelledSignals:
    """The same, with the encoder's signals. They are slow to compute, so they are kept, and by id: ranks may change."""
    path, passages = CACHE / f"{data.name}.encoder.json", _read(data)[0]
    keys = [
        f"{number} {mention.start} {mention.end} {sense.id}"
        for number, passage in enumerate(passages)
        for mention in passage.mentions
        for sense in mention.candidates.entry.senses
    ]
    kept = msgspec.json.decode(path.read_bytes()) if path.exists() else {}
    if not kept.keys() >= set(keys):
        computed = np.concatenate(EncoderReader(teacher.encoder).signals(passages), axis=1)
        kept = dict(zip(keys, computed.T.tolist(), strict=True))
        path.write_bytes(msgspec.json.encode(kept))
    columns = np.array([kept[key] for key in keys]).T
    return replace(signals, senses=signals.senses | dict(zip(EncoderSignals._fields, columns, strict=True)))


def fitted_on_episodes(training: Sequence[LabelledSignals]) -> dict[str, float]:
    """All weights but those of a KB's field.

    The episodes differ in how many of their mentions deserve a link. Each first gets a bias of its own, so that no
    signal is rewarded for telling the episodes apart, as a dictionary's wording does. `BETWEEN_EPISODES` are then
    fitted again with one bias.
    """
    names = {*training[0].senses, *training[0].link} - {*BY_DEFINITION, *FIELD_SIGNALS}
    biases = [f"bias {number}" for number in range(len(training))]
    apart = [
        replace(data, link=data.link | {name: data.link["bias"] * (name == own) for name in biases})
        for data, own in zip(training, biases, strict=True)
    ]
    return fit_weights(training, fit_weights(apart, BY_DEFINITION, {*names, *biases}), BETWEEN_EPISODES)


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
    training = [measured_episode(episode) for episode in episodes(data, kb_folder() / "episodes")]
    start = fitted_on_episodes(training)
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
