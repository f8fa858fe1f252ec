import pytest
from spacy.tokens import DocBin

from kb_builder import link
from spacy_primal import KnowledgeBase
from spacy_primal.kb.near_names import NearSearch
from spacy_primal.text import simplify

NAMES = (
    *("Australia", "Iran", "Barack Obama", "Massachusetts", "type 2 diabetes", "Henry VIII", "vitamin D", "Slovenia"),
    *("Georgia", "Rick Baker", "syndicate", "中共北京市委"),
    *("Harvard University", "United States", "horse", "中华人民共和国", "第二次世界大战", "北京大学", "湖南省"),
)


@pytest.fixture(scope="module")
def kb(kb_of):
    return kb_of(*NAMES)


def linked(kb, name, **options):
    [document] = link(kb, texts={"text": name, "spans": [{"start": 0, "end": len(name)}]}, **options)
    return document.spans[0]


def entity(pipeline, kb, text, end):
    nlp = pipeline(kb, mentions="ents")
    doc = nlp.make_doc(text)
    doc.ents = [doc.char_span(0, end, "NAME")]
    return nlp(doc).spans["primal"][0]


@pytest.mark.parametrize("context", ["prior", "fast"])
@pytest.mark.parametrize(
    ("written", "meant"),
    [
        ("Barack Obamma", "Barack Obama"),
        ("Massachusets", "Massachusetts"),
        ("Obama, Barack", "Barack Obama"),
        ("Harvard Univeristy", "Harvard University"),
        ("type 2 daibetes", "type 2 diabetes"),
    ],
)
def test_a_slip_is_linked_and_shown_as_near(kb, written, meant, context):
    span = linked(kb, written, context=context)
    [near] = span.near_names
    assert (span.id, span.expression, near["expression"], near["ids"]) == (meant, None, meant, [meant])
    assert 0.5 < span.confidence <= near["chance"] < 1


@pytest.mark.parametrize(
    "written",
    [
        "Austria",
        "Slovakia",
        "Iraq",
        "type 1 diabetes",
        "Henry VII",
        "vitamin C",
        "house",
        "Georgian",
        "syndicated",
        "Rick Bauer",
        "中共南京市委",
        "第一次世界大战",
        "南京大学",
        "河南省",
    ],
)
def test_another_name_is_listed_and_not_linked(kb, written):
    span = linked(kb, written, context="prior")
    assert (span.id, len(span.near_names)) == (None, 1)
    assert span.near_names[0]["chance"] < 0.5


@pytest.mark.parametrize("written", ["Austin", "1984", "x", "Iran" * 100, "a\0b"])
def test_a_name_like_none_has_no_near_names(kb, written):
    assert linked(kb, written).to_dict() == {"start": 0, "end": len(written), "id": None, "confidence": 0}


@pytest.mark.parametrize(
    ("written", "meant"),
    [("Masachusets", "Massachusetts"), ("type 2 diabetis", "type 2 diabetes"), ("中华人民共合国", "中华人民共和国")],
)
def test_a_doubtful_slip_is_listed(kb, written, meant):
    [near] = linked(kb, written).near_names
    assert (near["expression"], near["chance"] > 0.05) == (meant, True)


def test_linking_the_output_again_gives_the_same(kb):
    first = [d.to_dict() for d in link(kb, texts={"text": "Iraq", "spans": [{"start": 0, "end": 4}]})]
    assert [d.to_dict() for d in link(kb, texts=first)] == first


def test_the_pipe_links_an_entity_with_a_slip(pipeline, kb):
    span = entity(pipeline, kb, "the United Staets voted", 17)
    assert (span.kb_id_, span._.entity["id"], span.doc.ents[0].kb_id_) == ("United States",) * 3
    assert [sense["near"] for sense in span._.senses] == ["United States"]


def test_the_pipe_lists_near_senses_without_a_link_and_a_doc_bin_keeps_them(pipeline, kb):
    doc = entity(pipeline, kb, "Iraq voted", 4).doc
    [doc] = DocBin(docs=[doc], store_user_data=True).get_docs(doc.vocab)
    [span] = doc.spans["primal"]
    [sense] = span._.senses
    assert (span.kb_id_, span._.primal, span._.entity, sense["near"]) == ("", None, None, "Iran")
    assert span._.confidence == sense["near_chance"] < 0.5


def test_unmarked_text_gets_no_near_names(pipeline, kb):
    doc = pipeline(kb)("We drove to Massachusets.")
    assert not doc.spans["primal"]


def test_a_released_kb_has_near_names(root):
    with KnowledgeBase.open(path := root / "tests/released/format-1/glossary.kb") as old:
        name = max((entry.expression for entry in old), key=len)
        assert old.near_names(name[1:])[0] == linked(path, name[1:]).near_names[0]["expression"] == name


@pytest.mark.parametrize("written", ["zabcd", "mbcd", "abcd", "mabdc", "ambcd", "mabcdz", "cd mab"])
def test_a_narrow_search_finds_each_kind_of_slip_among_crowded_keys(kb_of, written):
    crowd = [f"{start}{number:02}---" for start in ("m", "ma", "mab", "mabc", "mabcd", "z") for number in range(30)]
    with KnowledgeBase.open(
        kb_of("mabcd", "mab cd", *crowd, *{simplify(chr(c)) for c in range(0x4E00, 0x4F00)})
    ) as store:
        assert {"mabcd", "mab cd"} & set(NearSearch(store.connection.query, 48).slips(written))


def test_suggestions_keep_to_a_language(kb_of, ranked):
    with KnowledgeBase.open(kb_of(ranked("pomme", "a", lang="fr"), ranked("comme", "b", lang="en"))) as store:
        assert (store.near_names("homme", "fr"), len(store.near_names("homme", limit=1))) == (["pomme"], 1)
