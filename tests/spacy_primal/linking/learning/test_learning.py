"""What a KB learns from labelled mentions."""

from math import exp

import numpy as np
import pytest
import spacy
from spacy.tokens import Span

from spacy_primal import KnowledgeBase, Linker
from spacy_primal.kb.labels import learned_in
from spacy_primal.linking import encoder
from spacy_primal.linking.fast.explanation import explain
from spacy_primal.linking.learning import fitting
from spacy_primal.linking.learning.texts import labelled_doc


def shifts(workshop):
    with KnowledgeBase.open(workshop.kb) as kb:
        return learned_in(kb).weight_shifts


def test_contexts_tell_apart_senses_whose_descriptions_do_not(workshop):
    workshop.build()
    assert workshop.accuracy() < 0.8
    held_out = workshop.build(workshop.sentences(60)).learning.held_out
    assert workshop.accuracy() == 1
    assert 10 <= held_out.labels <= 12 and held_out.accuracy_before < held_out.accuracy_after


@pytest.mark.parametrize("context", ["fast", "prior"])
@pytest.mark.parametrize("usual", ["rx-a", "rx-b"])
def test_the_sense_that_is_always_meant_wins_in_a_new_text(workshop, usual, context):
    workshop.build(
        [workshop.label(f"See the [RX] on page {n}, {word}.", usual) for n, word in enumerate("abcdefghijkl")]
    )
    assert workshop.links("Yesterday we ordered another RX from them.", context=context) == [usual]
    assert workshop.counts()[usual] == 12


@pytest.mark.parametrize("answer", ["rx-a", "rx-b", None])
def test_one_correction_holds_for_its_own_sentence_and_leaves_others(workshop, answer):
    other = "The lathe has a spindle of steel."
    workshop.build()
    before = workshop.links(other)
    workshop.build([workshop.label("Our second [RX] arrived on Monday.", answer)])
    assert workshop.links("Our second RX arrived on Monday.") == [answer]
    assert workshop.links(other) == before == ["lathe", "spindle"]


@pytest.mark.parametrize("context", ["fast", "prior"])
def test_a_complete_document_teaches_which_matches_to_leave_alone(workshop, context):
    text = "The metal lathe turns the spindle against a cutting tool."
    documents = [workshop.label(f"Order {n}: a [lathe] with a spindle.", "lathe") for n in range(15)]
    assert workshop.build(documents).learning.left_alone == 0
    assert workshop.links(text, context=context) == ["lathe", "spindle"]
    assert workshop.build([each | {"complete": True} for each in documents]).learning.left_alone == 15
    assert workshop.links(text, context=context) == ["lathe", None]


def test_a_name_that_the_kb_lacked_is_found_and_listed(workshop):
    summary = workshop.build([workshop.label("We cut the metal on a [turning\nengine] today.", "lathe")])
    assert (summary.learning.names, summary.kb.entries, summary.ranked) == (1, 4, 3)
    assert workshop.links("Two turning engines cut the metal.", context="prior") == ["lathe"]
    with KnowledgeBase.open(workshop.kb) as kb:
        assert kb.entity("lathe").aliases == ("turning engine",)
        assert len(list(kb)) == 4


def test_a_known_expression_gains_a_sense_last_in_rank(workshop):
    workshop.build([workshop.label("We cut the metal on the [RX] today.", "lathe")])
    with KnowledgeBase.open(workshop.kb) as kb:
        senses = kb.lookup("RX").senses
    assert senses[-1].id == "lathe" and senses[-1].score == 0
    assert sum(sense.prior for sense in senses) == pytest.approx(1)


def test_a_new_name_does_not_hide_the_entry_whose_plural_it_is(workshop):
    workshop.build([workshop.label("They nicknamed the machine [spindles] last year.", "lathe")])
    assert workshop.counts("spindles") == {"lathe": 1, "spindle": 0}


def test_an_abbreviation_that_its_text_defines_does_not_become_a_name(workshop):
    workshop.write_source({"turret lathe": {"turret": "A lathe that turns metal with several cutting tools."}})
    learning = workshop.build([workshop.label("A turret lathe (TL) cuts metal. The [TL] is fast.", "turret")]).learning
    assert (learning.labels, learning.names) == (1, 0)


def test_labels_that_cannot_be_used_are_counted_with_their_lines(workshop):
    documents = [
        workshop.label("The [lathe] turns.", "lathe"),
        workshop.label("The [lathe] stops.", "Q404"),
        workshop.label("The l[athe t]urns again.", "lathe"),
        workshop.label("The [" + "very " * 30 + "old machine] turns.", "lathe"),
        workshop.label("The [kettle] boils.", None),
    ]
    learning = workshop.build(documents).learning
    assert (learning.labels, learning.names, learning.unused.counts.total()) == (1, 0, 4)
    text = "\n".join(learning.lines())
    assert 'labels.jsonl, line 2: "lathe" from 4 to 9, with the id "Q404"' in text
    assert 'labels.jsonl, line 3: "athe t"' in text


def test_shifted_offsets_in_chinese_give_no_name(workshop):
    workshop.source.write_text(
        '{"expression": "车床", "lang": "zh", "senses": [{"id": "C", "description": "机床"}]}', "utf-8"
    )
    learning = workshop.build(
        [workshop.label("这台车[床很]旧。", "C"), workshop.label("这台[旋床]很旧。", "C")]
    ).learning
    assert (learning.names, dict(learning.unused.counts)) == (1, {"with offsets that cut a word or a name": 1})
    assert workshop.counts("旋床") == {"C": 1}


def test_corrections_alone_do_not_turn_the_signals_round(workshop):
    senses = {"ward": "A room of a hospital, where nurses care for patients.", "ship": "A cargo vessel on the ocean."}
    workshop.write_source({"RX": {"rx-a": senses["ward"], "rx-b": senses["ship"]}})
    workshop.build(workshop.sentences(60))
    assert "topic" in shifts(workshop)
    workshop.write_source({"RX": {"rx-b": senses["ward"], "rx-a": senses["ship"]}})
    workshop.build(workshop.sentences(60))
    assert "topic" not in shifts(workshop)


def test_labels_that_all_have_links_leave_the_odds_of_linking_other_matches(workshop):
    def chance_of_link():
        linker = Linker(workshop.kb)
        return 1 - explain(linker, "A spindle of wool lay on the floor.")[0].missing

    workshop.build()
    before = chance_of_link()
    workshop.build(workshop.sentences(60))
    assert "bias" not in shifts(workshop) and shifts(workshop)["marked"] > 0
    assert chance_of_link() == pytest.approx(before, abs=0.15)


def test_an_explanation_adds_up_with_the_labels_signals(workshop):
    workshop.build([*workshop.sentences(60), workshop.label("The [RX] symbol is on the prescription.", None)])
    [explained] = explain(Linker(workshop.kb), "The nurse took the RX to a patient.")
    first, second = explained.senses
    assert first.signals["like_labels"] > 0.1
    lead = sum(first.signals.values()) - sum(second.signals.values())
    assert exp(lead) == pytest.approx(first.probability / second.probability, rel=1e-3)
    assert exp(sum(explained.link_signals.values())) == pytest.approx(1 / explained.missing - 1, rel=1e-3)


def test_the_encoders_model_reads_the_labels_too(workshop, monkeypatch):
    def no_opinion(self, passages):
        return [np.zeros((3, len(mention.candidates.priors))) for passage in passages for mention in passage.mentions]

    monkeypatch.setattr(encoder, "SentenceEncoder", lambda *_: None)
    monkeypatch.setattr(encoder, "TokenVectors", lambda *_: None)
    monkeypatch.setattr(encoder.EncoderReader, "signals", no_opinion)
    workshop.build(workshop.sentences(60))
    assert workshop.accuracy(context="sentence-transformers") == 1


def test_the_repeats_in_one_document_do_not_refit_the_weights(workshop):
    text = "The metal lathe turns a spindle. " * 40
    spans = [{"start": at + 10, "end": at + 15, "id": "lathe"} for at in range(0, len(text), 33)]
    assert not workshop.build([{"text": text, "spans": spans, "complete": True}]).learning.has_weights


def test_a_correction_holds_against_a_recognizers_wrong_label(workshop):
    workshop.write_source({"Emerson": {"poet": "American philosopher, essayist and poet (1803–1882)."}})
    document = workshop.label("In 1836 [Emerson] published Nature.", "poet")
    document["spans"][0]["label"] = "ORG"
    workshop.build()
    assert workshop.links(document) == [None]
    workshop.build([document])
    assert workshop.links(document) == ["poet"]


def test_errors_beyond_those_of_a_random_sample_count_for_little(workshop):
    senses = {"rx-a": "A room of a hospital, where nurses care for patients.", "rx-b": "A cargo vessel on the ocean."}
    workshop.write_source({"RX": senses})
    documents = workshop.sentences(100)
    for document in documents[60:]:
        document["spans"][0]["id"] = {"rx-a": "rx-b", "rx-b": "rx-a"}[document["spans"][0]["id"]]
    workshop.build(documents)
    weighed = shifts(workshop)["topic"]
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(fitting, "_OVERCONFIDENCE", 1000)
        workshop.build(documents)
    assert shifts(workshop)["topic"] < weighed


def test_a_corrected_entity_outweighs_the_link_that_a_span_group_still_has():
    doc = spacy.blank("en")("An RX")
    doc.ents, doc.spans["primal"] = [Span(doc, 1, 2, "UNIT", kb_id="right")], [Span(doc, 1, 2, kb_id="stale")]
    assert labelled_doc(doc, "en", "here").labels[3, 5].id == "right"
