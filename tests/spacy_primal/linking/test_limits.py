import pytest
from spacy.tokens import Span

from kb_builder import link
from spacy_primal import KnowledgeBase
from spacy_primal.linking.linker import Linker

GENE = {"id": "gene", "description": "The gene for catalase, an enzyme", "case_sensitive": True}
TIN = {"id": "tin", "description": "A metal container for food", "marked_only": True}


@pytest.fixture(params=["pipe", "linker", "link"])
def links(request, pipeline):
    """The linked words of a text with their ids, by each way of linking."""

    def find(kb, text, context="prior"):
        if request.param == "pipe":
            doc = pipeline(kb, context=context)(text)
            found = [(s.text, s.kb_id_) for s in doc.spans["primal"]]
        elif request.param == "linker":
            mentions = Linker(KnowledgeBase.open(kb), context=context)(text)
            found = [(text[m.start : m.end], m.sense and m.sense.id) for m in mentions]
        else:
            [document] = link(kb, texts=[text], context=context)
            found = [(text[s.start : s.end], s.id) for s in document.spans]
        return [(word, id_) for word, id_ in found if id_]

    return find


@pytest.mark.parametrize(
    ("name", "right", "wrong"),
    [
        ("Shell", "Shell", "shell"),
        ("Shell", "Shell", "SHELL"),
        ("mRNA", "mRNA", "MRna"),
        ("boron", "borons", "Boron"),
        ("Red Hat", "Red Hat", "Red hat"),
    ],
)
def test_a_case_sensitive_name_needs_its_capitals(links, kb_of, ranked, name, right, wrong):
    assert links(kb_of(ranked(name, GENE)), f"we saw {wrong} and {right} there") == [(right, "gene")]


def test_the_start_of_a_sentence_may_add_a_capital(links, kb_of, ranked):
    assert links(kb_of(ranked("boron", GENE)), "Boron is rare.") == [("Boron", "gene")]


@pytest.mark.parametrize("context", ["prior", "fast"])
def test_no_context_brings_back_a_sense_with_other_capitals(links, kb_of, ranked, context):
    kb = kb_of(ranked("cat", GENE | {"spelling": "CAT"}, ("pet", "A small feline")))
    assert ("cat", "gene") not in links(kb, "the cat gene encodes the enzyme catalase", context)
    assert links(kb, "the CAT gene encodes the enzyme catalase", context) == [("CAT", "gene")]


@pytest.mark.parametrize("context", ["prior", "fast"])
@pytest.mark.parametrize("others", [[], [("jail", "Slang for prison")]])
def test_a_marked_only_sense_is_not_found_and_no_other_takes_its_place(links, kb_of, ranked, context, others):
    assert links(kb_of(ranked("canister", TIN, *others)), "a metal canister of food", context) == []


def test_a_marked_span_is_linked_to_a_marked_only_sense(kb_of, ranked, pipeline):
    kb, text = kb_of(ranked("canister", TIN, "other")), "a canister of food"
    nlp = pipeline(kb, context="prior", mentions="ents")
    doc = nlp.make_doc(text)
    doc.ents = [Span(doc, 1, 2, "THING")]
    [document] = link(kb, texts=[{"text": text, "spans": [{"start": 2, "end": 10}]}], context="prior")
    assert nlp(doc).ents[0].kb_id_ == document.spans[0].id == "tin"


def test_a_marked_span_needs_the_capitals_too(kb_of, ranked):
    [document] = link(kb_of(ranked("CAT", GENE)), texts=[{"text": "a cat", "spans": [{"start": 2, "end": 5}]}])
    assert (document.spans[0].id, document.spans[0].confidence) == (None, 0)


def test_a_definition_in_the_text_does_not_overrule_marked_only(found, kb_of, ranked):
    kb = kb_of(ranked("heart rate", "pulse"), ranked("HR", {"id": "pulse", "marked_only": True}))
    assert [name for name, _ in found(kb, "Her heart rate (HR) rose, and HR fell.")] == ["heart rate"]
