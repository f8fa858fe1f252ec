import numpy as np

from spacy_primal.ranking.training.claims import least_trusted_confidence


def threshold(*groups):
    """Each group is a confidence, its number of right claims, and of wrong ones."""
    pairs = [(confidence, n < right) for confidence, right, wrong in groups for n in range(right + wrong)]
    return least_trusted_confidence(*map(np.array, zip(*pairs, strict=True)))


def test_the_threshold_is_the_lowest_from_which_on_four_claims_in_five_are_right():
    assert threshold((0.9, 95, 5), (0.7, 80, 20), (0.5, 50, 50)) == 0.7


def test_a_few_lucky_claims_set_no_threshold():
    assert threshold((0.9, 5, 0), (0.5, 50, 50)) is None


def test_claims_of_one_confidence_stand_or_fall_together():
    assert threshold((0.9, 60, 40)) is None
