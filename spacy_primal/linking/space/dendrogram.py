"""The dendrogram of the one-sense words, and its cut into sense clusters."""

import numpy as np
from numpy.typing import NDArray

from spacy_primal.linking.space.bags import Integers

_CHILDREN, _WEIGHT, _WORD_COUNT = slice(0, 2), 2, 3
"""The columns of SciPy's linkage matrix."""


class Dendrogram:
    """A binary tree over the words, numbered as in SciPy.

    Nodes below `size` are words, and node `size + i` is the `i`th merge. A merge's weight is the distance between
    its two children, and never falls as `i` grows.
    """

    def __init__(self, merges: NDArray[np.float64]) -> None:
        self.merges = merges
        """SciPy's linkage matrix: a row per merge, of two nodes, their distance and the number of words."""
        self.size = len(merges) + 1
        self.root = 2 * len(merges)

    def children(self, node: int) -> list[int]:
        """The two nodes that were merged into this one; none for a word."""
        return [int(child) for child in self.merges[node - self.size, _CHILDREN]] if node >= self.size else []

    def weight(self, node: int) -> float:
        """The distance between a node's children."""
        return float(self.merges[node - self.size, _WEIGHT]) if node >= self.size else 0.0

    def count(self, node: int) -> int:
        """The number of words under a node."""
        return int(self.merges[node - self.size, _WORD_COUNT]) if node >= self.size else 1

    def ancestors(self, node: int) -> list[int]:
        """The nodes above a node, from its parent to the root."""
        path = [node]
        for merge in range(self.size, self.root + 1):
            if path[-1] in self.children(merge):
                path.append(merge)
        return path[1:]

    def leaves(self, node: int) -> list[int]:
        """The words under a node, from left to right."""
        found, pending = [], [node]
        while pending:
            if children := self.children(node := pending.pop()):
                pending += reversed(children)
            else:
                found.append(node)
        return found

    def search_cut(self) -> list[int]:
        """The paper's depth-first search for the nodes that are sense clusters, in O(n).

        The subtree above the cut starts as the root. A child joins it, and is searched in turn, if that
        raises the ratio of the mean weight above the cut to the mean weight below (5). If not, it is a cluster.
        """
        merges, total = len(self.merges), float(self.merges[:, _WEIGHT].sum())

        def ratio(above: float, count: int) -> float:
            below = total - above
            return above / count * (merges - count) / below if count < merges and below > 1e-9 else 0.0

        above, count = self.weight(self.root), 1
        clusters, pending = [], self.children(self.root)[::-1]
        while pending:
            node = pending.pop()
            if node >= self.size and ratio(above + self.weight(node), count + 1) > ratio(above, count):
                above, count = above + self.weight(node), count + 1
                pending += reversed(self.children(node))
            else:
                clusters.append(node)
        return clusters

    def level_cut(self, clusters: int) -> list[int]:
        """The best cut by (5) among those with this many clusters: it has the heaviest nodes above it."""
        lowest = self.root + 2 - min(clusters, self.size)
        above = range(lowest, self.root + 1)
        return [child for node in above for child in self.children(node) if child < lowest] or [self.root]

    def memberships(self, cut: list[int]) -> Integers:
        """For each word, the index in `cut` of the node that it is under."""
        cluster_of = np.empty(self.size, np.intp)
        for cluster, node in enumerate(cut):
            cluster_of[self.leaves(node)] = cluster
        return cluster_of
