"""The description network, which turns a sense's words into vectors."""

from typing import NamedTuple

import numpy as np

from spacy_primal._compute.arrays import FloatArray, unit
from spacy_primal.linking.fast.networks import DescriptionWeights
from spacy_primal.linking.fast.shapes import FIT, TOPIC


class Described(NamedTuple):
    """What the network makes of some descriptions."""

    topics: FloatArray
    """(senses, TOPIC), of length 1: what the texts that mention each are about."""
    fits: FloatArray
    """(senses, FIT), of length 1: what kind of thing each is."""
    usage: FloatArray
    """The log of how often each is meant, beside the other senses of its expression."""
    is_name: FloatArray
    """The probability that each is a proper name, which English writes with a capital."""


def sigmoid(logits: FloatArray) -> FloatArray:
    """From log-odds to probabilities, with no overflow."""
    result: FloatArray = 0.5 + 0.5 * np.tanh(logits / 2)
    return result


def shortened(sums: FloatArray) -> FloatArray:
    """Sums of words' topics at a length below 1, so that a few light words say little."""
    result: FloatArray = sums / np.sqrt(np.vecdot(sums, sums) + 1)[..., None]
    return result


def describe(weights: DescriptionWeights, words: np.ndarray) -> Described:
    """Read descriptions of one length.

    Every product is taken description by description, so none is rounded differently in other company.

    Args:
        weights: The network.
        words: `WORD` records of the shape (senses, length + 2). Each row has an edge at its start, and is filled up
            with edges.
    """
    # A convolution over three words at a time opens two gates on each word: for the kind of thing, and for its topic.
    roles, inner = words["role"], words[:, 1:-1]
    triples = np.concatenate([roles[:, :-2], roles[:, 1:-1], roles[:, 2:]], axis=2)
    features = np.maximum(triples @ weights.filters + weights.positions[: inner.shape[1]], 0)
    gates = (inner["term"] > 0)[:, :, None] * sigmoid(features @ weights.gates + weights.gates_bias)
    gates = gates.transpose(0, 2, 1)
    pooled, kind_gates = shortened(gates @ inner["topic"]), gates[:, :1]
    kind, topic = pooled[:, :1], pooled[:, 1:]
    wording = kind_gates @ features / (kind_gates.sum(axis=2, keepdims=True) + 1e-6)
    hidden = np.maximum(np.concatenate([kind, topic, wording], axis=2) @ weights.hidden + weights.hidden_bias, 0)
    outputs = (hidden @ weights.outputs + weights.outputs_bias)[:, 0]
    topics, fits, (usage, name_logits) = outputs[:, :TOPIC], outputs[:, TOPIC:-2], outputs[:, -2:].T
    return Described(unit(topics + topic[:, 0]), unit(fits + kind[:, 0, :FIT]), usage, sigmoid(name_logits))
