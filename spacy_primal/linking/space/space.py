"""A built semantic space, and how it compares a mention's context with the mention's senses."""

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
    """Sense clusters of one-sense words, each with a context vector and a definition vector.

    The names of the array fields are the keys of space.safetensors.

    Attributes:
        form: The form of the method that built the space, and with which it links.
        lang: The corpus's language, if it is known.
        threshold: A context activates the clusters at this distance or less.
        codebook: The codes of each word.
        words: The one-sense words, most frequent first.
        merges: Their dendrogram, as SciPy's linkage matrix.
        cluster_of: The cluster of each word.
        contexts: The clusters' context vectors, of shape (codes, clusters), so that the few codes of a mention's
            context select whole rows.
        definitions: The clusters' definition vectors, of shape (clusters, codes).
        context_rarity: For each code, minus the log of the share of contexts that have it.
        definition_rarity: For each code, its inverse document frequency among the definitions.
        own_distances: The distances between a sample of the words' occurrences and their own clusters, from which
            the threshold was taken.
    """

    form: Form
    lang: str | None
    threshold: float
    codebook: Codebook
    words: list[str]
    merges: NDArray[np.float64]
    cluster_of: Integers
    contexts: Floats
    definitions: Floats
    context_rarity: Floats
    definition_rarity: Floats
    own_distances: Floats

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
        threshold = self.form.activation_threshold(self.threshold, distances)
        (clusters,) = (distances <= threshold).nonzero() if len(context.codes) else (context.codes,)
        return Activation(context, threshold, clusters, np.float32(threshold) - distances[clusters])

    def similarities(self, activation: Activation, senses: Bags) -> Floats:
        """For each sense, 1 minus its smallest distance (9, 10). If no cluster is activated, all are 0."""
        if not len(activation.clusters):
            return np.zeros(senses.size, np.float32)
        nearest: Floats = senses.products(self.form.expected(activation, self.definitions)).max(axis=0)
        return nearest
