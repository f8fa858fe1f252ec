import numpy as np
import pytest

from spacy_primal import KnowledgeBase, Linker, Passage
from spacy_primal.linking.fast.training.weighing import NO_LINK, LabelledSignals, fit_weights
from spacy_primal.linking.pipe.resources import STARTER_KB


def test_the_fit_finds_the_weights_that_made_the_answers():
    random, count = np.random.default_rng(0), 20_000
    good, known, hint = random.normal(size=(count, 3)), random.normal(size=(count, 3)), random.normal(size=count)
    scores = 2 * good + known
    link_scores = 0.5 * np.log(np.exp(scores).mean(axis=1)) - hint
    chosen = (scores + random.gumbel(size=scores.shape)).argmax(axis=1)
    answers = np.where(link_scores + random.logistic(size=count) > 0, chosen, NO_LINK)
    senses, link = {"good": good.ravel(), "known": known.ravel()}, {"fit": np.zeros(count), "hint": hint}
    data = LabelledSignals(senses, link, np.full(count, 3), answers, 1)
    weights = fit_weights([data], {"known": 1}, ["good", "fit", "hint"])
    assert weights == pytest.approx({"good": 2, "known": 1, "fit": 0.5, "hint": -1}, abs=0.06)


def test_the_named_signals_give_the_linkers_own_confidences():
    linker = Linker(KnowledgeBase.open(STARTER_KB))
    passage = Passage.of("The python ate a mouse near the bank, and Apple sold a 苹果 to Mercury. " * 30)
    passage.mentions = linker.finder.find(passage)
    linker.choose([passage])
    signals = LabelledSignals.of(linker.model.signals(passage), [0] * len(passage.mentions))
    confidences = [mention.confidence for mention in passage.mentions]
    assert len(confidences) > 100
    assert signals.decisions(linker.model.weights)[1] == pytest.approx(confidences, abs=1e-5)


def test_the_fit_holds_where_fixed_weights_start_it_far_from_the_answers():
    random, count = np.random.default_rng(0), 2000
    hint = random.normal(size=count)
    answers = np.where(hint + random.logistic(size=count) > 0, 0, NO_LINK)
    link = {"fit": np.zeros(count), "bias": np.ones(count), "offset": np.ones(count), "hint": hint}
    data = LabelledSignals({"even": np.zeros(count)}, link, np.ones(count, int), answers, 1)
    weights = fit_weights([data], {"offset": 8}, ["bias", "hint"])
    assert (weights["bias"], weights["hint"]) == pytest.approx((-8, 1), abs=0.15)
