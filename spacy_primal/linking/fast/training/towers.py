"""The two networks in torch. `fast.descriptions` and `fast.surroundings` compute the same in numpy."""

from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn.functional import embedding, embedding_bag, normalize, pad, relu, softplus

from spacy_primal.linking.fast.shapes import DESCRIPTION_WORDS, FIT, LEAST_DISTANCE, NEIGHBOURS, ROLE, TOPIC
from spacy_primal.linking.fast.spelling import Case

FILTERS = 64
HIDDEN = 192


class WordTable(NamedTuple):
    """The distinct words of a batch. Word 0 is the edge."""

    topics: Tensor
    """(words, TOPIC)"""
    roles: Tensor
    """(words, ROLE)"""


def pooled(table: WordTable, words: Tensor, weights: Tensor) -> Tensor:
    """The weighted sum of each row's topics, at a length below 1, so that a few light words say little."""
    sums = embedding_bag(words, table.topics, per_sample_weights=weights.float(), mode="sum")
    return sums * (sums.square().sum(dim=1, keepdim=True) + 1).rsqrt()


class DescriptionTower(nn.Module):
    """A convolution over a description's words finds those that name its kind, and those that give its topic."""

    def __init__(self) -> None:
        super().__init__()
        self.filters = nn.Linear(3 * ROLE, FILTERS, bias=False)
        self.positions = nn.Parameter(torch.zeros(DESCRIPTION_WORDS, FILTERS))
        self.gates = nn.Linear(FILTERS, 2)
        self.hidden = nn.Linear(2 * TOPIC + FILTERS, HIDDEN)
        self.fit = nn.Linear(HIDDEN, FIT)
        self.topic = nn.Linear(HIDDEN, TOPIC)
        self.traits = nn.Linear(HIDDEN, 2)

    def forward(self, table: WordTable, words: Tensor) -> tuple[Tensor, ...]:
        """The fields of `fast.descriptions.Described`, from words of the shape (senses, length)."""
        triples = embedding(pad(words, (1, 1)), table.roles).bfloat16()
        triples = torch.cat([triples[:, :-2], triples[:, 1:-1], triples[:, 2:]], dim=2)
        features = relu(self.filters(triples) + self.positions[: words.shape[1]].bfloat16())
        kind_gates, topic_gates = (self.gates(features).float().sigmoid() * (words > 0)[:, :, None]).unbind(2)
        kind, topic = pooled(table, words, kind_gates), pooled(table, words, topic_gates)
        shares = kind_gates / (kind_gates.sum(dim=1, keepdim=True) + 1e-6)
        wording = (shares[:, :, None].bfloat16() * features).sum(dim=1)
        hidden = relu(self.hidden(torch.cat([kind, topic, wording], dim=1)))
        topics, fits = normalize(self.topic(hidden) + topic), normalize(self.fit(hidden) + kind[:, :FIT])
        return topics, fits, *self.traits(hidden).float().unbind(1)


class ContextTower(nn.Module):
    """Reads a mention's neighbours in their order, and the words near it by a distance that is learned."""

    def __init__(self) -> None:
        super().__init__()
        self.distance = nn.Linear(ROLE, 1)
        nn.init.constant_(self.distance.bias, -2.5)
        self.neighbours = nn.Linear(2 * NEIGHBOURS * ROLE, HIDDEN, bias=False)
        self.near = nn.Linear(TOPIC, HIDDEN, bias=False)
        self.cases = nn.Parameter(torch.zeros(len(Case), HIDDEN))
        self.fit = nn.Linear(HIDDEN, FIT)

    def near_topic(self, table: WordTable, window: Tensor, is_read: Tensor) -> Tensor:
        """(mentions, TOPIC), from words of the shape (mentions, 2, length), nearest first."""
        distances = softplus((table.roles * self.distance.weight).sum(dim=1) + self.distance.bias) + LEAST_DISTANCE
        distances = distances.index_select(0, window.flatten()).view(window.shape)
        weights = (distances - distances.cumsum(dim=2)).exp() * is_read
        return pooled(table, window.flatten(1), weights.flatten(1))

    def forward(self, table: WordTable, window: Tensor, near: Tensor, case: Tensor) -> Tensor:
        """(mentions, FIT): the kind of thing that each place calls for."""
        neighbours = embedding(window[:, :, :NEIGHBOURS], table.roles).flatten(1)
        fit: Tensor = self.fit(relu(self.neighbours(neighbours) + self.near(near) + self.cases[case]))
        return fit


class Towers(nn.Module):
    """All that is trained, but for the words' own vectors."""

    def __init__(self) -> None:
        super().__init__()
        self.description = DescriptionTower()
        self.context = ContextTower()
        self.words = nn.Sequential(nn.Linear(TOPIC, HIDDEN), nn.ReLU(), nn.Linear(HIDDEN, TOPIC + ROLE))
        """What a word's piece embeddings add to its vectors. Through it, all words and languages learn from a few."""
        for parameter in self.words[2].parameters():
            nn.init.zeros_(parameter)
        self.capital = nn.Parameter(torch.zeros(ROLE))
        """What a capital letter adds to a word's role."""
        self.log_scales = nn.Parameter(torch.tensor([4.0, 4.0, 4.0]).log())
        """Of the scores for fit, near topic and wide topic."""
        self.offsets = nn.Parameter(torch.zeros(2))
        """Of the scores for fit and for topic."""
