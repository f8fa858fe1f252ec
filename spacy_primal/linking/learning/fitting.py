"""Fitting how far each signal is to be trusted in the labels' domain."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace
from itertools import compress

import numpy as np

from spacy_primal.kb.labels import NewName, StoredLabel
from spacy_primal.linking.fast.label_signals import FIRST_WEIGHTS, LabelIndex
from spacy_primal.linking.fast.training.weighing import NO_LINK, LabelledSignals, fit_weights
from spacy_primal.linking.fast.weights import Weights
from spacy_primal.linking.learning.examples import Example
from spacy_primal.text import expression_key

_FEWEST_EXAMPLES = 20
"""Fewer than these leave the weights as they are. A name's repeats in one text count once."""

_FOLDS = 10
_CHARACTERS_IN_A_FOLD = 3000
"""A long text is spread over the folds in parts of this length."""

_SPREAD = 0.4
"""How far from a bundled weight the domain's is expected to lie, as a share of it."""
_ENTRIES_FOR_A_DOMAIN = 100
"""Labels of a few expressions say little of the others. With these many, a weight has half of that variance."""
_LABEL_SPREADS = {
    **dict.fromkeys(["labels", "labels_elsewhere"], 0.3),
    **dict.fromkeys(["linked_labels", "unlinked_labels"], 0.5),
    **dict.fromkeys(["label_share", "unlinked_share", "like_labels", "like_unlinked"], 4),
    "marked": 2,
}
"""The same for the labels' own signals, in their units. Those that make a correction hold are not fitted."""

_OVERCONFIDENCE = 1.5
"""How many times higher the odds of an error may be in a new domain than the linker expects."""


def weight_shifts(
    examples: Sequence[Example],
    labels: Sequence[StoredLabel],
    names: Collection[NewName],
    bundled: Weights,
    earlier: Weights,
) -> dict[str, float] | None:
    """What to add to each weight. It is None if the examples are too few, or are no fair sample.

    Args:
        examples: The mentions to fit.
        labels: All that the KB will keep, those of the examples included.
        names: The senses that only the labels have given the KB.
        bundled: The weights with which a KB starts.
        earlier: The shifts that the KB had. They stay for the signals of which the examples are no fair test.
    """
    examples = list(_cross_validated(examples, labels, names))
    if _distinct(examples) < _FEWEST_EXAMPLES:
        return None
    data, first = _together(examples), {**bundled, **FIRST_WEIGHTS}
    entries = len({example.mention.candidates.name for example in examples})
    spread = _SPREAD * (entries / (entries + _ENTRIES_FOR_A_DOMAIN)) ** 0.5
    spreads = {name: abs(weight) * spread for name, weight in bundled.items() if weight} | _LABEL_SPREADS
    free = spreads.keys() & _informative(data, bundled)
    weights = {name: weight + (0 if name in free else earlier.get(name, 0)) for name, weight in first.items()}
    weights = fit_weights(_without_surplus_errors(examples, bundled), weights, free & data.senses.keys(), spreads)
    weights = fit_weights([data], weights, free & data.link.keys() - {"marked"}, spreads)
    if marked := [example for example in examples if example.mention.is_marked]:
        weights = fit_weights([_together(marked)], weights, free & {"marked"}, spreads)
    shifts = {name: round(weight - first[name], 4) for name, weight in weights.items() if weight != first[name]}
    return shifts or None


def _informative(data: LabelledSignals, bundled: Weights) -> set[str]:
    """The names of the signals of which the labels are a fair test.

    Corrections alone show only where the signals fail, and a fit would turn them all round. They are told by the
    linker's doing worse than chance on them. And where people mark only what has a link, that says nothing of the
    matches that the linker finds itself.
    """
    is_sample = np.mean(data.decisions(bundled)[0] == data.answers) >= np.mean(1 / (data.sizes + 1))
    is_linked = data.answers != NO_LINK
    right = data.sense_probabilities(bundled)[0][(data.starts + data.answers)[is_linked]]
    names = set(data.senses) if is_sample or np.sum(right - 1 / data.sizes[is_linked]) > 0 else set()
    if is_linked.all():
        return names | {"marked"}
    return names | set(data.link) if is_sample else names


def _without_surplus_errors(examples: Sequence[Example], bundled: Weights) -> list[LabelledSignals]:
    """The examples, where those that the linker gives a wrong sense count only as much as a random sample's would.

    People label mostly what went wrong. The linker's own probabilities tell how many errors a random sample has.
    """
    data = _together(examples)
    probabilities, is_linked = data.sense_probabilities(bundled)[0], data.answers != NO_LINK
    highest = np.maximum.reduceat(probabilities, data.starts)
    is_wrong = is_linked & (probabilities[data.starts + data.answers] < highest)
    is_right = is_linked & ~is_wrong
    if not (is_wrong.any() and is_right.any()):
        return [data]
    expected_odds = np.sum(1 - highest[is_linked]) / np.sum(highest[is_linked])
    share = min(1, _OVERCONFIDENCE * expected_odds * is_right.sum() / is_wrong.sum())
    right, wrong = (_together(list(compress(examples, chosen))) for chosen in (is_right, is_wrong))
    return [right, replace(wrong, importance=share * wrong.importance)]


def _distinct(examples: Sequence[Example]) -> int:
    return len({(label.text_hash, _fold(label), label.key, label.id) for label, _, _ in examples})


def _fold(label: StoredLabel) -> int:
    return (int.from_bytes(label.text_hash) + label.start // _CHARACTERS_IN_A_FOLD) % _FOLDS


def _cross_validated(
    examples: Sequence[Example], labels: Sequence[StoredLabel], names: Collection[NewName]
) -> Iterator[Example]:
    """The examples with the signals that the labels of other texts give them, as they would to a new text."""
    new = {(expression_key(name.expression), name.language, name.id) for name in names}
    folds = list(map(_fold, labels))
    for fold in range(_FOLDS):
        index = LabelIndex([label for label, own in zip(labels, folds, strict=True) if own != fold])
        for label, mention, signals in examples:
            if _fold(label) != fold or not signals.has_context:
                continue
            candidates = mention.candidates
            needed = [sense.id for sense in candidates.entry.senses] if label.id is None else [label.id]
            if all((*candidates.name, id_) in new and not index.count(candidates, id_) for id_ in needed):
                continue  # without its own text, the KB would not have the name
            senses, link = index.signals(mention, label.context)
            yield Example(label, mention, signals._replace(senses=signals.senses | senses, link=signals.link | link))


def _together(examples: Sequence[Example]) -> LabelledSignals:
    answers = [
        NO_LINK if label.id is None else [sense.id for sense in mention.candidates.entry.senses].index(label.id)
        for label, mention, _ in examples
    ]
    return LabelledSignals.of([example.signals for example in examples], answers, importance=_distinct(examples))
