import pytest

from bundle.linking_data import Span, Text
from bundle.name_parts import examples
from kb_builder import build, link
from spacy_primal import Linker
from spacy_primal.linking.fast.explanation import explain

ROWS = """term,definition
Denver,"The capital of Colorado, a city in the United States."
Churchill,"Winston Churchill was a British statesman, who led the country in the Second World War."
Emmanuel Macron,"A French politician, who was elected president."
"""
PART = "She played the violin in the Denver Chamber Orchestra for years."


@pytest.fixture(scope="module")
def kb(tmp_path_factory):
    folder = tmp_path_factory.mktemp("name_parts")
    (folder / "terms.csv").write_text(ROWS)
    build(folder / "terms.csv", folder / "terms.kb", lang="en")
    return folder / "terms.kb"


@pytest.mark.parametrize("text", [PART, "He studied law at the University of Denver.", "They met John Denver there."])
def test_a_part_of_a_name_that_the_kb_lacks_gets_no_link(kb, text):
    (mention,) = Linker(kb)(text)
    assert mention.sense is None and mention.confidence < 0.2


@pytest.mark.parametrize(
    "text",
    [
        "She played the violin in Denver for years.",
        "Reporters asked French President Emmanuel Macron about the vote.",
        "The speech was given by Winston Churchill during the war.",
        "Visit Denver in the summer, when the city is warm.",
        "Ten Reasons to Move to Denver City This Year\nIt is the capital of a growing state.",
    ],
)
def test_a_title_a_senses_own_name_a_first_word_and_a_heading_are_no_longer_name(kb, text):
    (mention,) = Linker(kb)(text)
    assert mention.sense is not None


def test_a_marked_span_is_taken_as_a_whole_name(kb):
    start = PART.index("Denver")
    (document,) = link(kb, texts=[{"text": PART, "spans": [{"start": start, "end": start + 6}]}])
    assert document.spans[0].id is not None


def test_the_capitals_of_german_nouns_make_no_longer_name(tmp_path):
    (tmp_path / "terms.csv").write_text("term,definition\nBremen,Eine Stadt an der Weser.\n")
    build(tmp_path / "terms.csv", tmp_path / "terms.kb")
    (mention,) = Linker(tmp_path / "terms.kb")("Sie wohnt seit Jahren nahe der Hansestadt Bremen und arbeitet dort.")
    assert mention.sense is not None


def test_explain_names_the_longer_name_as_the_strongest_reason(kb):
    (explanation,) = explain(Linker(kb), PART)
    assert min(explanation.link_signals.keys() - {"bias"}, key=explanation.link_signals.get) == "name_part"
    assert not explanation.overruled


def test_training_takes_links_for_whole_names_and_other_pages_names_in_them_for_parts():
    texts = [
        Text("We saw Mayor Ada Lund in Oslo.", spans=[Span(13, 21, "Ada Lund"), Span(25, 29, "Oslo")]),
        Text("We saw Oslo Airport, and Lund.", spans=[Span(7, 19, "Oslo Airport"), Span(25, 29, "Ada Lund")]),
    ]
    found = {(each.edge.outer, each.edge.inner, each.is_crossed) for each in examples(texts)}
    assert found == {("Mayor", "Ada", False), ("Airport", "Oslo", True)}
