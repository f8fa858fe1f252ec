from decimal import Decimal
from importlib.resources import files
from typing import get_args

import pyshacl
import pytest
from rdflib import DCTERMS, RDF, RDFS, SKOS, VOID, Graph, Literal, Namespace, URIRef

from kb_builder import build, export, to_graph
from spacy_primal.entries import Measure
from spacy_primal.kb.format import KbInfo
from spacy_primal.kb.writer import write_kb

KB = Namespace("http://example.org/kb/")
ONTOLEX = Namespace("http://www.w3.org/ns/lemon/ontolex#")
PRIMAL = Namespace("urn:spacy-primal:")
FRUIT = URIRef("http://www.wikidata.org/entity/Q89")
APPLE, FRUIT_SENSE, FIRM_SENSE = KB["entry/en/apple"], KB["sense/en/apple/Q89"], KB["sense/en/apple/Q312"]


def shipped(name):
    return Graph().parse(data=files("kb_builder.rdf").joinpath(name).read_text("utf-8"), format="ttl")


def conforms(graph):
    return pyshacl.validate(graph, shacl_graph=shipped("shapes.ttl"))[0]


@pytest.fixture
def graph(kb):
    return to_graph(kb)


def test_an_entry_has_a_form_and_ranked_senses(graph):
    assert graph.value(graph.value(APPLE, ONTOLEX.canonicalForm), ONTOLEX.writtenRep) == Literal("apple", "en")
    assert graph.value(APPLE, PRIMAL.primalSense) == FRUIT_SENSE
    assert graph.value(APPLE, PRIMAL.hasPrimal).value == Decimal("0.9")
    assert {p: o.toPython() for p, o in graph.predicate_objects(FIRM_SENSE)} == {
        RDF.type: str(ONTOLEX.LexicalSense),
        ONTOLEX.reference: str(KB["entity/Q312"]),
        PRIMAL.rank: 2,
        PRIMAL.score: Decimal(repr(2 / 7)),
        PRIMAL.prior: Decimal(repr(2 / 7)),
        PRIMAL.derivedFrom: str(FRUIT_SENSE),
        PRIMAL["count"]: 0,
        PRIMAL.spelling: "Apple",
    }


def test_an_entity_under_many_expressions_has_a_sense_for_each_and_one_description(graph):
    assert len(set(graph.subjects(ONTOLEX.reference, KB["entity/Q312"]))) == 3
    assert set(graph.predicate_objects(KB["entity/Q312"])) == {
        (DCTERMS.identifier, Literal("Q312")),
        (SKOS.definition, Literal("A maker of computers.", "en")),
        (RDFS.label, Literal("Apple Inc.", "en")),
        (PRIMAL["title"], Literal("Apple Inc.", "en")),
        (SKOS.altLabel, Literal("AAPL", "en")),
        (DCTERMS.type, Literal("company")),
        (PRIMAL.givenType, Literal("company", "en")),
    }


def test_an_entity_keeps_its_source_iri_and_a_description_in_each_language(kb):
    graph = to_graph(kb, base="https://my.example/")
    assert {text.language for text in graph.objects(FRUIT, SKOS.definition)} == {"en", "zh-cn"}
    assert all(subject == FRUIT or subject.startswith("https://my.example/") for subject in graph.subjects())


def test_an_entity_has_its_name_as_its_label_in_each_language(graph):
    assert set(graph.objects(FRUIT, RDFS.label)) == {Literal("apple", "en"), Literal("苹果", "zh-cn")}
    assert graph.value(KB["entity/s2"], RDFS.label) == Literal("Springfield, Ohio", "en")
    assert graph.value(KB["entity/s2"], PRIMAL["title"]) is None


WIKIDATA = Namespace("http://www.wikidata.org/entity/")


@pytest.mark.parametrize(
    ("id_", "iri", "given", "as_broader", "as_type"),
    [
        ("Q89", WIKIDATA.Q89, "Q1", URIRef("https://own.test/one"), URIRef("https://own.test/one")),
        ("Q89", WIKIDATA.Q89, "Q2", KB["entity/Q2"], KB["entity/Q2"]),
        ("Q89", WIKIDATA.Q89, "Q5", WIKIDATA.Q5, WIKIDATA.Q5),
        ("Q89", WIKIDATA.Q89, "fruit", KB["entity/fruit"], Literal("fruit")),
        ("Q89", None, "Q5", KB["entity/Q5"], Literal("Q5")),
        ("Q89", "https://en.wikipedia.org/wiki/Apple", "Q5", KB["entity/Q5"], Literal("Q5")),
        ("x", None, "https://far.test/a b", URIRef("https://far.test/a%20b"), URIRef("https://far.test/a%20b")),
        ("x", None, "GO:0008150", KB["entity/GO%3A0008150"], Literal("GO:0008150")),
        ("c12", "https://own.test/c12", "c7", URIRef("https://own.test/c7"), Literal("c7")),
        ("pear", "https://own.test/pear", "fruit", KB["entity/fruit"], Literal("fruit")),
    ],
)
def test_types_and_broader_entities_get_only_iris_that_the_kb_shows(
    make_kb, entry, id_, iri, given, as_broader, as_type
):
    sense = {"id": id_, "iri": iri and str(iri), "types": (given,), "broader": (given,)}
    graph = to_graph(make_kb(entry("a", sense), entry("b", {"id": "Q1", "iri": "https://own.test/one"}, {"id": "Q2"})))
    entity = URIRef(iri or KB[f"entity/{id_}"])
    assert list(graph.subject_objects(SKOS.broader)) == [(entity, as_broader)]
    assert list(graph.subject_objects(DCTERMS.type)) == [(entity, as_type)]


def test_a_broader_entity_has_the_iri_of_the_same_language(make_kb, entry):
    kb = make_kb(
        entry("Obst", {"id": "fruit", "iri": "https://de.test/Obst"}, lang="de"),
        entry("fruit", {"id": "fruit", "iri": "https://en.test/fruit"}),
        entry("pear", {"id": "pear", "broader": ("fruit",)}),
    )
    assert to_graph(kb).value(KB["entity/pear"], SKOS.broader) == URIRef("https://en.test/fruit")


def test_a_sense_that_disagrees_with_its_entity_carries_its_own_description(make_kb, entry):
    graph = to_graph(
        make_kb(entry("a", {"id": "x", "description": "one"}), entry("b", {"id": "x", "description": "two"}))
    )
    assert set(graph.subject_objects(SKOS.definition)) == {
        (KB["entity/x"], Literal("one", "en")),
        (KB["sense/en/b/x"], Literal("two", "en")),
    }
    assert conforms(graph)


def test_no_literal_is_empty(tmp_path, entry):
    sense = {
        "id": "x",
        "description": "",
        "title": "",
        "aliases": ("",),
        "spelling": "",
        "types": ("",),
        "broader": ("",),
        "iri": str(FRUIT),
    }
    write_kb(tmp_path / "bare.kb", [entry("a", sense, basis="label", label_source="")], KbInfo())
    graph = to_graph(tmp_path / "bare.kb")
    assert set(graph.predicate_objects(FRUIT)) == {(DCTERMS.identifier, Literal("x")), (RDFS.label, Literal("a", "en"))}
    assert all(map(str, graph.objects()))
    assert conforms(graph)


def test_an_entity_is_described_once_however_far_apart_its_senses_are(make_kb, entry, tmp_path):
    export(make_kb(*(entry(f"w{i}", {"id": "x"}) for i in range(250))), tmp_path / "kb.nt")
    assert (tmp_path / "kb.nt").read_text().count("About x.") == 1


def test_an_entry_judged_to_have_no_primal_meaning_states_none(graph):
    assert graph.value(KB["entry/en/springfield"], PRIMAL.primalSense) is None
    assert graph.value(KB["sense/en/springfield/s2"], PRIMAL.rank).value == 1


def test_the_graph_says_what_made_it(graph):
    assert graph.value(KB.dataset, RDF.type) == VOID.Dataset
    assert [str(graph.value(KB.dataset, term)) for term in (PRIMAL.model, PRIMAL.scorer)] == ["0123abcd", "hybrid"]
    titles = {str(title) for title in graph.objects(KB.dataset, DCTERMS.source / DCTERMS.title)}
    assert titles == {"wiki.jsonl", "my senses.csv"}
    assert graph.value(APPLE, PRIMAL.basis) == PRIMAL.Model
    assert graph.value(KB["entry/en/newtown"], PRIMAL.basis) == PRIMAL.Label
    assert graph.value(KB["entry/en/newtown"], PRIMAL.labelSource) == Literal("review.csv")


def test_sense_numbers_stay_different_entities(jsonl, tmp_path):
    senses = {"apple": ["a fruit", "a firm"], "bank": ["a shore", "a lender"]}
    records = [
        {"expression": name, "senses": [{"id": i, "description": text} for i, text in enumerate(texts, 1)]}
        for name, texts in senses.items()
    ]
    build(jsonl(records), tmp_path / "numbers.kb")
    assert len(set(to_graph(tmp_path / "numbers.kb").objects(None, ONTOLEX.reference))) == 4


def test_the_vocabulary_defines_exactly_the_terms_in_use(graph):
    used = {term for triple in graph for term in triple if term.startswith(PRIMAL)} - {PRIMAL[""]}
    measures = {PRIMAL[measure.title()] for measure in get_args(Measure)}  # test_popularity.py exports each
    used.add(PRIMAL.unlinkedCount)  # test_learning.py exports it
    assert used | measures | {PRIMAL.Basis} == set(shipped("vocabulary.ttl").subjects(RDFS.comment))


def test_borrowed_terms_exist_in_their_vocabularies(graph):
    for namespace in (DCTERMS, RDF, RDFS, SKOS, VOID):
        used = {term for triple in graph for term in triple if term.startswith(str(namespace))}
        assert used and used <= set(dir(namespace))


def test_exports_meet_the_shapes(graph, root, tmp_path):
    assert conforms(graph)
    lines = (root / "assets/entries/train/zh-things.jsonl").read_text("utf-8").splitlines(keepends=True)
    (tmp_path / "real.jsonl").write_text("".join(lines[:15]), "utf-8")
    build(tmp_path / "real.jsonl", tmp_path / "real.kb")
    assert conforms(to_graph(tmp_path / "real.kb"))


@pytest.mark.parametrize(
    ("subject", "predicate", "value"),
    [
        (APPLE, ONTOLEX.canonicalForm, None),
        (APPLE, RDF.type, None),
        (APPLE, PRIMAL.basis, Literal("model")),
        (APPLE, PRIMAL.primalSense, None),
        (APPLE, PRIMAL.primalSense, FIRM_SENSE),
        (APPLE, PRIMAL.primalSense, KB["sense/en/aapl/Q312"]),
        (APPLE, PRIMAL.hasPrimal, Literal(Decimal("0.2"))),
        (APPLE, PRIMAL.hasPrimal, Literal(Decimal("1.5"))),
        (KB["form/en/apple"], ONTOLEX.writtenRep, None),
        (FIRM_SENSE, ONTOLEX.reference, None),
        (FIRM_SENSE, PRIMAL.rank, Literal(1)),
        (FIRM_SENSE, PRIMAL.rank, Literal(4)),
        (FIRM_SENSE, PRIMAL.prior, Literal(2 / 7)),
        (FIRM_SENSE, PRIMAL.prior, Literal(Decimal("0.9"))),
        (FIRM_SENSE, PRIMAL.score, Literal(Decimal("0.1"))),
        (FIRM_SENSE, PRIMAL.derivedFrom, KB["sense/en/springfield/s1"]),
        (FRUIT, DCTERMS.identifier, None),
        (FRUIT, RDFS.label, None),
        (FRUIT, SKOS.broader, Literal("Q3314483")),
        (FRUIT, SKOS.definition, KB.dataset),
        (KB.dataset, PRIMAL.scorer, Literal(1)),
    ],
)
def test_a_broken_graph_fails_the_shapes(graph, subject, predicate, value):
    graph.remove((subject, predicate, None))
    if value is not None:
        graph.add((subject, predicate, value))
    assert not conforms(graph)
