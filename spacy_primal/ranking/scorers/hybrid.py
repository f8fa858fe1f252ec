"""The default scorer, `hybrid`."""

from collections.abc import Mapping

import numpy as np

from spacy_primal._compute.arrays import FloatArray
from spacy_primal.ranking.layers.neural import settle_ties
from spacy_primal.ranking.protocol import Batch, Scorer


class Hybrid:
    """A weighted sum of its members' logits.

    Unlike the paper's ranks, logits keep how sure each member is, so the sum can be calibrated.
    """

    def __init__(self, members: Mapping[str, Scorer], weights: Mapping[str, float]) -> None:
        self.members = members
        self.weights = weights

    def score(self, batch: Batch) -> FloatArray:
        """The logit of each description, of shape (descriptions,)."""
        terms = [weight * np.asarray(self.members[name].score(batch)) for name, weight in self.weights.items()]
        return settle_ties(batch, np.sum(terms, axis=0))
