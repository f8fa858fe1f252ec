"""The two forms of the method, as published and as improved. They have the same methods, one for each step."""

from typing import NamedTuple

import numpy as np
from msgspec import Struct

from spacy_primal._compute.arrays import unit
from spacy_primal.linking.space.bags import Bags, Floats, Integers

_WORDS_IN_A_FREQUENCY_BAND = 500
_LEAST_ACTIVATED = 10


class Activation(NamedTuple):
    """The clusters that one mention's context activates.

    Attributes:
        context: The context's vector.
        threshold: The distance within which a cluster was activated.
        clusters: The numbers of the activated clusters.
        margins: How far inside the threshold each of them lies.
    """

    context: Bags
    threshold: float
    clusters: Integers
    margins: Floats


class Published(Struct, frozen=True, tag="published", tag_field="name"):
    """The paper's equations, with nothing added."""

    window: int = 5
    """How many words on either side of a mention are its context."""
    decay: float = 0.0
    """At 0, every word counts alike, however far from the mention it stands."""
    sharpness: float = 1000.0
    """Turns a similarity into a log-likelihood. The paper's choice is hard: the prior only breaks ties."""

    def vectors(self, bags: Bags, rarity: Floats) -> Bags:
        """Turn contexts or definitions into unit vectors in which every code that occurs has the same weight."""
        return bags.unit(np.ones_like(bags.amounts))

    def word_contexts(self, salience: Floats, base_rates: Floats) -> Floats:
        """The context vector of each one-sense word: the salience of each code (3), of shape (words, codes).

        The vectors have length 1, so that each word counts alike in a node of the dendrogram.
        """
        return unit(salience)

    def word_definitions(self, bags: Bags, own_codes: Bags, rarity: Floats) -> Floats:
        """Whether each one-sense word's definition has each code, of shape (words, codes).

        Summed over a cluster, these count the words whose definition has the code (7, 8).
        """
        return (bags.dense(len(rarity)) > 0).astype(np.float32)

    def activation_threshold(self, threshold: float, distances: Floats) -> float:
        """The distance within which a context activates clusters: the space's own threshold."""
        return threshold

    def expected(self, activation: Activation, definitions: Floats) -> Floats:
        """The vectors that senses are compared with: the activated clusters' definitions, one in each row.

        The one nearest to a sense gives that sense's distance (9, 10).
        """
        return definitions[activation.clusters]


class Improved(Struct, frozen=True, tag="improved", tag_field="name"):
    """Codes weighted by rarity and nearness, centred vectors, and a vote of all the activated clusters."""

    window: int = 25
    decay: float = 1.0
    """A word counts as its distance from the mention, or from the start of a definition, to the power −decay."""
    overlap: float = 1.2
    """The weight of the context's own codes in the expected definition, where the clusters' vote has the weight 1."""
    sharpness: float = 12.0
    """The factor that turns a similarity into a log-likelihood."""

    def vectors(self, bags: Bags, rarity: Floats) -> Bags:
        """Turn contexts or definitions into unit vectors in which rare codes count most and repeats count little."""
        return bags.unit(np.sqrt(bags.amounts) * rarity[bags.codes])

    def word_contexts(self, salience: Floats, base_rates: Floats) -> Floats:
        """The context vector of each one-sense word, of shape (words, codes).

        Raw salience is ruled by the codes of function words, so it is divided by each code's base rate. The words
        come in order of frequency, and each is centred among words of similar frequency. Otherwise the frequent
        words, whose vectors are the full ones, make one cluster that every context activates.
        """
        band_count = max(len(salience) // _WORDS_IN_A_FREQUENCY_BAND, 1)
        bands = np.array_split(unit(np.log1p(salience / base_rates)), band_count)
        return unit(np.concatenate([band - band.mean(axis=0) for band in bands]))

    def word_definitions(self, bags: Bags, own_codes: Bags, rarity: Floats) -> Floats:
        """The centred definition vector of each one-sense word, of shape (words, codes).

        The word's own codes are added, since senses are often defined by synonyms.
        """
        definitions = self.vectors(bags, rarity).dense(len(rarity)) + self.vectors(own_codes, rarity).dense(len(rarity))
        centred: Floats = definitions - definitions.mean(axis=0)
        return centred

    def activation_threshold(self, threshold: float, distances: Floats) -> float:
        """The threshold, widened to take in the nearest few clusters, as far as they are at all like the context.

        About half of all contexts lie beyond the inflection point, so a small space would often stay silent.
        """
        place = min(_LEAST_ACTIVATED, len(distances)) - 1
        return max(threshold, min(float(np.partition(distances, place)[place]), 1.0))

    def expected(self, activation: Activation, definitions: Floats) -> Floats:
        """The one vector that senses are compared with, of shape (1, codes).

        It sums the activated clusters' definitions, weighted by their margins, and adds the context's own codes.
        """
        vote = unit(activation.margins @ definitions.take(activation.clusters, axis=0))
        vote[activation.context.codes] += self.overlap * activation.context.amounts
        return unit(vote)[None]


Form = Improved | Published
FORMS: dict[str, Form] = {"improved": Improved(), "published": Published()}
