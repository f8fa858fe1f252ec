"""Labelled mentions through updates, interruptions and exports."""

import json
import logging
import sqlite3
from contextlib import closing

import pytest
from msgspec.structs import replace

import kb_builder
from spacy_primal import KnowledgeBase, PrimalError
from spacy_primal.kb.labels import learned_in, revising
from spacy_primal.linking.fast import model
from spacy_primal.linking.fast.weights import bundled_weights


@pytest.fixture
def documents(workshop):
    return [*workshop.sentences(40), workshop.label("Zanzibar cut the metal on a [turning engine].", "lathe")]


def test_an_update_keeps_what_was_learned_as_a_fresh_build_would_learn_it(workshop, documents):
    workshop.build(documents)
    workshop.write_source(workshop.SENSES | {"anvil": {"anvil": "A block on which metal is hammered."}})
    summary = workshop.build(update=True)
    assert (summary.learning.kept, summary.unchanged) == (41, 2)
    assert workshop.accuracy() == 1
    with KnowledgeBase.open(workshop.kb) as kb:
        updated = list(kb), kb.entity("lathe")
    workshop.build(documents)
    with KnowledgeBase.open(workshop.kb) as kb:
        assert updated == (list(kb), kb.entity("lathe"))


def test_labels_that_are_given_again_count_once_and_a_later_one_overrides(workshop):
    first, second = (workshop.label(text, "rx-a") for text in ("One [RX] is here.", "The [RX] is there."))
    workshop.build([first, first])
    assert workshop.counts() == {"rx-a": 1, "rx-b": 0}
    workshop.build([first, second], update=True)
    assert workshop.counts() == {"rx-a": 2, "rx-b": 0}
    workshop.build([second, workshop.label("The [RX] is there.", "rx-b")], update=True)
    assert workshop.counts() == {"rx-a": 1, "rx-b": 1}


def test_a_name_goes_with_the_label_that_gave_it(workshop):
    workshop.build([workshop.label("We use a [turning engine] here.", "lathe")])
    workshop.build([workshop.label("We use a [turning engine] here.", None)], update=True)
    with KnowledgeBase.open(workshop.kb) as kb:
        assert "turning engine" not in kb and kb.entity("lathe").aliases == ()


def test_labels_wait_for_an_entity_that_the_source_has_lost(workshop, documents):
    workshop.build(documents)
    workshop.write_source({"RX": {"rx-b": "The second unit."}})
    workshop.build(update=True)
    assert workshop.counts() == {"rx-b": 20}
    workshop.write_source(workshop.SENSES)
    workshop.build(update=True)
    assert workshop.counts() == {"rx-a": 20, "rx-b": 20} and workshop.counts("turning engine") == {"lathe": 1}


def test_a_fresh_build_says_what_it_forgets(workshop, documents, primal):
    workshop.build(documents)
    done = primal("build", workshop.source, "-o", workshop.kb)
    assert "has learned from 41 labelled mentions" in done.err and "--mentions" in done.err
    assert workshop.counts() == {"rx-a": None, "rx-b": None}


def test_under_other_weights_counts_and_names_stay_and_contexts_are_set_aside(workshop, documents, primal, caplog):
    workshop.build(documents)
    with closing(sqlite3.connect(workshop.kb)) as db, db:
        db.execute("UPDATE learned_kinds SET fingerprint = 'older'")
    with caplog.at_level(logging.WARNING):
        assert workshop.accuracy() < 0.8
    assert "--mentions" in caplog.text
    assert "--mentions" in primal("build", workshop.source, "-o", workshop.kb, "--update").err
    assert workshop.counts() == {"rx-a": 20, "rx-b": 20} and workshop.counts("turning engine") == {"lathe": 1}
    workshop.build(documents, update=True)
    assert workshop.accuracy() == 1


@pytest.mark.parametrize("suffix", ["jsonl", "csv", "ttl"])
def test_exports_carry_counts_and_names_and_like_the_kb_hold_no_text(workshop, documents, suffix):
    complete = [workshop.label(f"Order {n}: a [lathe] with a spindle.", "lathe", complete=True) for n in range(3)]
    workshop.build(documents + complete)
    export = workshop.kb.with_name(f"export.{suffix}")
    kb_builder.export(workshop.kb, export)
    for content in (workshop.kb.read_bytes().lower(), export.read_bytes().lower()):
        assert not any(word.encode() in content for word in ("zanzibar", "harbour", "hospital"))
    kb_builder.build(export, workshop.kb)
    assert workshop.counts() == {"rx-a": 20, "rx-b": 20}
    assert workshop.links("The turning engine has a spindle.", context="prior") == ["lathe"]


def test_a_build_that_stops_while_it_learns_leaves_the_old_kb_and_can_go_on(workshop, documents, monkeypatch):
    class Stop(kb_builder.Progress):
        def track(self, items, step, total=None):
            if step == "Learning" and total == len(documents):
                raise KeyboardInterrupt
            return iter(items)

    workshop.build(documents)
    whole = workshop.kb.read_bytes()
    with KnowledgeBase.open(workshop.kb) as kb:
        entries = list(kb), kb.entity("lathe")
    monkeypatch.setattr("spacy_primal.kb.writer._SECONDS_BETWEEN_SAVES", 0)
    with pytest.raises(KeyboardInterrupt):
        workshop.build(documents, progress=Stop())
    assert workshop.kb.read_bytes() == whole
    assert workshop.build(documents).resumed
    with KnowledgeBase.open(workshop.kb) as kb:
        assert entries == (list(kb), kb.entity("lathe"))


def test_a_wrong_offset_is_refused_before_any_ranking(workshop):
    workshop.source.write_text("")
    with pytest.raises(PrimalError, match=r"labels.jsonl, line 2: the span from 4 to 90 is outside"):
        workshop.build([{"text": "fine"}, {"text": "The lathe.", "spans": [{"start": 4, "end": 90, "id": "lathe"}]}])


def test_a_file_with_no_labels_is_noted_and_teaches_nothing(workshop, primal):
    workshop.labels.write_text("")
    done = primal("build", workshop.source, "-o", workshop.kb, "--mentions", workshop.labels)
    assert done.status == 0 and 'has an "id"' in done.err


def test_damage_to_what_was_learned_is_an_error_that_keeps_the_file(workshop, documents):
    workshop.build(documents)
    with closing(sqlite3.connect(workshop.kb)) as db, db:
        db.execute("UPDATE learned SET value = substr(value, 1, 99) WHERE entry = 0")
    for attempt in (lambda: workshop.links("An RX."), lambda: workshop.build(update=True)):
        with pytest.raises(PrimalError, match="is damaged"):
            attempt()


def retraction(document):
    [span] = document["spans"]
    return document | {"spans": [{"start": span["start"], "end": span["end"], "retract": True}]}


def test_a_label_is_taken_back_by_a_retraction_and_not_by_a_span_without_an_id(workshop):
    first, second = workshop.label("One [RX] is here.", "rx-a"), workshop.label("We use a [turning engine].", "lathe")
    workshop.build([first, second])
    workshop.build([first | {"spans": [{"start": 4, "end": 6}]}, retraction(second)], update=True)
    assert workshop.counts() == {"rx-a": 1, "rx-b": 0}
    with KnowledgeBase.open(workshop.kb) as kb:
        assert "turning engine" not in kb
    workshop.build([first, retraction(first)], update=True)
    assert workshop.counts() == {"rx-a": None, "rx-b": None}
    workshop.build([retraction(first), first], update=True)
    assert workshop.counts() == {"rx-a": 1, "rx-b": 0}


def test_the_trial_of_an_update_starts_from_what_the_kb_had_learned(workshop):
    workshop.build(workshop.sentences(60))
    assert workshop.build(workshop.sentences(60, seed=2), update=True).learning.held_out.accuracy_before == 1


def test_a_refit_keeps_the_weights_of_which_the_new_labels_say_nothing(workshop):
    def bias():
        with KnowledgeBase.open(workshop.kb) as kb:
            return learned_in(kb).weight_shifts.get("bias")

    text = "The metal [lathe] turns {} parts against a cutting tool."
    workshop.build([workshop.label(text.format(n), "lathe" if n % 4 else None) for n in range(30)])
    before = bias()
    assert workshop.build(workshop.sentences(60), update=True).learning.has_weights
    assert before and bias() == before


def test_what_was_learned_outlives_a_refit_that_adds_and_drops_signals(workshop, documents, monkeypatch):
    workshop.build(documents)
    with KnowledgeBase.open(workshop.kb) as kb:
        learned = learned_in(kb)
    shifts = {name: shift for name, shift in learned.weight_shifts.items() if name != "topic"} | {"dropped": 1}
    with revising(workshop.kb) as revision:
        revision.store(replace(learned, weight_shifts=shifts))
    monkeypatch.setattr(model, "bundled_weights", lambda name: {k: 0.8 * w for k, w in bundled_weights(name).items()})
    assert workshop.accuracy() == 1
    workshop.build(workshop.sentences(60, seed=2), update=True)
    assert workshop.accuracy() == 1


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16", "cp1252"])
def test_the_named_encoding_applies_to_labels_that_are_not_unicode(workshop, encoding):
    line = json.dumps(workshop.label("The café has a [tour à métaux].", "lathe"), ensure_ascii=False)
    workshop.labels.write_text(line, encoding)
    workshop.build(mentions=workshop.labels, encoding="cp1252")
    assert workshop.counts("tour à métaux") == {"lathe": 1}


def test_bad_records_are_counted_and_passed_over_with_skip_bad(workshop):
    good = workshop.label("One [RX] is here.", "rx-a")
    outside, shifted = ({"text": "An RX.", "spans": [{"start": 2, "end": end, "text": "RX"}]} for end in (40, 4))
    learning = workshop.build([outside, shifted, {"text": 5}, good], skip_bad=True).learning
    assert (learning.labels, learning.unused.counts.total()) == (1, 3)
    assert "labels.jsonl, line 2: the span" in "\n".join(learning.lines())


@pytest.mark.parametrize(
    ("suffix", "written"), [("jsonl", '"unlinked_count":3'), ("csv", ",1,3\n"), ("ttl", "primal:unlinkedCount 3")]
)
def test_exports_count_the_mentions_that_deserved_no_link(workshop, suffix, written):
    workshop.build([workshop.label(f"Order {n}: a [spindle].", None) for n in range(3)])
    kb_builder.export(workshop.kb, export := workshop.kb.with_name(f"export.{suffix}"))
    assert export.read_text().count(written) == 1


def test_a_fresh_build_with_other_labels_says_what_it_forgets(workshop, documents, primal):
    workshop.build(documents)
    command = ("build", workshop.source, "-o", workshop.kb, "--mentions", workshop.labels)
    assert "does not keep" not in primal(*command).err
    workshop.labels.write_text(json.dumps(documents[-1]))
    assert "has learned from 40 labelled mentions" in primal(*command).err


def test_a_span_may_have_its_id_as_kb_id(workshop):
    workshop.build([{"text": "One RX is here.", "spans": [{"start": 4, "end": 6, "kb_id": "rx-b"}]}])
    assert workshop.counts() == {"rx-a": 0, "rx-b": 1}
