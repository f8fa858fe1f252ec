import pytest

from benchmarks.linking_sets import joined, linking_set
from kb_builder import build, link
from kb_builder.linking.figures import marked_figures
from spacy_primal import KnowledgeBase
from spacy_primal.linking import entry_cache
from spacy_primal.linking.fast.explanation import explain
from spacy_primal.linking.fast.model import CORE_WORDS
from spacy_primal.linking.linker import Linker
from spacy_primal.linking.mentions.passage import Passage
from spacy_primal.linking.pipe.resources import STARTER_KB

TELLING = {
    "She baked the apple in a pie.": "fruit",
    "Apple sells laptops and software.": "company",
    "They fished from the bank of the river.": "shore",
    "The bank lent them money.": "lender",
    "这个蘋果又脆又甜": "水果",
    "苹果发布了新手机": "公司",
}


def links(linker, text):
    return [mention.sense and mention.sense.id for mention in linker(text)]


@pytest.fixture
def linker_of(kb_of):
    return lambda *entries, **options: Linker(KnowledgeBase.open(kb_of(*entries)), **options)


@pytest.mark.parametrize("context", ["fast", "sentence-transformers"])
def test_context_overrules_the_prior_alone_and_in_a_batch(apple_kb, context):
    linker = Linker(KnowledgeBase.open(apple_kb), context=context)
    texts = [*TELLING, "", "Nothing here.", "apple", "bank", "苹果"]
    alone = [mention for text in texts for mention in linker(text)]
    assert [mention.sense.id for mention in alone] == [*TELLING.values(), "fruit", "lender", "水果"]
    passages = [Passage.of(text) for text in texts]
    for passage in passages:
        passage.mentions = linker.finder.find(passage)
    linker.choose(passages)
    together = [mention.confidence for passage in passages for mention in passage.mentions]
    assert together == pytest.approx([mention.confidence for mention in alone], abs=1e-4)


def test_the_encoder_reads_the_window_around_each_mention_of_a_long_text(apple_kb):
    filler = "And so it was. " * 30
    text = f"{filler}They fished from the bank of the river. {filler}The bank lent them money. {filler}"
    assert links(Linker(KnowledgeBase.open(apple_kb), context="sentence-transformers"), text) == ["shore", "lender"]


def test_the_prior_model_reads_no_context(apple_kb):
    (mention,) = Linker(KnowledgeBase.open(apple_kb), context="prior")("Apple sells laptops and software.")
    assert (mention.sense.id, mention.confidence) == ("fruit", pytest.approx(2 / 3))


@pytest.mark.parametrize("order", [1, -1])
def test_with_no_context_the_prior_decides(linker_of, ranked, order):
    senses = [("planet", "The planet nearest the Sun."), ("metal", "Mercury is a liquid metal.")][::order]
    assert links(linker_of(ranked("mercury", *senses)), "mercury") == [senses[0][0]]


def test_counted_priors_weigh_more_against_context_than_guessed_ones(linker_of, ranked):
    def confidence(count):
        senses = [{"id": "a", "prior": 0.95, "count": count}, {"id": "b", "prior": 0.05}]
        entry = ranked("bank", *(sense | {"description": "a slope"} for sense in senses))
        return linker_of(entry)("we sat on the bank")[0].confidence

    assert confidence(1000) > 0.85 > 0.7 > confidence(None)


@pytest.mark.parametrize(
    ("expression", "description", "ordinary", "named"),
    [
        ("apple", "Apple Inc. is an American technology company.", "she ate an apple", "Apple unveiled a computer"),
        ("Apple", "American technology company that makes the iPhone.", "She ate an apple.", "He works at Apple."),
        ("Apple", "A company that makes phones and computers.", "she ate an apple", "Apple released a phone"),
        ("Apple", "Apple is a company that makes phones.", "she ate an apple", "Apple released a phone"),
        ("apple", "Apple Inc.", "she ate an apple", "He works at Apple."),
        ("Shell", "An oil company", "he found a shell on the beach", "He works at Shell."),
        ("苹果", "美国科技公司，1976年创立，生产手机和电脑。", "我吃了一个苹果", "苹果发布了新手机"),
    ],
)
def test_an_everyday_word_is_not_linked_to_the_name_in_a_glossary(
    linker_of, ranked, expression, description, ordinary, named
):
    linker = linker_of(ranked(expression, ("company", description)))
    assert [links(linker, text) for text in (ordinary, named, expression)] == [[None], ["company"], ["company"]]


def test_a_chinese_name_is_linked_in_a_bare_sentence_and_a_song_named_after_a_word_is_not(linker_of, ranked):
    linker = linker_of(
        ranked("华为", ("huawei", "中国的通信设备公司，总部在深圳。")),
        ranked("雨伞", ("song", "《雨伞》是歌手王小明演唱的歌曲，收录于2009年发行的专辑。")),
    )
    texts = ["华为怎么样？", "出门记得带雨伞。", "他唱了一首《雨伞》。"]
    assert [links(linker, text) for text in texts] == [["huawei"], [None], ["song"]]


def test_a_term_that_a_glossary_gives_a_capital_is_no_name(linker_of, ranked):
    linker = linker_of(ranked("Bank", ("bank", "A company that keeps money and makes loans.")))
    assert links(linker, "we talked about the bank yesterday") == ["bank"]


def test_a_term_or_a_name_without_its_capital_is_linked_in_a_neutral_sentence(linker_of, ranked):
    linker = linker_of(
        ranked("anode", ("anode", "a positive electrode")), ranked("Paris", ("paris", "The capital of France."))
    )
    assert links(linker, "we talked about the anode in paris yesterday") == ["anode", "paris"]


@pytest.mark.parametrize("context", ["fast", "prior"])
def test_below_the_threshold_there_is_no_link(apple_kb, context):
    kb = KnowledgeBase.open(apple_kb)
    assert [links(Linker(kb, context=context, threshold=t), "apple") for t in (0.3, 0.9)] == [["fruit"], [None]]


def test_each_part_of_a_long_text_is_its_own_context(apple_kb):
    river, money = "They fished from the bank of the river. ", "The bank lent them money for a loan. "
    repeats = CORE_WORDS // 4
    found = links(Linker(KnowledgeBase.open(apple_kb)), river * 2 * repeats + money * 2 * repeats)
    assert found[:repeats] == ["shore"] * repeats
    assert found[-repeats:] == ["lender"] * repeats


def test_links_survive_a_full_cache(apple_kb, monkeypatch):
    monkeypatch.setattr(entry_cache, "CACHED_ENTRIES", 1)
    linker = Linker(KnowledgeBase.open(apple_kb))
    assert [links(linker, text) for text in 2 * [*TELLING]] == 2 * [[sense] for sense in TELLING.values()]


def test_five_hundred_senses_and_empty_descriptions_give_a_link(linker_of, ranked):
    senses = [{"id": str(n), "prior": 1 / 500, "description": "a volcano with lava" * (n == 321)} for n in range(500)]
    assert links(linker_of(ranked("Etna", *senses), threshold=0), "Lava poured from the volcano Etna") == ["321"]


@pytest.mark.parametrize(
    ("text", "sense"),
    [
        ("我买了一斤苹果", "苹果-水果"),
        ("苹果发布了新手机", "苹果-公司"),
        ("a jaguar dozing on the riverbank", "jaguar-animal"),
        ("he parked the Jaguar", "jaguar-cars"),
    ],
)
def test_everyday_sentences_come_out_right_on_the_starter_kb(text, sense):
    assert links(Linker(KnowledgeBase.open(STARTER_KB)), text)[0] == sense


@pytest.mark.parametrize("lang", ["en", "zh"])
def test_most_of_the_model_written_sentences_do_also_when_two_senses_are_joined(lang):
    everyday = linking_set(f"everyday-{lang}")
    apart, together = (marked_figures(docs, Linker(kb))["accuracy"] for _, kb, docs in (everyday, joined(everyday)))
    assert apart > 0.92 and together > 0.84


@pytest.mark.parametrize(
    ("text", "senses"),
    [
        ("Apple unveiled a new phone, and I ate an apple", ["apple-company", "apple-fruit"]),
        ("苹果发布了新手机，我吃了一个苹果", ["苹果-公司", "苹果-水果"]),
    ],
)
def test_one_word_can_have_two_senses_in_one_sentence(text, senses):
    assert links(Linker(KnowledgeBase.open(STARTER_KB)), text) == senses


def test_the_rest_of_a_chinese_word_tells_what_its_part_means(apple_kb):
    linker = Linker(KnowledgeBase.open(apple_kb))
    for text, sense in (("苹果公司", "公司"), ("苹果树", "水果")):
        passage = Passage.of(text)
        passage.mentions = [linker.finder.at(passage, 0, 2, ["苹果"])]
        linker.choose([passage])
        assert (len(passage.words), passage.mentions[0].sense.id) == (1, sense)


def test_a_glossary_of_three_rows_links_in_bare_sentences(linker_of, ranked):
    linker = linker_of(
        ranked("churn", ("churn", "The share of customers who leave in a period.")),
        ranked("sprint", ("sprint", "Two weeks of planned work.")),
        ranked("SKU", ("sku", "")),
    )
    texts = ["Churn went up again.", "Let us discuss it in the next sprint.", "Please check the SKU."]
    assert [links(linker, text) for text in texts] == [["churn"], ["sprint"], ["sku"]]


@pytest.mark.parametrize(
    "text", ["\ud800 🍎 apple \x00 bank", "apple " + "x" * 5000, ". " * 900 + "apple", "apple " * 900]
)
def test_odd_text_gives_probabilities(apple_kb, text):
    confidences = [mention.confidence for mention in Linker(KnowledgeBase.open(apple_kb))(text)]
    assert confidences and all(0 < confidence < 1 for confidence in confidences)


def test_adapting_priors_to_a_text_keeps_what_titles_say(tmp_path):
    rows = "term,title,definition,id\nAurora,Aurora,A town.,main\nAurora,Aurora (Ohio),A town.,other\n"
    (tmp_path / "towns.csv").write_text(rows)
    (tmp_path / "text.txt").write_text("We drove to Aurora.\n" * 30)
    build(tmp_path / "towns.csv", tmp_path / "towns.kb", adapt=tmp_path / "text.txt", jobs=1)
    (found,) = explain(Linker(tmp_path / "towns.kb"), "We drove to Aurora.")
    assert (found.prior_source, found.id) == ("corpus", "main") and found.senses[0].signals["bare_title"] > 0


def test_an_unmarked_match_gets_no_link_that_is_mostly_wrong(kb_of, ranked):
    tools = [{"id": name, "prior": 1 / 4, "description": "A small tool for cutting wood."} for name in "abc"]
    kb = kb_of(ranked("blorp", {"id": "fish", "prior": 1 / 4, "description": "A fish of the deep sea."}, *tools))
    text = "He cut the wood with a blorp."
    (unsure,) = Linker(kb)(text)
    assert unsure.sense is None and 0.2 < unsure.confidence < 0.4
    assert links(Linker(kb, threshold=0), text) == ["a"]
    marked = {"text": text, "spans": [{"start": unsure.start, "end": unsure.end}]}
    assert [document.spans[0].id for document in link(kb, texts=[marked])] == ["a"]


def test_a_primal_sense_needs_only_to_be_the_likeliest_unless_a_threshold_is_given(kb_of, ranked):
    tools = [{"id": name, "prior": 1 / 3, "description": "A small tool for cutting wood."} for name in "abc"]
    kb, text = kb_of(ranked("blorp", *tools)), "He cut the wood with a blorp."
    assert links(Linker(kb), text) == ["a"]
    assert links(Linker(kb, threshold=0.5), text) == [None]
