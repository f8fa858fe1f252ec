import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from spacy_primal import Batch, Query
from spacy_primal.scorers.masking import MASK, masked
from spacy_primal.scorers.ngrams import hashed_ngrams
from spacy_primal.scorers.units import split_units


@pytest.mark.parametrize(
    ("text", "units"),
    [
        ("苹果Inc.成立于1976年", ["苹", "果", "inc", ".", "成", "立", "于", "1976", "年"]),
        ("An Apple, red", ["an", "apple", ",", "red"]),
        ("사과는 과일", ["사", "과", "는", "과", "일"]),
        ("Яблоко — плод", ["яблоко", "—", "плод"]),
        ("सेब एक फल है।", ["सेब", "एक", "फल", "है", "।"]),
    ],
)
def test_units_are_characters_only_where_characters_carry_meaning(text, units):
    assert split_units(text) == units


@given(st.text())
def test_splitting_loses_nothing_but_spaces(text):
    assert "".join(split_units(text)) == "".join(text.casefold().split())


def test_the_mask_covers_the_name_and_not_words_that_contain_it():
    batch = Batch([Query("Art", ("ART and arts at a party",)), Query("苹果", ("青苹果是苹果",))])
    assert masked(batch) == [f"{MASK} and {MASK}s at a party", f"青{MASK}是{MASK}"]


def test_n_grams_ignore_the_name_and_the_neighbouring_texts():
    alone = hashed_ngrams(Batch([Query("pear", ("A pear is a fruit",))]))
    buckets, counts, values = hashed_ngrams(Batch([Query("fig", ("A fig is a fruit", "Something else"))]))
    assert buckets[: counts[0]].tolist() == alone[0].tolist()
    assert np.linalg.norm(values[: counts[0]]) == pytest.approx(1)
