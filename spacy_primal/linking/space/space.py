"""A built space, and how it weighs the senses of a mention."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from msgspec import Struct
from numpy.typing import NDArray

from spacy_primal.linking.space.codes import Codebook, Floats, Integers
from spacy_primal.linking.space.dendrogram import Dendrogram
from spacy_primal.linking.space.forms import Activation, Form
from spacy_primal.linking.space.neighbours import Neighbours, definition


class Definitions(NamedTuple):
    """The definition vectors of an entry's senses, over only the codes that some of them have."""

    codes: Integers
    vectors: Floats
    """(senses, len(codes))"""


class Space(Struct, frozen=True, kw_only=True, eq=False):
    """Sense clusters of one-sense words, each with a context vector and a definition vector."""

    form: Form
    lang: str | None
    threshold: float
    """A cluster is activated by a context at this distance or less."""
    codebook: Codebook
    words: list[str]
    """The one-sense words, the most frequent first."""
    merges: NDArray[np.float64]
    cluster_of: Integers
    contexts: Floats
    """(codes, clusters), so that the few codes of a mention's context select whole rows."""
    definitions: Floats
    """(clusters, codes)"""
    context_rarity: Floats
    definition_rarity: Floats
    own_distances: Floats
    """Distances between occurrences of the words and their own clusters, from which the threshold came."""

    @property
    def dendrogram(self) -> Dendrogram:
        """The tree whose leaves are `words`."""
        return Dendrogram(self.merges)

    def context_vector(self, near: Neighbours) -> Floats:
        """The words around a mention, as a unit vector over the codes."""
        return self.form.vectors(self.codebook.bags([near], self.form.decay)[0], self.context_rarity)

    def activate(self, near: Neighbours) -> Activation:
        """Find the clusters whose distance from a context (6) is within the threshold."""
        context = self.context_vector(near)
        (codes,) = (context > 0).nonzero()
        distances = 1 - context[codes] @ self.contexts.take(codes, axis=0)
        threshold = self.form.reach(self.threshold, distances)
        (clusters,) = (distances <= threshold).nonzero() if len(codes) else (codes,)
        return Activation(context, threshold, clusters, np.float32(threshold) - distances[clusters])

    def define(self, expression: str, descriptions: Sequence[str]) -> Definitions:
        """The definition vectors of an expression's senses."""
        bags = self.codebook.bags([definition(text, expression) for text in descriptions], self.form.decay)
        codes = np.flatnonzero(bags.max(axis=0) > 0)
        return Definitions(codes, self.form.vectors(bags.take(codes, axis=1), self.definition_rarity[codes]))

    def similarities(self, activation: Activation, senses: Definitions) -> Floats:
        """1 less each sense's smallest distance (9, 10). Where nothing is activated, all are 0."""
        if not len(activation.clusters):
            return np.zeros(len(senses.vectors), np.float32)
        expected = self.form.expected(activation, self.definitions)
        nearest: Floats = (expected.take(senses.codes, axis=1) @ senses.vectors.T).max(axis=0)
        return nearest
