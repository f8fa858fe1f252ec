"""Agglomerative clustering of the one-sense words."""

import numpy as np
from scipy.cluster.hierarchy import linkage

from spacy_primal._compute.arrays import unit
from spacy_primal.linking.space.bags import Floats
from spacy_primal.linking.space.dendrogram import Dendrogram

_BLOCK = 512


def cluster(vectors: Floats, *, balanced: bool = False) -> Dendrogram:
    """Merge the closest pair under cosine distance (4) until one node is left, in O(n²).

    A merged node's vector is the mean of its words' unit vectors. It is not scaled back to length 1,
    so 1 − a·b is the mean distance between the words of a and b: average linkage.
    `balanced` takes Ward's linkage instead, under which a merge of large nodes costs more.
    """
    vectors, size = unit(vectors), len(vectors)
    distances = np.empty(size * (size - 1) // 2)
    filled = 0
    for start in range(0, size, _BLOCK):  # `pdist` does not use BLAS, and the whole square is twice the memory
        for row, cosines in enumerate(vectors[start : start + _BLOCK] @ vectors[start:].T, 1):
            distances[filled : filled + len(cosines) - row] = np.maximum(1 - cosines[row:], 0)
            filled += len(cosines) - row
    if not balanced:
        return Dendrogram(linkage(distances, "average"))
    # Ward's linkage is Euclidean. Between unit vectors, that is the root of the cosine distance, up to scale.
    merges = linkage(np.sqrt(distances, out=distances), "ward")
    merges[:, 2] **= 2  # the column of distances
    return Dendrogram(merges)
