import json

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


def test_explain_gives_the_same_answer_when_it_is_asked_about_the_mention(kb):
    assert explain(Linker(kb), PART, "Denver") == explain(Linker(kb), PART)


def test_a_label_makes_its_own_mention_a_whole_name_and_not_others(kb, tmp_path):
    start, linker = PART.index("Denver"), Linker(kb)
    span = {"start": start, "end": start + 6, "id": linker.kb.lookup("Denver").senses[0].id}
    (tmp_path / "labels.jsonl").write_text(json.dumps({"text": PART, "spans": [span]}))
    build(kb.with_suffix(".csv"), tmp_path / "taught.kb", lang="en", mentions=tmp_path / "labels.jsonl")
    taught = Linker(tmp_path / "taught.kb")
    assert [taught(text)[0].sense is not None for text in (PART, "They met John Denver there.")] == [True, False]


GLOSSARY = """term,definition
Kubernetes,An open-source system that runs and schedules containers on a cluster of machines.
Pod,The smallest deployable unit of Kubernetes: one or more containers with shared storage and network.
Deployment,An object that manages a replicated application by creating and updating Pods.
Ingress,An object that manages external HTTP access to the services of a cluster.
ConfigMap,An object that stores configuration data for the containers of an application.
Docker,Software that builds and runs containers.
REST,A style of web interface that uses HTTP methods on resources.
JSON,A text format for structured data.
TLS,A protocol that encrypts network connections.
PostgreSQL,An open-source relational database.
Linux,An open-source operating system kernel.
Denver,"The capital of Colorado, a city in the United States."
"""


@pytest.fixture(scope="module")
def glossary(tmp_path_factory):
    folder = tmp_path_factory.mktemp("glossary")
    (folder / "terms.csv").write_text(GLOSSARY)
    build(folder / "terms.csv", folder / "terms.kb", lang="en")
    return Linker(folder / "terms.kb")


@pytest.mark.parametrize(
    ("text", "linked"),
    [
        ("Each Kubernetes Pod runs one or more containers on a node.", ["Kubernetes", "Pod"]),
        ("The data is stored in a PostgreSQL Database on the server.", ["PostgreSQL"]),
        ("She stayed at the Pod Hotel in New York.", []),
        ("The capital city of Colorado is proud of the Denver Chamber Orchestra.", []),
    ],
)
def test_a_glossarys_term_keeps_its_link_in_a_longer_one_of_its_field(glossary, text, linked):
    assert [text[mention.start : mention.end] for mention in glossary(text) if mention.sense] == linked


def test_training_takes_links_for_whole_names_and_other_pages_names_in_them_for_parts():
    texts = [
        Text("We saw Mayor Ada Lund in Oslo.", spans=[Span(13, 21, "Ada Lund"), Span(25, 29, "Oslo")]),
        Text("We saw Oslo Airport, and Lund.", spans=[Span(7, 19, "Oslo Airport"), Span(25, 29, "Ada Lund")]),
    ]
    found = {(each.edge.outer, each.edge.inner, each.is_crossed) for each in examples(texts)}
    assert found == {("Mayor", "Ada", False), ("Airport", "Oslo", True)}
