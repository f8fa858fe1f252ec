from itertools import combinations, product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from spacy_primal.linking.space import clustering
from spacy_primal.linking.space.clustering import cluster
from spacy_primal.linking.space.dendrogram import Dendrogram

seeds = st.integers(0, 10_000)


def vectors(seed, size):
    return np.random.default_rng(seed).random((size, 5), np.float32) ** 3


def all_cuts(tree, node):
    """Every way to cut below a node, as the nodes just under the cut."""
    sides = [[[child], *all_cuts(tree, child)] for child in tree.children(node)]
    return [left + right for left, right in product(*sides)] if sides else []


def ratio(tree, cut):
    """Equation 5, straight from its definition."""
    above = {node for cluster in cut for node in tree.ancestors(cluster)}
    below = set(range(tree.size, tree.root + 1)) - above
    return np.mean([tree.weight(n) for n in above]) / np.mean([tree.weight(n) for n in below]) if below else 0.0


@given(seeds)
def test_merges_are_those_of_the_papers_cubic_procedure(seed):
    points = vectors(seed, 9)
    tree = cluster(points)
    nodes = {(word,): point / np.linalg.norm(point) for word, point in enumerate(points.astype(float))}
    for merge in range(tree.size, tree.root + 1):
        a, b = max(combinations(nodes, 2), key=lambda pair: nodes[pair[0]] @ nodes[pair[1]])
        assert sorted(tree.leaves(merge)) == sorted(a + b)
        assert tree.weight(merge) == pytest.approx(1 - nodes[a] @ nodes[b], abs=1e-5)
        nodes[a + b] = (len(a) * nodes.pop(a) + len(b) * nodes.pop(b)) / len(a + b)


def test_the_size_of_the_blocks_changes_nothing(monkeypatch):
    whole = cluster(vectors(0, 30)).merges
    monkeypatch.setattr(clustering, "_BLOCK", 7)
    assert cluster(vectors(0, 30)).merges == pytest.approx(whole, abs=1e-5)


def test_a_balanced_tree_marks_a_pair_of_words_with_their_cosine_distance():
    tree = cluster(np.array([[1, 0], [4, 3], [-1, 0]], np.float32), balanced=True)
    assert tree.weight(3) == pytest.approx(0.2)


@given(seeds, st.integers(2, 8))
def test_a_level_is_the_best_cut_of_its_size_by_exhaustive_search(seed, clusters):
    tree = cluster(vectors(seed, 9))
    rivals = [ratio(tree, cut) for cut in all_cuts(tree, tree.root) if len(cut) == clusters]
    assert len(tree.level_cut(clusters)) == clusters
    assert ratio(tree, tree.level_cut(clusters)) == pytest.approx(max(rivals))


@given(seeds)
def test_the_search_gives_a_cut_between_the_roots_and_the_best_of_exhaustive_search(seed):
    tree = cluster(vectors(seed, 9))
    cuts, found = all_cuts(tree, tree.root), tree.search_cut()
    assert found in cuts
    assert ratio(tree, tree.children(tree.root)) <= ratio(tree, found) <= max(ratio(tree, cut) for cut in cuts)


@given(seeds, st.integers(2, 4))
def test_the_search_finds_separate_groups_as_exhaustive_search_does(seed, groups):
    rng = np.random.default_rng(seed)
    # Each word has its group's direction and one of its own, so the merges within groups weigh about the same.
    points = np.c_[np.eye(groups).repeat(3, axis=0), np.diag(rng.uniform(0.2, 0.21, 3 * groups))]
    tree = cluster(points.astype(np.float32))
    found = tree.search_cut()
    assert found == max(all_cuts(tree, tree.root), key=lambda cut: ratio(tree, cut))
    assert sorted(sorted(tree.leaves(node)) for node in found) == np.arange(3 * groups).reshape(-1, 3).tolist()


def test_the_search_is_greedy_and_can_miss_the_best_cut():
    tree = Dendrogram(np.array([[0, 1, 0.01, 2], [2, 3, 0.3, 2], [4, 7, 0.31, 3], [5, 8, 0.32, 4], [6, 9, 0.9, 6]]))
    assert tree.search_cut() == [6, 9]
    assert max(all_cuts(tree, tree.root), key=lambda cut: ratio(tree, cut)) == [6, 5, 4, 2, 3]


def test_identical_words_and_a_chain_deeper_than_the_stack_can_be_cut():
    assert len(cluster(np.ones((5, 4), np.float32)).search_cut()) == 2
    size = 3000
    chain = Dendrogram(np.array([[size + n - 1 if n else 0, n + 1, n + 1.0, n + 2] for n in range(size - 1)]))
    assert np.bincount(chain.memberships(chain.level_cut(2))).tolist() == [size - 1, 1]
