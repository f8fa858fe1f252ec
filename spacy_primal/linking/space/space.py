"""A built space, and how it weighs the senses of a mention."""

from collections.abc import Sequence
from itertools import chain

import numpy as np
from msgspec import Struct
from numpy.typing import NDArray

from spacy_primal.linking.space.bags import Bags, Floats, Integers
from spacy_primal.linking.space.codes import Codebook
from spacy_primal.linking.space.dendrogram import Dendrogram
from spacy_primal.linking.space.forms import Activation, Form
from spacy_primal.linking.space.neighbours import Neighbours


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

    def context_vectors(self, contexts: Sequence[Neighbours]) -> list[Bags]:
        """The words around each of some mentions, as a unit vector over the codes."""
        bags = self.codebook.bags(contexts, self.form.decay)
        return self.form.vectors(bags, self.context_rarity).split([1] * len(contexts))

    def definition_vectors(self, entries: Sequence[Sequence[Neighbours]]) -> list[Bags]:
        """For each of some entries, its senses' definitions as unit vectors."""
        bags = self.codebook.bags(list(chain.from_iterable(entries)), self.form.decay)
        return self.form.vectors(bags, self.definition_rarity).split(list(map(len, entries)))

    def activate(self, context: Bags) -> Activation:
        """Find the clusters whose distance from a context (6) is within the threshold."""
        distances = 1 - context.amounts @ self.contexts.take(context.codes, axis=0)
        threshold = self.form.reach(self.threshold, distances)
        (clusters,) = (distances <= threshold).nonzero() if len(context.codes) else (context.codes,)
        return Activation(context, threshold, clusters, np.float32(threshold) - distances[clusters])

    def similarities(self, activation: Activation, senses: Bags) -> Floats:
        """1 less each sense's smallest distance (9, 10). Where nothing is activated, all are 0."""
        if not len(activation.clusters):
            return np.zeros(senses.size, np.float32)
        nearest: Floats = senses.products(self.form.expected(activation, self.definitions)).max(axis=0)
        return nearest
