import logging

import pytest
import spacy
from spacy.tokens import Doc, DocBin, Span
from spacy.training import Example

from spacy_primal import PrimalError, component
from spacy_primal.linking.rendering import render


def links(doc, key="primal"):
    return [(span.text, span.kb_id_) for span in doc.spans[key]]


def with_entities(nlp, *patterns):
    ruler = nlp.add_pipe("entity_ruler", first=True)
    ruler.add_patterns([{"label": "ORG", "pattern": pattern, "id": "own"} for pattern in patterns])
    return nlp


def test_a_span_has_its_link_its_primal_sense_and_all_senses_by_rank(pipeline, apple_kb):
    doc = pipeline(apple_kb)("Apple sells laptops and software.")
    (span,) = doc.spans["primal"]
    assert (span.kb_id_, span._.primal, type(span._.confidence)) == ("company", "fruit", float)
    assert 0.5 < span._.confidence < 1
    assert [(sense["id"], sense["rank"]) for sense in span._.senses] == [("fruit", 1), ("company", 2)]
    assert doc.ents == ()


def test_an_entry_without_a_primal_meaning_has_none(pipeline, kb_of, ranked):
    doc = pipeline(kb_of(ranked("Newport", "a", "b", has_primal=0.2)))("Newport")
    assert [(span.kb_id_, span._.primal) for span in doc.spans["primal"]] == [("a", None)]


def test_changing_one_documents_senses_leaves_the_next_alone(pipeline, apple_kb):
    nlp = pipeline(apple_kb)
    first = nlp("apple")
    first.spans["primal"][0]._.senses.pop()
    first.spans["primal"][0]._.senses[0].clear()
    second = nlp("apple")
    assert [sense["id"] for sense in second.spans["primal"][0]._.senses] == ["fruit", "company"]


def test_a_mention_without_a_link_keeps_its_senses_and_is_no_entity(pipeline, apple_kb):
    doc = pipeline(apple_kb, threshold=0.99, set_ents=True)("apple")
    assert (links(doc), len(doc.spans["primal"][0]._.senses), doc.ents) == ([("apple", "")], 2, ())


def test_the_starter_kb_is_announced_once(pipeline, apple_kb, caplog):
    component._mention_starter_kb.cache_clear()
    with caplog.at_level(logging.WARNING):
        pipeline(apple_kb)("apple")
        assert not caplog.records
        assert all(links(pipeline(lang="zh")("苹果")) for _ in range(2))
    assert [("primal build" in record.message) for record in caplog.records] == [True]


@pytest.mark.parametrize(
    "words",
    [list("苹果公司上市了"), ["苹果", "公司", "上市", "了"], ["苹果公司", "上市了"], ["苹", "果公", "司", "上市了"]],
)
def test_the_longer_chinese_name_is_found_under_any_segmenter(pipeline, kb_of, words):
    nlp = pipeline(kb_of("苹果", "苹果公司"), "zh", context="prior")
    assert links(nlp(Doc(nlp.vocab, words, [False] * len(words)))) == [("苹果公司", "苹果公司")]


def test_a_span_grows_to_the_tokens_of_a_segmenter_that_disagrees(pipeline, kb_of):
    nlp = pipeline(kb_of("苹果", "香蕉"), "zh", context="prior", set_ents=True)
    doc = nlp(Doc(nlp.vocab, ["买", "苹果和香蕉"], [False, False]))
    assert links(doc) == [("苹果和香蕉", "苹果"), ("苹果和香蕉", "香蕉")]
    assert [(span._.offsets, span._.entity["id"]) for span in doc.spans["primal"]] == [
        ((1, 3), "苹果"),
        ((4, 6), "香蕉"),
    ]
    assert len(doc.ents) == 1


def test_a_part_of_an_english_token_is_no_mention(pipeline, kb_of):
    assert links(pipeline(kb_of("apple"), context="prior")("open apple.txt or write to me@apple.com")) == []


def test_lemmas_find_irregular_forms(pipeline, kb_of):
    nlp = pipeline(kb_of("person", "field person", "apple"), context="prior")
    words, lemmas = (
        ["Apples", "for", "people", "and", "field", "people"],
        ["apple", "for", "person", "and", "field", "person"],
    )
    assert links(nlp(Doc(nlp.vocab, words))) == [("Apples", "apple")]
    found = [("Apples", "apple"), ("people", "person"), ("field people", "field person")]
    assert links(nlp(Doc(nlp.vocab, words, lemmas=lemmas))) == found


def test_upstream_entities_are_kept_and_linked_where_the_kb_knows_them(pipeline, apple_kb):
    nlp = with_entities(pipeline(apple_kb, set_ents=True), "the Apple", "Zorg Bank")
    doc = nlp("Zorg Bank uses the Apple laptops and software and a bank loan")
    assert [(ent.text, ent.label_, ent.kb_id_, ent.id_) for ent in doc.ents] == [
        ("Zorg Bank", "ORG", "", "own"),
        ("the Apple", "ORG", "company", "own"),
        ("bank", "SENSE", "lender", ""),
    ]
    assert doc.ents[1]._.primal == "fruit"


def test_mentions_can_come_from_the_entities(pipeline, apple_kb):
    doc = with_entities(pipeline(apple_kb, mentions="ents"), "Apple", "Zorg")("Zorg and Apple sell laptops to a bank")
    assert links(doc) == [("Zorg", ""), ("Apple", "company")]


def test_mentions_can_come_from_a_span_group_that_stays_as_it_is(pipeline, apple_kb):
    nlp = pipeline(apple_kb, mentions="sc", spans_key="linked")
    doc = nlp.make_doc("an apple on the river bank")
    with pytest.raises(PrimalError, match='no span group "sc"'):
        nlp(doc)
    doc.spans["sc"] = [doc[5:6], doc[4:6], doc[0:0]]
    assert links(nlp(doc), "linked") == [("bank", "shore"), ("river bank", ""), ("", "")]
    assert not any(span.kb_id for span in doc.spans["sc"])


def test_an_entity_may_cross_a_sentence_boundary(pipeline, kb_of):
    nlp = with_entities(pipeline(kb_of("Yahoo! Japan")), "Yahoo! Japan")
    nlp.add_pipe("sentencizer", first=True)
    doc = nlp("Yahoo! Japan")
    assert (len(list(doc.sents)), doc.ents[0].kb_id_) == (2, "Yahoo! Japan")


@pytest.mark.parametrize("text", ["", " \n", "…"])
def test_a_text_without_words_has_no_mentions(pipeline, apple_kb, text):
    assert links(pipeline(apple_kb)(text)) == []


def test_a_million_characters_without_sentences_are_linked(pipeline, apple_kb):
    doc = pipeline(apple_kb)("they fished from the bank of the rivers " * 25_000)
    assert [span.kb_id_ for span in doc.spans["primal"]] == ["shore"] * 25_000


def test_pipe_gives_what_single_calls_give_and_reads_its_input_lazily(pipeline, apple_kb):
    nlp = pipeline(apple_kb)
    texts = ["Apple sells laptops.", "", "an apple pie by the river bank"] * 3
    confidences = [
        [span._.confidence for span in doc.spans["primal"]]
        for doc in (*nlp.pipe(texts, batch_size=4), *map(nlp, texts))
    ]
    assert confidences[:9] == confidences[9:]
    assert links(next(nlp.pipe(iter(lambda: "apple", None)))) == [("apple", "fruit")]


def test_two_pipelines_keep_their_own_kbs_through_initialize(pipeline, kb_of, ranked):
    first, second = (pipeline(kb_of(ranked("apple", name))) for name in ("first", "second"))
    first.initialize()
    assert [links(nlp("apple"))[0][1] for nlp in (first, second, first)] == ["first", "second", "first"]


def test_scoring_counts_missed_and_spurious_mentions(pipeline, apple_kb, tmp_path):
    from spacy.cli.evaluate import evaluate

    nlp = pipeline(apple_kb, context="prior")
    gold = nlp.make_doc("apple apple bank pear plum")
    gold.ents = [
        Span(gold, n, n + 1, "X", kb_id=id_) for n, id_ in {0: "fruit", 1: "company", 3: "pear", 4: "plum"}.items()
    ]
    nlp.to_disk(tmp_path / "nlp")
    DocBin(docs=[gold]).to_disk(tmp_path / "gold.spacy")
    scores = evaluate(str(tmp_path / "nlp"), tmp_path / "gold.spacy", output=tmp_path / "scores.json")
    expected = {"primal_p": 1 / 3, "primal_r": 1 / 4, "primal_mention_p": 2 / 3, "primal_mention_r": 2 / 4}
    assert {name: scores[name] for name in expected} == pytest.approx(expected)


def test_documents_without_gold_are_not_scored(pipeline, apple_kb):
    nlp = pipeline(apple_kb)
    assert nlp.evaluate([Example(nlp.make_doc("apple"), nlp.make_doc("apple"))])["primal_f"] is None


@pytest.mark.parametrize(
    ("config", "message"),
    [({"context": "slow"}, "Use one of fast"), ({"threshold": 50}, "from 0 to 1"), ({"kb": "no.kb"}, "no KB at")],
)
def test_a_wrong_setting_is_named(pipeline, config, message):
    with pytest.raises(PrimalError, match=message):
        pipeline(**config)("apple")


def test_an_encoder_that_the_context_model_would_not_read_is_named(pipeline, apple_kb, caplog):
    pipeline(apple_kb, encoder="my-encoder")("apple")
    assert 'read only by the context model "sentence-transformers"' in caplog.text


def test_displacy_shows_links_and_keeps_the_kbs_text_as_text(pipeline, kb_of, ranked):
    apple = ranked("apple", {"id": "Q89", "title": "<script>", "iri": 'https://example.org/"a'})
    pear = ranked("pear", {"id": "Q434", "iri": "javascript:x"})
    doc = pipeline(kb_of(apple, pear, "plum"), context="prior", set_ents=True)("apple pear plum")
    page = render(doc, kb_url_template="https://kb.test/{}")
    assert 'href="https://example.org/&quot;a"' in page and 'href="https://kb.test/plum"' in page
    assert "<script>" not in page and "javascript" not in page and "SENSE" not in page
    with pytest.raises(PrimalError, match="correct `spans_key=`"):
        render(doc, "linked")
    assert 'href="https://kb.test/Q89"' in spacy.displacy.render(
        doc, "ent", options={"kb_url_template": "https://kb.test/{}"}
    )


def test_the_scorer_can_be_replaced_or_turned_off(pipeline, apple_kb):
    spacy.registry.scorers.register("count_links", func=lambda: lambda examples, spans_key, **_: {spans_key: 7})
    for scorer, expected in (({"@scorers": "count_links"}, {"linked": 7}), (None, {})):
        assert pipeline(apple_kb, scorer=scorer, spans_key="linked").get_pipe("primal_meaning").score([]) == expected


def test_each_pipe_declares_what_its_mentions_require(pipeline, apple_kb):
    nlp = pipeline(apple_kb, mentions="ents")
    nlp.add_pipe("primal_meaning", "own")
    assert nlp.analyze_pipes()["problems"] == {"primal_meaning": ["doc.ents"], "own": []}
    assert not any(with_entities(nlp, "apple").analyze_pipes()["problems"].values())
