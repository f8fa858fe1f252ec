"""The method as published and as improved: how codes become vectors, and how clusters choose a sense."""

from typing import NamedTuple

import numpy as np
from msgspec import Struct

from spacy_primal._compute.arrays import unit
from spacy_primal.linking.space.bags import Bags, Floats, Integers

_BAND = 500
_LEAST_ACTIVATED = 10


class Activation(NamedTuple):
    """What a context does to the space."""

    context: Bags
    """The context's vector."""
    threshold: float
    clusters: Integers
    """The activated clusters."""
    margins: Floats
    """How far inside the threshold each of them lies."""


class Published(Struct, frozen=True, tag="published", tag_field="name"):
    """The paper's equations, with nothing added."""

    window: int = 5
    """How many words on either side of a mention are its context."""
    decay: float = 0.0
    sharpness: float = 1000.0
    """Turns a similarity into a log-likelihood. The paper's choice is hard: the prior only breaks ties."""

    def vectors(self, bags: Bags, rarity: Floats) -> Bags:
        """A context or a definition is the set of its codes."""
        return bags.unit(np.ones_like(bags.amounts))

    def word_contexts(self, salience: Floats, usual: Floats) -> Floats:
        """A word's context vector is the salience of each code (3). At length 1, each word counts alike in a node."""
        return unit(salience)

    def word_definitions(self, bags: Bags, own: Bags, rarity: Floats) -> Floats:
        """Summed over a cluster, these count the words whose definition has each code (7, 8)."""
        return (bags.dense(len(rarity)) > 0).astype(np.float32)

    def reach(self, threshold: float, distances: Floats) -> float:
        """The distance within which a context activates clusters."""
        return threshold

    def expected(self, activation: Activation, definitions: Floats) -> Floats:
        """Each activated cluster speaks for itself, and the one nearest to a sense decides (9, 10)."""
        return definitions[activation.clusters]


class Improved(Struct, frozen=True, tag="improved", tag_field="name"):
    """Codes weighted by rarity and nearness, centred vectors, and a vote of all the activated clusters."""

    window: int = 25
    decay: float = 1.0
    """A word counts as its distance from the mention, or from the start of a definition, to the power −decay."""
    overlap: float = 1.2
    """The weight of the context's own codes, beside the clusters' 1."""
    sharpness: float = 12.0

    def vectors(self, bags: Bags, rarity: Floats) -> Bags:
        """Rare codes count most, and repetition counts little."""
        return bags.unit(np.sqrt(bags.amounts) * rarity[bags.codes])

    def word_contexts(self, salience: Floats, usual: Floats) -> Floats:
        """What sets a word's contexts apart. Raw salience is ruled by the codes of function words.

        The words come by frequency, and each is centred among its like. Otherwise the frequent words, whose
        vectors are the full ones, make one cluster that every context activates.
        """
        bands = np.array_split(unit(np.log1p(salience / usual)), max(len(salience) // _BAND, 1))
        return unit(np.concatenate([band - band.mean(axis=0) for band in bands]))

    def word_definitions(self, bags: Bags, own: Bags, rarity: Floats) -> Floats:
        """What sets a word's definition apart. Its own codes count too: senses are often defined by synonyms."""
        definitions = self.vectors(bags, rarity).dense(len(rarity)) + self.vectors(own, rarity).dense(len(rarity))
        centred: Floats = definitions - definitions.mean(axis=0)
        return centred

    def reach(self, threshold: float, distances: Floats) -> float:
        """The threshold, widened to take in the nearest few clusters, as far as they are at all like the context.

        About half of all contexts lie beyond the inflection point, so a small space would often stay silent.
        """
        place = min(_LEAST_ACTIVATED, len(distances)) - 1
        return max(threshold, min(float(np.partition(distances, place)[place]), 1.0))

    def expected(self, activation: Activation, definitions: Floats) -> Floats:
        """One expected definition: the clusters' vote, by their margins, and the context's own codes."""
        vote = unit(activation.margins @ definitions.take(activation.clusters, axis=0))
        vote[activation.context.codes] += self.overlap * activation.context.amounts
        return unit(vote)[None]


Form = Improved | Published
FORMS: dict[str, Form] = {"improved": Improved(), "published": Published()}
