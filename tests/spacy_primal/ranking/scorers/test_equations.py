"""Each equation of the paper, against a plain numpy version that reads one text at a time."""

import msgspec
import numpy as np
import pytest
import torch

from spacy_primal import Batch, Query
from spacy_primal.ranking.layers.vocabulary import SPECIAL_UNITS, Vocabulary
from spacy_primal.ranking.presets import COMPACT, PAPER
from spacy_primal.ranking.scorers.paper_hybrid import PaperHybrid, RankingMetrics, rank_scores
from spacy_primal.ranking.scorers.pattern import Pattern
from spacy_primal.ranking.scorers.relation import Relation
from spacy_primal.ranking.scorers.skip_thought import SkipThought
from spacy_primal.ranking.scorers.umfs import UmfsWe

PRESET = msgspec.structs.replace(COMPACT, embedding_size=5, hidden_size=4, layers=2)
VOCABULARY = Vocabulary([*SPECIAL_UNITS, *"苹果是一种水公司电影亮点"], PRESET.max_length)
# Lengths differ, so a batch has padding that the plain versions never see.
QUERIES = [Query("苹果", ("苹果是一种水果", "公司", "一种电影苹果电影公司电影")), Query("亮点", ("点", "亮点是一种"))]


def randomised(scorer):
    torch.manual_seed(0)
    for weights in scorer.state_dict().values():
        weights.normal_(std=0.5)
    return scorer.eval()


def array(tensor):
    return tensor.detach().numpy().astype(float)


def embed(table, text):
    return array(table)[[VOCABULARY.units.index(character) for character in text]]


def softmax(values):
    return np.exp(values) / np.exp(values).sum()


def cosine(a, b):
    return a @ b / np.linalg.norm(a) / np.linalg.norm(b)


def lstm(layer, inputs):
    w_x, w_h, b_x, b_h = map(array, layer.parameters())
    h = c = np.zeros(layer.hidden_size)
    states = []
    for x in inputs:
        i, f, g, o = np.split(w_x @ x + b_x + w_h @ h + b_h, 4)
        c = c / (1 + np.exp(-f)) + np.tanh(g) / (1 + np.exp(-i))
        h = np.tanh(c) / (1 + np.exp(-o))
        states.append(h)
    return np.array(states)


def bilstm(network, states):  # (2)
    for forwards, backwards in zip(network.forwards, network.backwards, strict=True):
        ahead, behind = lstm(forwards, states), lstm(backwards, states[::-1])
        states = np.hstack([ahead, behind[::-1]])
    return states, np.concatenate([ahead[-1], behind[-1]])


def sense_vector(encoder, expression, description):
    states, last = bilstm(encoder.lstm, embed(encoder.embeddings, description))
    v_e = embed(encoder.embeddings, expression).mean(axis=0)
    alpha = softmax(np.array([(array(encoder.attention.weight) @ v_e) @ h for h in states]))  # (5)
    return np.tanh(array(encoder.merge.weight) @ np.concatenate([last, alpha @ states]))  # (3), (4)


def assert_gives(actual, per_query):
    np.testing.assert_allclose(actual, np.concatenate([per_query(*query[:2]) for query in QUERIES]), atol=1e-5)


def test_pattern_follows_equations_2_to_6():
    model, batch = randomised(Pattern(PRESET, VOCABULARY)), Batch(QUERIES)
    w_p = array(model.output.weight)[0]
    assert_gives(
        batch.softmax(model.score(batch)),
        lambda e, texts: softmax(np.array([w_p @ sense_vector(model.encoder, e, text) for text in texts])),
    )


def test_relation_follows_equations_7_to_9_edge_by_edge():
    model, batch = randomised(Relation(PRESET, VOCABULARY)), Batch(QUERIES)

    def expected(expression, texts):
        v, m = [sense_vector(model.encoder, expression, text) for text in texts], len(texts)
        xi = [sum(v[i] @ array(model.matrix) @ v[j] for j in range(m) if j != i) / (m - 1) for i in range(m)]
        return softmax(np.array(xi))

    assert_gives(batch.softmax(model.score(batch)), expected)


def test_relation_gives_a_lone_sense_a_finite_score():
    assert randomised(Relation(PRESET, VOCABULARY)).score(Batch([Query("苹果", ("水果",))])).tolist() == [0]


def test_skip_thought_follows_equation_1():
    model = randomised(SkipThought(PRESET, UmfsWe(PRESET, VOCABULARY)))
    table = model.space.embeddings

    def thought(text):
        return array(model.projection.weight) @ bilstm(model.lstm, embed(table, text))[1]

    assert_gives(
        model.score(Batch(QUERIES)), lambda e, texts: [cosine(thought(t), embed(table, e).mean(0)) for t in texts]
    )


def test_umfs_we_is_the_cosine_of_mean_embeddings():
    model = randomised(UmfsWe(PRESET, VOCABULARY))
    assert_gives(
        model.score(Batch(QUERIES)),
        lambda e, texts: [
            cosine(embed(model.embeddings, t).mean(0), embed(model.embeddings, e).mean(0)) for t in texts
        ],
    )


def ranked(scores, mean_rank):
    return rank_scores(Batch([Query("x", ("",) * len(scores))]), np.array(scores, dtype=float), mean_rank)


def test_the_papers_worked_example():
    assert ranked([0.4, 0.1, 0.2, 0.3], 2).round(3).tolist() == [0.533, 0.067, 0.133, 0.267]


def test_a_perfect_member_puts_all_its_mass_on_its_first_choice():
    assert ranked([0.1, 0.7, 0.2], 1).tolist() == [0, 1, 0]


def test_a_member_shares_its_mass_between_tied_senses():
    assert ranked([0.5, 0.1, 0.5], 2) == pytest.approx([3 / 7, 1 / 7, 3 / 7])


def test_the_hybrid_follows_equations_10_to_12():
    members = [
        (randomised(Pattern(PRESET, VOCABULARY)), RankingMetrics(0.793, 1.348)),
        (randomised(Relation(PRESET, VOCABULARY)), RankingMetrics(0.77, 1.463)),
        (randomised(SkipThought(PRESET, UmfsWe(PRESET, VOCABULARY))), RankingMetrics(0.646, 1.738)),
    ]

    def expected(expression, texts):
        total = 0
        for member, record in members:
            ranks = (-member.score(Batch([Query(expression, texts)]))).argsort().argsort() + 1
            total += record.p_at_1 * softmax(-np.log(record.mean_rank / (record.mean_rank - 1)) * ranks)
        return total

    assert_gives(PaperHybrid(members).totals(Batch(QUERIES)), expected)


def test_the_paper_preset_builds_the_network_of_section_3_3():
    encoder = Pattern(PAPER, VOCABULARY).encoder
    layers = [(layer.input_size, layer.hidden_size) for layer in (*encoder.lstm.forwards, *encoder.lstm.backwards)]
    assert layers == [(300, 200), (400, 200)] * 2
    assert (encoder.lstm.dropout.p, PAPER.batch_size, PAPER.max_length, PAPER.epochs) == (0.2, 8, 200, 20)
