"""Unit embeddings from a corpus: the factorisation that skip-gram performs implicitly, done directly."""

import numpy as np
from scipy import sparse

from spacy_primal.scorers.protocol import FloatArray
from spacy_primal.scorers.units import UNKNOWN
from spacy_primal.training.corpus import Corpus

_WINDOW = 5
_CONTEXT_SMOOTHING = 0.75
_UNITS_AT_ONCE = 4_000_000
_POWER_ITERATIONS = 3


def learn_embeddings(corpus: Corpus, vocabulary_size: int, width: int, random: np.random.Generator) -> FloatArray:
    """(vocabulary, width): a truncated SVD of positive pointwise mutual information.

    Rows are centred on the corpus's mean, or every mean of embeddings would point the same way, and have
    unit variance. Units that the corpus lacks get zeros.
    """
    pairs = _cooccurrences(corpus, vocabulary_size).tocoo()
    totals = np.asarray(pairs.sum(axis=1), dtype=np.float64)
    contexts = totals**_CONTEXT_SMOOTHING
    information = np.log(pairs.data * contexts.sum() / (totals[pairs.row] * contexts[pairs.col]))
    matrix = sparse.csr_array((information.clip(min=0).astype(np.float32), (pairs.row, pairs.col)), pairs.shape)
    matrix.eliminate_zeros()

    # The randomised SVD of Halko, Martinsson and Tropp.
    basis = random.standard_normal((vocabulary_size, width + 16), dtype=np.float32)
    for _ in range(_POWER_ITERATIONS):
        basis = np.linalg.qr(matrix @ (matrix.T @ basis)).Q
    left, values, _ = np.linalg.svd((matrix.T @ basis).T, full_matrices=False)
    vectors = np.zeros((vocabulary_size, width), dtype=np.float32)
    vectors[:, : len(values)] = ((basis @ left) * np.sqrt(values))[:, :width]

    vectors = _unit_length(vectors)
    vectors -= (totals @ vectors) / max(totals.sum(), 1)
    return _unit_length(vectors) * (totals > 0)[:, None] * np.float32(width**0.5)


def _unit_length(vectors: FloatArray) -> FloatArray:
    scaled: FloatArray = vectors / np.linalg.norm(vectors, axis=1, keepdims=True).clip(min=1e-6)
    return scaled


def _cooccurrences(corpus: Corpus, size: int) -> "sparse.csr_array[np.float32]":
    """How often two units stand in one sentence within the window, nearer ones counting more."""
    all_sentences = np.repeat(np.arange(len(corpus.documents), dtype=np.int32), corpus.units.lengths)
    counts = sparse.csr_array((size, size), dtype=np.float32)
    for start in range(0, len(all_sentences), _UNITS_AT_ONCE):
        ids, sentences = (column[start : start + _UNITS_AT_ONCE] for column in (corpus.units.ids, all_sentences))
        for gap in range(1, _WINDOW + 1):
            left, right = ids[:-gap], ids[gap:]
            kept = (sentences[:-gap] == sentences[gap:]) & (left > UNKNOWN) & (right > UNKNOWN)
            weights = np.full(kept.sum(), 1 - (gap - 1) / _WINDOW, dtype=np.float32)
            counts += sparse.csr_array((weights, (left[kept], right[kept])), (size, size))
    return counts + counts.T
