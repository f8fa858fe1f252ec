from hypothesis import given
from hypothesis import strategies as st

from spacy_primal.kb.slips import slips_between

NAMES = st.text("ab ", max_size=9)


@given(NAMES, NAMES)
def test_undoing_the_slips_gives_the_name_that_was_meant(written, meant):
    slips, repaired = slips_between(written, meant), written
    for slip in reversed(slips):
        repaired = repaired[: slip.place] + slip.meant + repaired[slip.place + len(slip.written) :]
    assert repaired == (meant if slips else written)


@given(NAMES, st.integers(0, 9))
def test_an_added_character_is_one_slip(name, place):
    [slip] = slips_between(f"{name[:place]}x{name[place:]}", name)
    assert (slip.kind, slip.written) == ("added", "x")


def test_only_a_long_name_may_have_two_slips():
    assert (len(slips_between("austria", "australia")), slips_between("iraq", "oran")) == (2, [])
