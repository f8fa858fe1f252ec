import json
from pathlib import Path

import pytest

from kb_builder import Document, LinkingFigures, LinkSummary, Progress, Span, build, evaluate_linking, export, link
from spacy_primal import KnowledgeBase, PrimalError

SENSES = [
    {"id": "shore", "description": "the land beside a river"},
    {"id": "lender", "description": "a business that keeps money and makes loans"},
]
LOAN = "The bank lent them money."


@pytest.fixture(scope="module")
def kb(tmp_path_factory):
    source = tmp_path_factory.mktemp("link") / "entries.jsonl"
    source.write_text(json.dumps({"expression": "bank", "lang": "en", "primal": "shore", "senses": SENSES}))
    build(source, path := source.with_suffix(".kb"))
    return path


@pytest.fixture(autouse=True)
def in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def ids(documents):
    return [[span.id for span in document.spans] for document in documents]


def test_files_give_the_documents_that_the_command_prints(kb, primal):
    Path("news.txt").write_text(f"{LOAN}\nNothing.\n")
    documents = list(link(kb, "news.txt"))
    assert ids(documents) == [["lender"], []]
    printed = primal("link", kb, "news.txt").out
    assert [document.to_dict() for document in documents] == list(map(json.loads, printed.splitlines()))


def test_an_output_is_written_at_once_and_summed_up(kb):
    class Notes(Progress, list):
        note = list.append

    texts = [LOAN, {"text": LOAN, "spans": [{"start": 0, "end": 3}]}, {"text": "Die Bank", "lang": "de"}]
    summary = link(kb, texts=texts, output="linked.jsonl", progress=(notes := Notes()))
    assert summary == LinkSummary(documents=3, mentions=2, links=1, in_other_languages=1)
    assert Path("linked.jsonl").read_text().count('"id":"lender"') == 1
    assert "1 document in another language" in notes[0]


def test_nif_is_written_by_the_suffix(kb):
    link(kb, texts=LOAN, output="linked.ttl", base="https://example.com/mine/")
    assert "<https://example.com/mine/entity/lender>" in Path("linked.ttl").read_text()


def test_strings_dicts_and_documents_link_alike_and_are_left_unchanged(kb):
    record = {"text": LOAN, "id": 7, "spans": [{"start": 4, "end": 8, "note": "x"}]}
    before, document = json.dumps(record), Document(text=LOAN, spans=[Span(start=4, end=8)])
    linked = list(link(kb, texts=iter([LOAN, record, document])))
    assert ids(linked) == [["lender"]] * 3
    assert (linked[1].extra, linked[1].spans[0].extra) == ({"id": 7}, {"note": "x"})
    assert (json.dumps(record), document.spans[0].confidence) == (before, None)


@pytest.mark.parametrize("one", [LOAN, {"text": LOAN}, Document(text=LOAN)])
def test_one_text_needs_no_list(kb, one):
    assert ids(link(kb, texts=one)) == [["lender"]]


def test_a_text_is_never_taken_for_a_path_and_blank_ones_keep_their_place(kb):
    Path("bank").write_text("Nothing.")
    assert ids(link(kb, texts=["", "bank"], context="prior")) == [[], ["shore"]]
    assert ids(link(kb, "bank")) == [[]]
    assert list(link(kb, texts=[])) == []


@pytest.mark.parametrize("given", [LOAN, [LOAN * 100], {"text": LOAN}, [{"text": LOAN}], Document(text=LOAN), ""])
def test_a_text_in_the_place_of_a_path_is_pointed_to_texts(kb, given):
    with pytest.raises(PrimalError, match="as `texts=`") as raised:
        link(kb, given)
    assert len(str(raised.value)) < 200


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({}, "one of `sources=` and `texts=`"),
        ({"sources": "a.txt", "texts": LOAN}, "one of `sources=` and `texts=`"),
        ({"texts": LOAN, "encoder": "any"}, "Change `context=`, or leave out `encoder=`"),
        ({"texts": LOAN, "context": "prior", "space": "any"}, "leave out `space=`"),
        ({"texts": LOAN, "lang": "de"}, "Correct `lang=`"),
        ({"texts": LOAN, "output": "linked.csv"}, "JSON Lines, not .csv"),
    ],
)
def test_a_wrong_argument_is_refused_before_any_iteration(kb, arguments, message):
    with pytest.raises(PrimalError, match=message):
        link(kb, **arguments)


@pytest.mark.parametrize(
    "bad",
    [
        float("nan"),
        None,
        {"body": LOAN},
        {"text": "a", "spans": [{"start": 0, "end": 2}]},
        {"text": "a", "x": object()},
    ],
)
def test_a_bad_text_is_named_by_its_index_and_nothing_is_written(kb, bad):
    with pytest.raises(PrimalError, match=r"^texts\[1\]: "):
        link(kb, texts=[LOAN, bad], output="linked.jsonl")
    assert list(Path().iterdir()) == []


def test_an_open_kb_stays_open_and_is_not_overwritten(kb):
    with KnowledgeBase.open(kb) as opened:
        assert ids(link(opened, texts=LOAN)) == [["lender"]]
        with pytest.raises(PrimalError, match="would destroy the input"):
            link(opened, texts=LOAN, output=kb)
        assert "bank" in opened


def test_linking_figures_have_the_keys_that_their_type_declares(kb, jsonl):
    labelled = jsonl([{"text": LOAN, "spans": [{"start": 4, "end": 8, "id": "lender"}]}])
    with KnowledgeBase.open(kb) as opened:
        figures = evaluate_linking(labelled, opened, contexts="prior")
    assert set(figures["prior"]) == set(LinkingFigures.__annotations__)
    assert (list(figures), figures["prior"]["accuracy"], figures["prior"]["mention_r"]) == (["prior"], 0, 1)


def test_an_export_says_what_it_wrote(kb):
    summary = export(kb, "bank.nt.gz")
    assert (summary.format, summary.entries, summary.senses) == ("nt", 1, 2)
