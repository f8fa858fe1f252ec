"""The scorer `sentence-transformers`, for an encoder that the model has no trained head for."""

from collections.abc import Callable, Sequence

from torch import Tensor

from spacy_primal._compute.arrays import FloatArray
from spacy_primal.ranking.layers.neural import NeuralScorer
from spacy_primal.ranking.protocol import Batch

Encode = Callable[[Sequence[str]], FloatArray]

SIMILARITY_SCALE = 5
"""Cosines lie close together. This spreads them to about the size of logits."""


class EncoderSimilarity(NeuralScorer):
    """The cosine between the encoder's vectors for the expression and for the description."""

    def __init__(self, encode: Encode) -> None:
        super().__init__()
        self.encode = encode

    def vectors(self, batch: Batch) -> tuple[Tensor, Tensor]:
        """The vector of each description and that of its expression, both of shape (descriptions, width)."""
        texts = [*batch.descriptions, *(query.expression for query in batch)]
        rows = self.tensor(batch.shared(self.encode, lambda _: self.encode(texts)))
        return rows[: len(batch.owners)], rows[self.tensor(len(batch.owners) + batch.owners)]

    def forward(self, batch: Batch) -> Tensor:
        """The scaled cosine of each description, of shape (descriptions,)."""
        descriptions, expressions = self.vectors(batch)
        return SIMILARITY_SCALE * (descriptions * expressions).sum(1)
