import json
from math import exp

import pytest

from spacy_primal import KnowledgeBase, Linker, PrimalError
from spacy_primal.linking.fast.explanation import explain


def test_the_signals_add_up_to_the_probabilities_and_the_telling_word_is_named(apple_kb):
    (found,) = explain(Linker(KnowledgeBase.open(apple_kb)), "They sat on the bank of the river.")
    first, second = found.senses
    assert (found.id, found.words[0].word, found.confidence) == ("shore", "river", pytest.approx(first.probability))
    lead = sum(first.signals.values()) - sum(second.signals.values())
    assert exp(lead) == pytest.approx(first.probability / second.probability, rel=1e-4)
    assert exp(sum(found.link_signals.values())) == pytest.approx((1 - found.missing) / found.missing, rel=1e-4)


def test_it_says_why_there_is_no_link(kb_of, ranked):
    kb = kb_of(ranked("apple", ("company", "Apple Inc. is an American technology company.")))
    (found,) = explain(Linker(KnowledgeBase.open(kb)), "She ate an apple.")
    assert "→ no link" in str(found) and found.link_signals["only_names"] < 0
    assert "ate" in [each.word for each in found.words]


def test_a_bare_word_is_left_to_the_prior(apple_kb):
    (found,) = explain(Linker(KnowledgeBase.open(apple_kb)), "bank")
    assert found.id == "lender" and "the prior decides" in str(found)


def test_another_context_model_is_refused(apple_kb):
    with pytest.raises(PrimalError, match="only the context model"):
        explain(Linker(KnowledgeBase.open(apple_kb), context="prior"), "bank")


def test_the_command_needs_no_space(apple_kb, primal):
    text = "The bank lent them money for an apple."
    assert "bank [4:8] → lender" in primal("explain", apple_kb, text).out
    (line,) = primal("explain", apple_kb, text, "--mention", "bank", "--json").out.splitlines()
    assert json.loads(line)["senses"][0]["id"] == "lender"


@pytest.mark.parametrize("expression", [None, "CKD"])
def test_it_gives_the_link_that_the_texts_own_abbreviation_decides(kb_of, ranked, expression):
    kb = kb_of(
        ranked("completely knocked down", ("kit", "A way to ship a vehicle in parts.")),
        ranked("CKD", ("disease", "A lasting loss of kidney function.")),
    )
    text = "Doctors say completely knocked down (CKD) of a patient whose kidneys fail, and treat CKD by dialysis."
    linker = Linker(KnowledgeBase.open(kb))
    last, linked = explain(linker, text, expression)[-1], linker(text)[-1]
    assert (last.start, last.id) == (linked.start, linked.sense and linked.sense.id) and last.id != "disease"
