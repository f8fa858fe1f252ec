import pytest
import spacy
from spacy.tokens import Span
from spacy.training import Example

from spacy_primal import KnowledgeBase


def priors(kb, alias):
    return {candidate.entity_: candidate.prior_prob for candidate in kb.get_alias_candidates(alias)}


def test_spacys_kb_gets_the_priors_under_each_spelling_of_its_language(apple_kb):
    kb = KnowledgeBase.open(apple_kb).to_spacy(spacy.blank("en").vocab)
    assert priors(kb, "Apple") == priors(kb, "apple") == pytest.approx({"fruit": 2 / 3, "company": 1 / 3})
    assert priors(kb, "bank") and not priors(kb, "苹果")


def test_priors_that_round_above_one_and_entities_under_two_names_are_accepted(kb_of, ranked):
    senses = [{"id": str(number), "prior": 0.1429} for number in range(7)]
    kb = KnowledgeBase.open(kb_of(ranked("US", *senses), ranked("America", "0"))).to_spacy(spacy.blank("en").vocab)
    assert sum(priors(kb, "US").values()) == pytest.approx(1)
    assert (kb.get_size_entities(), priors(kb, "us")) == (7, {})


def test_spacys_entity_linker_trains_on_it(apple_kb):
    spacy.util.fix_random_seed(0)
    nlp = spacy.blank("en")
    nlp.add_pipe("sentencizer")
    linker = nlp.add_pipe("entity_linker", config={"incl_prior": False})
    linker.set_kb(KnowledgeBase.open(apple_kb).to_spacy)
    gold = {"Apple sells laptops.": "company", "Apple pies taste sweet.": "fruit"}

    def marked(text, id_=""):
        doc = nlp.get_pipe("sentencizer")(nlp.make_doc(text))
        doc.ents = [Span(doc, 0, 1, "X", kb_id=id_)]
        return doc

    examples = [Example(marked(text), marked(text, id_)) for text, id_ in gold.items()]
    optimizer = nlp.initialize(lambda: examples)
    for _ in range(30):
        nlp.update(examples, sgd=optimizer)
    assert {text: linker(marked(text)).ents[0].kb_id_ for text in gold} == gold
