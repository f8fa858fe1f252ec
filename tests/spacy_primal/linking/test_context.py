import numpy as np
import pytest
import safetensors.numpy

from kb_builder.io.documents import read_documents
from kb_builder.linking.figures import marked_figures
from spacy_primal import KnowledgeBase, PrimalError
from spacy_primal.embeddings.pieces import BUNDLED_PIECES, PieceEmbeddings
from spacy_primal.linking import entry_cache
from spacy_primal.linking.fast.model import STRETCH_WORDS
from spacy_primal.linking.fast.tables import BUNDLED_TABLES, MEANING, TOPIC, Tables, bundled_tables, packed, unpacked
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
        entry = ranked("bank", {"id": "a", "prior": 0.95, "count": count}, {"id": "b", "prior": 0.05})
        return linker_of(entry)("bank")[0].confidence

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
    repeats = STRETCH_WORDS // 9
    found = links(Linker(KnowledgeBase.open(apple_kb)), river * 2 * repeats + money * 2 * repeats)
    assert found[:repeats] == ["shore"] * repeats
    assert found[-repeats:] == ["lender"] * repeats


def test_links_survive_a_full_cache(apple_kb, monkeypatch):
    monkeypatch.setattr(entry_cache, "CACHED_ENTRIES", 1)
    linker = Linker(KnowledgeBase.open(apple_kb))
    assert [links(linker, text) for text in 2 * [*TELLING]] == 2 * [[sense] for sense in TELLING.values()]


def test_five_hundred_senses_and_empty_descriptions_give_a_link(linker_of, ranked):
    senses = [{"id": str(n), "prior": 1 / 500, "description": "a volcano with lava" * (n == 321)} for n in range(500)]
    assert links(linker_of(ranked("Etna", *senses)), "Lava poured from the volcano Etna") == ["321"]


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
def test_most_of_the_model_written_sentences_do(root, lang):
    documents = list(read_documents(root / "assets" / "documents" / f"everyday-{lang}.jsonl"))
    assert marked_figures(documents, Linker(KnowledgeBase.open(STARTER_KB)))["accuracy"] > 0.85


def test_vectors_keep_their_direction_in_four_bits():
    vectors = np.random.default_rng(0).normal(size=(20, 64)).astype(np.float32)
    assert np.abs(np.multiply(*unpacked("v", packed("v", vectors))) - vectors).max() < np.abs(vectors).max() / 15


def test_tables_refuse_other_piece_embeddings(tmp_path):
    (tmp_path / "pieces").write_bytes(b"other")
    with pytest.raises(PrimalError, match="was not trained with"):
        Tables(tmp_path / "pieces", BUNDLED_TABLES)


def test_a_piece_means_to_the_linker_what_it_does_to_the_ranker():
    pieces = PieceEmbeddings.from_bytes(BUNDLED_PIECES.read_bytes())
    ids = pieces.split(["a river and its bank"])[0]
    assert bundled_tables().embed(ids)[:, :MEANING] == pytest.approx(pieces.vectors(ids))


def test_a_whole_words_topic_is_half_its_pieces_and_half_its_own():
    tables, arrays = bundled_tables(), safetensors.numpy.load_file(BUNDLED_TABLES)
    for number in (0, 12_345, len(arrays["word_pieces"]) - 1):
        (word,) = tables.embed(np.array([len(arrays["rows"]) + number]))
        pieces = tables.embed(np.trim_zeros(arrays["word_pieces"][number]))[:, MEANING:]
        expected = (pieces.mean(axis=0) + word[:TOPIC]) / 2
        assert word[MEANING:] == pytest.approx(expected, abs=float(np.abs(expected).max()) / 100)
