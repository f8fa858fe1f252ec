"""The language-independent features that `profile`, `has_primal`, the derivation tree and encoder heads read."""

from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import normalize

from spacy_primal._compute.arrays import FloatArray, IntArray, ranges
from spacy_primal.embeddings.pieces import PieceEmbeddings
from spacy_primal.ranking.layers.cues import CUES, description_cues
from spacy_primal.ranking.layers.masking import MASK, masked
from spacy_primal.ranking.layers.naming import NAMING_CUES, surroundings
from spacy_primal.ranking.layers.neural import Network, pool_embeddings
from spacy_primal.ranking.protocol import Batch

_PIECES_READ = 96
_LEAD_PIECES = 8
"""The lead of a description says what kind of thing it is. A piece's weight in it falls by e every so many pieces."""


class Features(NamedTuple):
    """The features of a batch, with one row for each description.

    Attributes:
        whole: The embedding of the whole description, of unit length and shape (descriptions, width).
        lead: The same, weighted towards the first pieces.
        scalars: The surface cues, the overlap with the entry's other descriptions and the cosines, followed by how
            far each of them lies from its mean over the other descriptions. Then the same two parts for the features of
            how the description names its subject. Shape (descriptions, SCALAR_FEATURES).
    """

    whole: Tensor
    lead: Tensor
    scalars: Tensor


class _Overlap(NamedTuple):
    """How a description's distinct pieces compare with those of the entry's other descriptions, at about unit size."""

    repeated_by_others: FloatArray
    lead_repeated_after_their_leads: FloatArray
    rest_repeats_their_leads: FloatArray
    log_content: FloatArray
    """The content is the summed weight of the pieces."""
    rarity: FloatArray
    log_senses: FloatArray


_COSINES = 6
"""Of the whole description and its lead, each with the expression, the others' mean whole and their mean lead."""

_NEIGHBOURS = 2
"""The weights of the pieces before and after the expression. A light one is a function word, and no part of a name."""

FORMAT_1_SCALARS = 2 * (CUES + len(_Overlap._fields) + _COSINES)
"""The scalar features that model folders of format 1 have weights for. They come first."""
SCALAR_FEATURES = FORMAT_1_SCALARS + 2 * (NAMING_CUES + _NEIGHBOURS)


class FeatureExtractor(Network):
    """Computes `Features` from fixed piece embeddings. It has no trained weights."""

    def __init__(self, pieces: PieceEmbeddings) -> None:
        super().__init__()
        self.pieces = pieces
        self._table: Tensor
        self.register_buffer("_table", torch.from_numpy(pieces.vectors()), persistent=False)
        self._weights = self._table.norm(dim=1).numpy()
        self._mean_weight = self._weights.mean()
        self._space = pieces.tokenizer.piece_to_id("▁")
        self.width = self._table.shape[1]

    def forward(self, batch: Batch) -> Features:
        """The batch's features. They are computed once, however many networks ask for them."""
        return batch.shared(self, self._features)

    def _features(self, batch: Batch) -> Features:
        ids, lengths = self.pieces.split([text.replace(MASK, " ") for text in masked(batch)], _PIECES_READ)
        lead_weights = np.exp(-ranges(np.zeros_like(lengths), lengths) / _LEAD_PIECES)
        whole = self._embed(ids, lengths)
        lead = self._embed(ids, lengths, lead_weights.astype(np.float32))
        expressions = self._embed(*self.pieces.split([query.expression.casefold() for query in batch]))

        queries, own = self.segments(batch), torch.cat([whole, lead], dim=1)
        compared = torch.cat([queries.spread(expressions), queries.mean_of_others(own)], dim=1)
        cosines = (compared.view(-1, 3, self.width) @ own.view(-1, 2, self.width).mT).flatten(1)
        overlap = np.column_stack(self._overlap(batch, ids, lengths, lead_weights))
        counted = np.hstack([description_cues(batch), overlap], dtype=np.float32)
        scalars = []
        for group in (torch.cat([self.tensor(counted), 4 * cosines], dim=1), self.tensor(self._naming(batch))):
            scalars += [group, (group - queries.mean_of_others(group)) / 2]
        return Features(whole, lead, torch.cat(scalars, dim=1))

    def _naming(self, batch: Batch) -> FloatArray:
        """The naming cues and the neighbours' weights, of shape (descriptions, NAMING_CUES + _NEIGHBOURS)."""
        cues, before, after = surroundings(batch)
        weights = [
            (self._piece_weight(last, -1), self._piece_weight(next_, 0))
            for last, next_ in zip(before, after, strict=True)
        ]
        return np.hstack([cues, np.log1p(np.array(weights) / self._mean_weight)], dtype=np.float32)

    def _piece_weight(self, text: str, index: int) -> float:
        """The weight of the piece at an index in a short text, or 0 if it has none. A lone space is no piece."""
        ids = [id_ for id_ in self.pieces.tokenizer.encode(text) if id_ != self._space] if text else []
        return float(self._weights[ids[index]]) if ids else 0

    def _embed(self, ids: IntArray, lengths: IntArray, weights: FloatArray | None = None) -> Tensor:
        return normalize(pool_embeddings(self, self._table, ids, lengths, weights))

    def _overlap(self, batch: Batch, ids: IntArray, lengths: IntArray, lead_weights: FloatArray) -> _Overlap:
        """Measure which descriptions repeat which: a derived sense's tends to repeat the lead of its parent's.

        Pieces are counted for each entry, and descriptions are never compared in pairs, so the work is linear.
        """
        shape, texts = (len(lengths), len(self._weights)), np.repeat(np.arange(len(lengths)), lengths)
        _, first_uses = np.unique(np.ravel_multi_index((texts, ids), shape), return_index=True)
        ids, texts, lead_weights = ids[first_uses], texts[first_uses], lead_weights[first_uses]
        entry_and_piece = np.ravel_multi_index((batch.owners[texts], ids), shape)
        _, pairs, uses = np.unique(entry_and_piece, return_inverse=True, return_counts=True)
        senses = batch.sizes[batch.owners]
        others = np.maximum(senses - 1, 1)[texts]
        in_others = (uses[pairs] - 1) / others
        in_other_leads = (np.bincount(pairs, lead_weights)[pairs] - lead_weights) / others
        weights = self._weights[ids]

        def total(values: FloatArray) -> FloatArray:
            return np.bincount(texts, values, len(lengths)) + 1e-6

        content, in_lead, in_rest = total(weights), weights * lead_weights, weights * (1 - lead_weights)
        return _Overlap(
            repeated_by_others=4 * total(weights * in_others) / content,
            lead_repeated_after_their_leads=4 * total(in_lead * (in_others - in_other_leads)) / total(in_lead),
            rest_repeats_their_leads=4 * total(in_rest * in_other_leads) / content,
            log_content=np.log1p(content) - 2.5,
            rarity=2 * (content / total(np.ones_like(weights)) / self._mean_weight) - 2,
            log_senses=np.log(senses / 3),
        )
