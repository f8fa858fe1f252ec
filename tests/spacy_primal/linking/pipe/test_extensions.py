import tracemalloc

import pytest
import spacy
from spacy.tokens import Doc, DocBin, Span
from spacy.tokens.underscore import Underscore

from spacy_primal.linking.pipe import extensions
from spacy_primal.linking.rendering import render


def values(spans):
    return [(s.kb_id_, s._.primal, s._.confidence and round(s._.confidence, 2), len(s._.senses)) for s in spans]


@pytest.fixture
def two_pipes(kb_of, ranked):
    """Both link "apple" to the same id, and only the second knows "pear"."""
    kbs = {"first": kb_of(ranked("apple", "Q89", "Q312")), "second": kb_of(ranked("apple", "Q89"), "pear")}

    def make(**config):
        nlp = spacy.blank("en")
        nlp.add_pipe("entity_ruler").add_patterns(
            [{"label": "X", "pattern": p, "id": "own"} for p in ("apple", "pear")]
        )
        for key, kb in kbs.items():
            nlp.add_pipe("primal_meaning", key, config={"kb": str(kb), "spans_key": key, "context": "prior"} | config)
        return nlp

    return make


TRAVELS = {
    "itself": lambda doc: doc,
    "copy": Doc.copy,
    "bytes": lambda doc: Doc(spacy.blank("en").vocab).from_bytes(doc.to_bytes()),
    "docbin": lambda doc: next(
        DocBin().from_bytes(DocBin(docs=[doc], store_user_data=True).to_bytes()).get_docs(spacy.blank("en").vocab)
    ),
    "joined": lambda doc: Doc.from_docs([Doc(doc.vocab, ["Before"]), doc]),
}


@pytest.mark.parametrize("travel", TRAVELS)
@pytest.mark.parametrize("mentions", ["matches", "ents"])
def test_each_groups_spans_give_their_own_pipes_values(two_pipes, mentions, travel):
    doc = TRAVELS[travel](two_pipes(mentions=mentions)("an apple, a pear and an apple"))
    apple, unknown = ("Q89", "Q89", 0.67, 2), [("", None, None, 0)] if mentions == "ents" else []
    assert values(doc.spans["first"]) == [apple, *unknown, apple]
    assert values(doc.spans["second"]) == [("Q89", "Q89", 1, 1), ("pear", "pear", 1, 1), ("Q89", "Q89", 1, 1)]
    assert values(doc.ents) == [apple, ("pear", "pear", 1, 1), apple]
    assert [ent.id_ for ent in doc.ents] == ["own"] * 3


def test_a_part_of_a_document_keeps_the_senses_that_an_earlier_mention_holds(pipeline, apple_kb):
    part = pipeline(apple_kb)("an apple and an apple")[3:].as_doc(copy_user_data=True)
    assert [sense["id"] for sense in part[1:]._.senses] == ["fruit", "company"]


def test_linking_a_document_again_replaces_its_values(pipeline, apple_kb, kb_of):
    doc = pipeline(kb_of("bank"), context="prior")(pipeline(apple_kb)("an apple, a bank and an apple"))
    assert values([*doc.spans["primal"], doc[6:]]) == [("bank", "bank", 1, 1), ("", None, None, 0)]


def test_a_value_that_is_set_on_one_span_stays_with_it(two_pipes):
    doc = two_pipes()("apple, apple")
    doc.spans["second"][0]._.senses = []
    doc.ents[0]._.confidence = 0.25
    assert [len(span._.senses) for key in ("first", "second") for span in doc.spans[key]] == [2, 2, 0, 1]
    assert [span._.confidence for span in (doc.ents[0], doc.spans["second"][0])] == [0.25, 1]


@pytest.mark.parametrize("registered_first", [True, False])
def test_another_components_confidence_is_left_alone(registered_first, pipeline, apple_kb, monkeypatch, caplog):
    monkeypatch.setattr(Underscore, "span_extensions", {})
    extensions._warn_of_taken_name.cache_clear()
    if registered_first:
        Span.set_extension("confidence", default=None)
        Span.set_extension("senses", default=None)
    nlp = pipeline(apple_kb, context="prior")
    doc = nlp.make_doc("apple")
    doc.ents = [Span(doc, 0, 1, "TERM")]
    doc.ents[0]._.confidence = 0.25
    (span,) = nlp(doc).spans["primal"]
    assert (doc.ents[0]._.confidence, span._.primal_meaning["confidence"]) == (0.25, pytest.approx(2 / 3))
    assert ('span._.primal_meaning["confidence"]' in caplog.text) == registered_first
    assert "fruit" in render(doc)


def test_a_group_never_shows_the_link_of_an_earlier_pipe(two_pipes):
    nlp = two_pipes(mentions="ents")
    nlp.get_pipe("first").threshold = 0.9
    doc = nlp.get_pipe("first")(nlp("a pear and an apple"))
    assert [[span.kb_id_ for span in spans] for spans in (doc.spans["first"], doc.ents)] == [["", ""], ["pear", "Q89"]]


def test_to_json_gives_the_confidence_and_the_primal_sense(pipeline, apple_kb, kb_of):
    nlp = pipeline(apple_kb, context="prior")
    for doc, expected in (
        (nlp("apple"), [2 / 3, "fruit"]),
        (pipeline(kb_of("apple"), context="prior")(nlp("apple")), [1, "apple"]),
    ):
        stored = doc.to_json(underscore=["confidence", "primal"])["underscore_span"]
        assert [value["value"] for name in ("confidence", "primal") for value in stored[name]] == pytest.approx(
            expected
        )


def test_a_released_document_that_is_linked_again_has_only_the_new_values(pipeline, kb_of, root):
    nlp = pipeline(kb_of("mole"), context="prior")
    doc = next(DocBin().from_disk(root / "tests/released/format-1/docs.spacy").get_docs(nlp.vocab))
    doc.ents = list(doc.spans["primal"])
    assert values(nlp(doc).ents) == [("mole", "mole", 1, 1)]


def test_documents_do_not_each_copy_an_entrys_senses_until_they_are_read(pipeline, kb_of, ranked):
    nlp = pipeline(kb_of(ranked("Newport", *({"id": f"s{n}", "prior": 1e-3} for n in range(1000)))), context="prior")
    nlp("Newport")
    tracemalloc.start()
    docs = list(nlp.pipe(["Newport"] * 100))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 3e6 and len(docs[0].spans["primal"][0]._.senses) == 1000
