import pytest

from spacy_primal import Batch, Query
from spacy_primal.ranking.layers.naming import _Naming, surroundings


@pytest.mark.parametrize(
    ("name", "text", "cues"),
    [
        ("Quince", "Quince (Cydonia) is a tree", ""),
        ("Quince", "A tree", ""),
        ("Quince", "Quince Hill is near Quince Hill Farm", "word_after capitalised_word_after share_with_same_after"),
        ("Quince", "Peter Quince, a carpenter", "word_before capitalised_word_before"),
        ("Quince", "Großer Quince, ein Berg", "word_before capitalised_word_before"),
        ("Straße", "Straße 66", "word_after digit_after"),
        ("QTA", "The Quince Traders' Association (QTA)", "bracket_before spelled_by_initials is_acronym"),
        ("QTA", "Qta, a village", "in_other_case is_acronym"),
        ("笛", "长笛是乐器。长笛有孔", "letter_before letter_after share_with_same_before"),
    ],
)
def test_the_cues_tell_a_name_from_a_part_of_a_longer_one(name, text, cues):
    (row,) = surroundings(Batch([Query(name, (text,))])).cues
    assert {field for field, value in zip(_Naming._fields, row, strict=True) if value} == set(cues.split())
