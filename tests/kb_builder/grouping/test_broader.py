import pytest

from kb_builder import read

NUMBERED = """term,id,gloss,parent
bank,1,a lender,
bank,2,its building,1
bank,3,a slope,
tree,1,a plant,bank#2
tree,2,a graph,3
elm,1,a tall tree,2
"""


@pytest.mark.parametrize("aliases", [True, False])
def test_a_sense_number_follows_the_sense_that_it_can_only_mean(grouped, file, aliases):
    found = grouped(file(NUMBERED), aliases=aliases)
    assert found.senses("bank", "broader") == [(), ("bank#1",), ()]
    assert found.senses("tree", "broader") == [("bank#2",), ("bank#3",)]
    assert found.senses("elm", "broader") == [("2",)]
    assert (found.summary.entries, found.summary.senses) == (3, 6)


def test_an_expression_with_one_sense_becomes_its_id_under_aliases_too(grouped, file):
    rows = "elm,a tree,Plant|bank|life,ulmus\nplant,a living thing,plant,\nbank,a slope,,\nbank,a lender,,\n"
    found = grouped(file("term,gloss,broader,aliases\n" + rows))
    (plant,) = found.entry("plant").senses
    assert found.senses("elm", "broader") == found.senses("ulmus", "broader") == [(plant.id, "bank", "life")]
    assert plant.broader == ()


def test_an_id_comes_before_an_expression_even_as_a_data_frame_saves_it(grouped, file):
    found = grouped(file("id,term,gloss,parent\n7,tree,a plant,\n8,7,a number,\n9,elm,a tree,7\n10,ash,a tree,7.0\n"))
    assert found.senses("elm", "broader") == found.senses("ash", "broader") == [("7",)]


def test_read_leaves_parents_as_given_like_ids(file):
    assert [sense.broader for sense in next(read(file(NUMBERED))).senses] == [(), ("1",), ()]
