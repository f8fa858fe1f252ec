from itertools import permutations

import numpy as np
import pytest

from spacy_primal import Entry, RankedEntry, RankedSense, Sense
from spacy_primal.evaluation.ranking import Evaluation
from spacy_primal.evaluation.statistics import bootstrap_interval, calibration_error


def labelled(ids, labels):
    return Entry(expression="x", senses=tuple(Sense(id=id_, description=id_) for id_ in ids), labels=tuple(labels))


def ranking(ids):
    senses = (RankedSense(id=id_, description="", rank=rank, score=0.5, prior=0.5) for rank, id_ in enumerate(ids, 1))
    return RankedEntry(expression="x", has_primal=1, senses=tuple(senses))


def test_metrics_of_a_known_case():
    figures = Evaluation([labelled("abcd", "a")] * 3, {"s": list(map(ranking, ["abcd", "bacd", "bcda"]))}).figures()
    assert [figures["s"][m] for m in ("p_at_1", "map", "mean_rank")] == pytest.approx([1 / 3, 1.75 / 3, 7 / 3])


@pytest.mark.parametrize("labels", ["a", "ab"])
def test_random_is_the_mean_over_every_order(labels):
    orders = list(map(ranking, permutations("abcd")))
    figures = Evaluation([labelled("abcd", labels)] * len(orders), {"all": orders}).figures()
    for metric in ("p_at_1", "map", "mean_rank"):
        assert figures["random"][metric] == pytest.approx(figures["all"][metric])


def test_differences_are_paired():
    rankings = [ranking("ab"), ranking("ba")] * 20
    figures = Evaluation([labelled("ab", "a")] * 40, {"one": rankings, "same": rankings}).figures()
    assert figures["same"]["intervals"]["p_at_1"][0] < 0.4
    assert figures["same"]["difference"]["intervals"]["p_at_1"] == (0, 0)


def test_the_interval_agrees_with_the_normal_one():
    half = 1.96 * (0.8 * 0.2 / 1000) ** 0.5
    assert bootstrap_interval(np.arange(1000) < 800) == pytest.approx((0.8 - half, 0.8 + half), abs=0.003)


def test_calibration_error_weighs_each_bin_by_its_size():
    assert calibration_error([1, 1, 1, 0.55], [1, 1, 0, 1]) == pytest.approx(3 / 4 * (1 / 3) + 1 / 4 * 0.45)
