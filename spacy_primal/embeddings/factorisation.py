"""Word vectors from co-occurrence counts: the factorisation that skip-gram performs implicitly, done directly."""

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from spacy_primal._compute.arrays import unit

_CONTEXT_SMOOTHING = 0.75
_POWER_ITERATIONS = 3


def factorise(pairs: "sparse.coo_array[np.float32]", width: int, random: np.random.Generator) -> NDArray[np.float32]:
    """Make word vectors by a truncated SVD of the positive pointwise mutual information of co-occurrence counts.

    Args:
        pairs: How often each word (a row) occurs with each context word (a column).
        width: The size of the vectors.
        random: The source of the randomised SVD's starting basis.

    Returns:
        Vectors of unit length and shape (words, width), or zeros for a word with no counts. They are centred on the
            corpus's mean, since otherwise every mean of them would point the same way.
    """
    height, breadth = pairs.shape
    totals = np.bincount(pairs.row, pairs.data, height)
    contexts = np.bincount(pairs.col, pairs.data, breadth) ** _CONTEXT_SMOOTHING
    information = np.log(pairs.data * contexts.sum() / (totals[pairs.row] * contexts[pairs.col]))
    matrix = sparse.csr_array((information.clip(min=0).astype(np.float32), (pairs.row, pairs.col)), pairs.shape)
    matrix.eliminate_zeros()

    # The randomised SVD of Halko, Martinsson and Tropp.
    basis = random.standard_normal((height, width + 16), dtype=np.float32)
    for _ in range(_POWER_ITERATIONS):
        basis = np.linalg.qr(matrix @ (matrix.T @ basis)).Q
    left, values, _ = np.linalg.svd((matrix.T @ basis).T, full_matrices=False)
    vectors = np.zeros((height, width), dtype=np.float32)
    vectors[:, : len(values)] = ((basis @ left) * np.sqrt(values))[:, :width]

    vectors = unit(vectors)
    vectors -= (totals @ vectors) / max(totals.sum(), 1)
    return unit(vectors * (totals > 0)[:, None])
