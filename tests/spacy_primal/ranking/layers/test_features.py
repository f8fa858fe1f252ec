import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from spacy_primal import Batch, Query
from spacy_primal.ranking.layers.masking import MASK, masked
from spacy_primal.ranking.layers.ngram_hashing import hashed_ngrams
from spacy_primal.ranking.layers.vocabulary import SPECIAL_UNITS, UNKNOWN, Vocabulary, split_units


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
    alone = hashed_ngrams(masked(Batch([Query("pear", ("A pear is a fruit",))])))
    buckets, counts, values = hashed_ngrams(masked(Batch([Query("fig", ("A fig is a fruit", "Something else"))])))
    assert buckets[: counts[0]].tolist() == alone[0].tolist()
    assert np.linalg.norm(values[: counts[0]]) == pytest.approx(1)


@given(st.lists(st.text(st.sampled_from("aAb 1果,\n𠀀") | st.characters(), max_size=12), max_size=5))
def test_texts_are_encoded_together_as_each_is_split_alone(texts):
    known = [*SPECIAL_UNITS, "a", "ab", "1", "11", "果", ",", "𠀀"]
    expected = [[known.index(u) if u in known else UNKNOWN for u in split_units(t)[:3]] or [UNKNOWN] for t in texts]
    ids, lengths = Vocabulary(known, 3).encode(texts)
    assert (ids.tolist(), lengths.tolist()) == ([id_ for own in expected for id_ in own], list(map(len, expected)))
