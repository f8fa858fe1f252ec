import json
import shutil

import pytest
import spacy

from spacy_primal import KnowledgeBase, PrimalError
from spacy_primal.linking.linker import Linker

TEXT = "The poodle Rex ate an apple from Acme."


@pytest.fixture(scope="module")
def kb(kb_of, ranked):
    def sense(id_, description, **related):
        return {"id": id_, "description": description, **related}

    return kb_of(
        ranked("animal", sense("animal", "A living thing that moves", broader=("dog", "organism"))),
        ranked("dog", sense("dog", "An animal that barks", broader=("animal",))),
        ranked("poodle", sense("poodle", "A dog with curly hair", broader=("dog",))),
        ranked("Rex", sense("rex", "Rex is a poodle who ate an apple", types=("poodle",))),
        ranked("Acme", sense("acme", "A firm that sells apples", types=("Company",))),
        ranked(
            "apple",
            sense("fruit", "A fruit that people eat", types=("Food",)),
            sense("maker", "Apple Inc. makes phones", types=("Company",)),
        ),
    )


@pytest.mark.parametrize(
    ("options", "links"),
    [
        ({"types": ["company"]}, [("apple", None), ("Acme", "acme")]),
        ({"types": ["Food", "poodle"]}, [("Rex", "rex"), ("apple", "fruit")]),
        ({"types": "animal"}, [("Rex", "rex")]),
        ({"under": "organism"}, [("poodle", "poodle"), ("Rex", "rex")]),
        ({"under": ["poodle"]}, [("poodle", "poodle"), ("Rex", "rex")]),
        ({"under": "dog", "types": ["poodle", "Food"]}, [("Rex", "rex")]),
    ],
)
def test_only_what_is_allowed_is_linked(found, kb, options, links):
    assert found(kb, TEXT, **options) == links


def test_marked_spans_are_kept_and_a_bare_name_takes_an_allowed_sense(marked, kb):
    assert marked(kb, "The [poodle] ate an [apple] from [Acme].", types="Company") == [None, None, "acme"]
    assert marked(kb, "[apple]", types="Company") == ["maker"]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"types": "Compan"}, r'has the type "Compan".\n.*such as "Company"'),
        ({"types": "%"}, 'has the type "%"'),
        ({"under": "cat"}, 'no entity with the id "cat"'),
        ({"under": "Acme"}, 'not a name: "Acme" stands for "acme"'),
    ],
)
def test_what_the_kb_does_not_know_is_refused(kb, options, message):
    with pytest.raises(PrimalError, match=message):
        Linker(KnowledgeBase.open(kb), **options)


def test_a_released_kb_is_said_to_have_no_types(kb, as_format_1, tmp_path):
    with pytest.raises(PrimalError, match="The KB has no types"):
        Linker(KnowledgeBase.open(as_format_1(shutil.copy(kb, tmp_path / "old.kb"))), types="Company")


def test_a_saved_pipeline_keeps_its_restriction(pipeline, kb, tmp_path):
    pipeline(kb, context="prior", under=["dog"]).to_disk(tmp_path)
    doc = spacy.load(tmp_path)(TEXT)
    assert [span.kb_id_ for span in doc.spans["primal"]] == ["poodle", "rex"]


def test_the_commands_restrict(primal, jsonl, kb):
    spans = [{"start": 4, "end": 10, "id": "poodle"}, {"start": 33, "end": 37, "id": None}]
    documents = jsonl([{"text": TEXT, "spans": spans}])
    linked = primal("link", kb, documents, "--context", "prior", "--type", "Company")
    assert [span["id"] for span in json.loads(linked.out)["spans"]] == [None, "acme"]
    figures = primal("evaluate", documents, "--kb", kb, "--context", "prior", "--under", "dog", "--json")
    assert json.loads(figures.out)["prior"]["accuracy"] == 1
    assert "Give --type a type" in primal("link", kb, documents, "--type", "Planet").err
    assert "--under applies only with --kb" in primal("evaluate", documents, "--under", "dog").err
