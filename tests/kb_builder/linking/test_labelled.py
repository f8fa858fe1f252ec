"""The formats of labelled mentions."""

import json

import pytest
import spacy
from hypothesis import given
from hypothesis import strategies as st
from spacy.tokens import DocBin

import kb_builder
from kb_builder import Document, Span
from kb_builder.linking.labelled import as_document, labelled_texts
from spacy_primal import PrimalError


def task(text, accept, answer="accept", **span):
    start = text.index("RX")
    spans = [{"start": start, "end": start + 2, "text": "RX"} | span]
    return {"text": text, "spans": spans, "accept": accept, "answer": answer, "_view_id": "choice"}


def test_prodigys_choices(workshop):
    learning = workshop.build(
        [
            task("One RX came.", ["rx-b"]),
            task("The RX sign.", ["NIL_otherLink"]),
            task("Some RX or other.", ["NIL_ambiguous"]),
            task("A bad RX task.", ["rx-a"], "reject"),
            task("A skipped RX task.", ["rx-a"], "ignore"),
            task("No RX chosen.", []),
        ]
    ).learning
    assert (learning.labels, learning.unused.counts.total()) == (2, 4)
    assert workshop.counts() == {"rx-a": 0, "rx-b": 1}
    assert workshop.links("The RX sign.") == [None]


def test_the_real_prodigy_export(shared, workshop):
    ids = {"Q312545": "Australian tennis player", "Q48226": "American philosopher", "Q215952": "Brazilian footballer"}
    workshop.write_source({"Emerson": ids})
    learning = workshop.build(mentions=shared / "formats/csv/emerson_annotated_text.jsonl").learning
    assert learning.labels == 30 and workshop.counts("Emerson") == dict.fromkeys(ids, 10)


def test_a_span_whose_text_is_not_at_its_offsets_is_refused(workshop):
    with pytest.raises(PrimalError, match='line 1: the span "RX" has the offsets of "X"'):
        workshop.build([task("One RX came.", ["rx-b"], start=5, end=7)])


def test_complete_must_be_true_or_false(workshop):
    with pytest.raises(PrimalError, match=r'line 1: "complete" is .false.'):
        workshop.build([workshop.label("One [RX] came.", "rx-a", complete="false")])


def test_nif(workshop):
    workshop.build([workshop.label("One [RX] came.", "rx-b")])
    kb_builder.link(workshop.kb, workshop.labels, nif := workshop.kb.with_name("labels.ttl"))
    workshop.build(mentions=nif)
    assert workshop.counts() == {"rx-a": 0, "rx-b": 1}


def test_a_doc_bin_gives_entities_and_span_groups(workshop):
    doc = spacy.blank("en")("One RX and a lathe with a spindle, and the RX sign.")
    doc.ents = [doc.char_span(4, 6, "X", "rx-b"), doc.char_span(13, 18, "X")]
    doc.spans["gold"] = [doc.char_span(43, 45, "X", "NIL")]
    doc.user_data["complete"] = True
    DocBin(docs=[doc], store_user_data=True).to_disk(path := workshop.kb.with_name("labels.spacy"))
    learning = workshop.build(mentions=path).learning
    assert (learning.labels, learning.left_alone) == (2, 1)  # the lathe has no verdict
    path.write_bytes(path.read_bytes()[:40])
    with pytest.raises(PrimalError, match="is no DocBin, or is damaged"):
        workshop.build(mentions=path)


@given(st.text(" \nab车", min_size=1), st.data())
def test_a_label_loses_only_the_space_around_it(text, data):
    start = data.draw(st.integers(0, len(text) - 1))
    end = data.draw(st.integers(start + 1, len(text)))
    [read] = labelled_texts([Document(text=text, spans=[Span(start=start, end=end, id="x")])])
    [span] = as_document(read).spans
    assert text[span.start : span.end] == (text[start:end].strip() or text[start:end])
    assert start <= span.start < span.end <= end


def test_evaluate_lists_errors_and_scores_by_threshold(workshop, jsonl, primal):
    workshop.build()
    documents = [
        workshop.label("The metal [lathe] turns the spindle against a cutting tool.", "lathe", complete=True),
        workshop.label("The [lathe] cuts metal with a tool, and its spindle is a shaft.", "lathe"),
        workshop.label("The [gizmo] cuts metal.", "lathe"),
    ]
    arguments = ("evaluate", jsonl(documents, "gold.jsonl"), "--kb", workshop.kb, "--context", "prior")
    figures = json.loads(primal(*arguments, "--json").out)["prior"]
    assert (figures["complete_documents"], figures["complete_p"], figures["complete_r"]) == (1, 0.5, 1)
    assert figures["thresholds"][0] == pytest.approx({"threshold": 0, "p": 2 / 3, "r": 2 / 3, "f": 2 / 3})
    assert [(error["gold"], error["id"]) for error in figures["errors"]] == [(None, "spindle"), ("lathe", None)]
    printed = primal(*arguments).out
    assert "gold.jsonl, line 1: spindle (1.00), and should be no link" in printed and "the [spindle] against" in printed


def test_the_default_threshold_is_not_called_0_where_unmarked_matches_are_judged(workshop, jsonl, primal):
    workshop.build()
    gold = jsonl([workshop.label("The metal [lathe] turns the spindle.", "lathe", complete=True)], "gold.jsonl")
    for threshold in (None, 0):
        rows = kb_builder.evaluate_linking(gold, workshop.kb, threshold=threshold)["fast"]["thresholds"]
        assert rows[0]["threshold"] == threshold
    assert "| default " in primal("evaluate", gold, "--kb", workshop.kb).out


def test_a_higher_threshold_loses_the_doubtful_links(workshop, jsonl):
    workshop.build()
    gold = jsonl([*workshop.sentences(2), workshop.label("A [lathe] here.", "lathe")], "gold.jsonl")
    rows = kb_builder.evaluate_linking(gold, workshop.kb, contexts="prior")["prior"]["thresholds"]
    assert (rows[0]["p"], rows[0]["r"]) == pytest.approx((2 / 3, 2 / 3))
    assert (rows[-1]["p"], rows[-1]["r"]) == pytest.approx((1, 1 / 3))


def test_evaluate_warns_of_documents_that_the_kb_learned_from(workshop, primal):
    workshop.build(workshop.sentences(4))
    assert "has learned from 4 of the 4 documents" in primal("evaluate", workshop.labels, "--kb", workshop.kb).err
