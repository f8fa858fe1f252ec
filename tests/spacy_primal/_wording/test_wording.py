import pytest
from lxml import html

from spacy_primal._wording.quantities import percent
from spacy_primal._wording.verdicts import member_choices
from spacy_primal.entries import RankedEntry, RankedSense


def entry(text, senses=2, has_primal=1.0):
    made = tuple(
        RankedSense(id=f"{text}{n}", title=text, description=text, rank=n, score=1 / senses, prior=1 / senses)
        for n in range(1, senses + 1)
    )
    return RankedEntry(expression=text, lang=text, senses=made, has_primal=has_primal, basis="label", label_source=text)


def test_a_notebook_shows_a_row_per_sense_and_marks_the_primal_one():
    rows = html.fromstring(entry("苹果")._repr_html_()).findall(".//tr")[1:]
    assert [row[-1].text_content() for row in rows] == ["primal", ""]
    assert "苹果" in rows[0].text_content() and "50%" in rows[0].text_content()


@pytest.mark.parametrize(
    ("name", "title", "shown"),
    [("Germany", None, ["Germany"]), ("frg", None, []), ("FRG", "FRG (state)", ["FRG (state)"]), ("<i>", "x", ["<i>"])],
)
def test_a_notebook_names_an_entity_where_that_tells_more_than_the_expression(name, title, shown):
    sense = RankedSense(id="Q183", name=name, title=title, description="A country.", rank=1, score=1.0, prior=1.0)
    page = html.fromstring(RankedEntry(expression="FRG", senses=(sense,), has_primal=1.0)._repr_html_())
    assert [bold.text for bold in page.findall(".//td[2]/b")] == shown


def test_a_notebook_says_when_there_is_no_primal_meaning():
    shown = html.fromstring(entry("Newton", has_primal=0.0)._repr_html_())
    assert "No primal meaning" in shown.text_content()
    assert "primal" not in shown.find(".//table").text_content()


def test_markup_in_any_field_stays_text():
    text = '"><script>alert(1)</script>'
    shown = html.fromstring(entry(text)._repr_html_())
    assert shown.findall(".//script") == []
    assert text in shown.text_content()


def test_a_long_entry_says_how_many_senses_are_not_shown():
    assert "and 470 more" in entry("Li", senses=500)._repr_html_()


@pytest.mark.parametrize(("share", "shown"), [(0, "0%"), (0.001, "<1%"), (0.5, "50%"), (0.999, ">99%"), (1, "100%")])
def test_rounding_never_looks_certain(share, shown):
    assert percent(share) == shown


def test_a_member_whose_votes_tie_has_no_choice():
    senses = tuple(
        RankedSense(id=str(rank), description="", rank=rank, score=0.5, prior=0.5, votes={"tied": 0.5, "sure": vote})
        for rank, vote in [(1, 0.1), (2, 0.9)]
    )
    assert member_choices(RankedEntry(expression="a", senses=senses, has_primal=1.0)) == {"tied": None, "sure": 2}
