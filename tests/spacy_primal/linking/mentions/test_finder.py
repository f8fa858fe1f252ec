import pytest
from hypothesis import given
from hypothesis import strategies as st

from spacy_primal import KnowledgeBase
from spacy_primal.linking.linker import Linker
from spacy_primal.linking.mentions.passage import Passage
from spacy_primal.linking.mentions.words import split_words
from spacy_primal.text import simplify


@pytest.fixture
def find(kb_of):
    def run(text, *entries, lang=None):
        mentions = Linker(KnowledgeBase.open(kb_of(*entries)), lang=lang, context="prior")(text)
        return [(text[mention.start : mention.end], mention.sense.id) for mention in mentions]

    return run


@pytest.mark.parametrize(
    ("written", "expression"),
    [
        *((written, "apple") for written in ("Apple", "apple", "APPLE", "ＡＰＰＬＥ", "apples")),
        ("蘋果", "苹果"),
        ("苹果", "蘋果"),
        ("McDonald’s", "McDonald's"),
        ("McDonald's", "McDonald’s"),
        ("Straße", "strasse"),
        ("İzmir", "İzmir"),
        ("ﬁle", "file"),
        ("cafe\u0301", "café"),
        ("New\nYork", "New York"),
        ("sports cars", "sports car"),
        ("cherries", "cherry"),
        ("사과를", "사과"),
        ("हिन्दी", "हिन्दी"),
        *((name, name) for name in ("C++", "AC/DC", "AT&T", ".NET", "U.S.", "100%", "T恤", "1984", "null")),
    ],
)
def test_a_mention_is_found_at_its_own_offsets_however_it_is_written(find, written, expression):
    assert find(f"ß İ ﬁ: {written}, ßß", expression) == [(written, expression)]


@pytest.mark.parametrize(
    ("text", "expressions"),
    [
        ("tell us", ["US"]),
        ("Us and them", ["US"]),
        ("The end of it. It was the end.", ["The", "It"]),
        ("the who and the why", ["The Who"]),
        ("she aids him", ["AIDS"]),
        ("pineapple applesauce apple_pie", ["apple"]),
        ("I don't, it's", ["don", "t", "s"]),
        ("see https://example.org/apple", ["apple"]),
        ("New\n\nYork", ["New York"]),
        ("the news", ["new"]),
        ("产品和服务", ["和服"]),
        ("他说普通话", ["通话"]),
        ("我们的书", ["我们", "的"]),
    ],
)
def test_function_words_and_parts_of_words_are_no_mentions(find, text, expressions):
    assert find(text, *expressions) == []


def test_a_plural_with_a_capital_is_a_common_noun_only_where_a_sentence_opens(find):
    text = 'Apples are sweet, said Good Jobs. Williams and Mr. Jobs saw "Apples on Ice". Windows 10 ran. Jobs pay.'
    assert find(text, "apple", "job", "window", "William") == [("Apples", "apple"), ("Jobs", "job")]


def test_capitals_make_a_name_of_function_words(find):
    assert find("Tell us if the US likes The Who", "US", "The Who") == [("US", "US"), ("The Who", "The Who")]


def test_a_title_that_starts_with_an_article_does_not_hide_the_plain_word(find):
    assert find("in the city, see The City", "The City", "city") == [("city", "city"), ("The City", "The City")]


def test_other_languages_have_their_own_function_words(find):
    assert find("die Bank", "Die", "Bank", lang="de") == [("Bank", "Bank")]
    assert find("roll the die", "die", lang="en") == [("die", "die")]


def test_the_longest_name_wins_and_a_broken_one_falls_back(find):
    names = ("New York", "New York Times Square Ball", "York", "square")
    assert [id_ for _, id_ in find("New York Times Square", *names)] == ["New York", "square"]


def test_a_word_is_found_inside_a_compound_of_words(find):
    assert find("苹果公司上市", "苹果") == [("苹果", "苹果")]


def test_the_sense_that_is_spelled_as_the_text_is_preferred(find, ranked):
    turkey = ranked("Turkey", "country", {"id": "bird", "spelling": "turkey"})
    assert [id_ for _, id_ in find("A turkey and two turkeys in Turkey", turkey)] == ["bird", "bird", "country"]
    hair = ranked("头发", "simplified", {"id": "traditional", "spelling": "頭髮"})
    assert [id_ for _, id_ in find("头发，頭髮", hair)] == ["simplified", "traditional"]


def test_a_language_uses_its_own_entries_and_those_with_none(find, ranked):
    entries = (
        ranked("Gift", "poison", lang="de"),
        ranked("gift", "present", lang="en-GB"),
        ranked("Hand", "h", lang="de"),
    )
    assert find("gift hand Oslo", *entries, "Oslo", lang="en") == [("gift", "present"), ("Oslo", "Oslo")]


TEXTS = st.lists(
    st.sampled_from(["apple", "蘋果", "bank", " ", "\n", "'s", "ß", "\u0301", "\0"]) | st.text(max_size=3)
).map("".join)


@given(TEXTS)
def test_words_are_the_text_less_its_spaces(text):
    words, starts = split_words(text)
    assert "".join(words) == "".join(simplify(text).split())
    assert all(simplify(text).startswith(word, start) for word, start in zip(words, starts, strict=True))


@pytest.fixture(scope="module")
def linker(kb_of, ranked):
    return Linker(KnowledgeBase.open(kb_of(ranked("apple", ("a", "a fruit"), "b"), "苹果", "bank", "apple bank")))


@given(text=TEXTS)
def test_any_text_gives_ordered_mentions_with_probabilities(linker, text):
    mentions = linker(text)
    edges = [edge for mention in mentions for edge in (mention.start, mention.end)]
    assert edges == sorted(edges)
    assert all(0 < mention.confidence <= 1 for mention in mentions)


@given(text=TEXTS.filter(str.strip), data=st.data())
def test_any_marked_range_can_be_linked(linker, text, data):
    start = data.draw(st.integers(0, len(text) - 1))
    passage = Passage.of(text)
    passage.mentions = [linker.finder.at(passage, start, data.draw(st.integers(start + 1, len(text))), ["apple"])]
    linker.choose([passage])
    assert 0 < passage.mentions[0].confidence <= 1
