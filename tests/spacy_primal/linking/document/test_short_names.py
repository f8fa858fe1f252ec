import pytest

from spacy_primal import KnowledgeBase
from spacy_primal.linking.linker import Linker

PRESIDENT = {"id": "president", "title": "George Washington", "description": "First president of the United States"}
SINGER = {"id": "singer", "title": "Kate Bush", "description": "English singer and songwriter"}
GOVERNOR = {"id": "governor", "title": "Jeb Bush", "description": "American politician, governor of Florida"}
GARDENER = {"id": "gardener", "title": "Laura Bush", "description": "American teacher and gardener"}


@pytest.fixture(scope="module")
def kb(kb_of, ranked):
    return kb_of(
        ranked("George Washington", PRESIDENT),
        ranked("Washington", ("capital", "The capital city of the United States"), PRESIDENT),
        ranked("Kate Bush", SINGER),
        ranked("Jeb Bush", GOVERNOR),
        ranked("Bush", GOVERNOR, SINGER, GARDENER),
        ranked("Angela Merkel", ("chancellor", "German politician")),
        ranked("Theresa May", ("may", "British politician")),
        ranked("Einstein", ("physicist", "A physicist")),
        ranked("New York", ("nyc", "The largest city in the United States")),
        ranked("York", ("york", "A city in the north of England")),
        ranked("river bank", ("shore", "The land beside a river")),
        ranked("Manchester United", ("club", "An English football club")),
        ranked("Acme Corp.", ("acme", "A company that makes anvils")),
        ranked("贝拉克·奥巴马", ("奥巴马", "美国政治人物，第44任总统")),
    )


def last(links, name):
    return [id_ for text, id_ in links if text == name][-1]


@pytest.mark.parametrize(
    ("text", "name", "id_"),
    [
        ("Kate Bush came to Florida. The governor met Bush there.", "Bush", "singer"),
        ("Angela Merkel is a politician. Later, Merkel's party won.", "Merkel", "chancellor"),
        ("Angela Merkel is a politician. Chancellor Merkel won.", "Merkel", "chancellor"),
        ("George Washington was president. Washington retired in 1797.", "Washington", "president"),
        ("Theresa May is a politician. They heard of May's plan.", "May", "may"),
        ("Acme Corp. makes anvils. Acme is rich.", "Acme", "acme"),
        ("Laura Bush spoke. The governor of Florida heard Bush.", "Bush", "gardener"),
        ("Albert Einstein was a physicist. Einstein taught physics.", "Einstein", "physicist"),
    ],
)
def test_a_short_name_follows_the_full_name(found, kb, text, name, id_):
    assert last(found(kb, text), name) == id_


def test_a_surname_in_chinese_follows_the_full_name(found, kb):
    assert found(kb, "总统贝拉克·奥巴马来访。奥巴马说很好。", "zh")[-1] == ("奥巴马", "奥巴马")


@pytest.mark.parametrize(
    "text",
    [
        "George Washington was president. Washington, D.C. is the capital.",
        "George Washington was president. Nobody lived in Washington then.",
        "George Washington was president. They flew to Washington today.",
        "George Washington was president. Lake Washington is deep.",
        "Theresa May spoke on May 5. It had ended by May, and 3 May was warm.",
        "New York is large. York is small.",
        "We sat on the river bank. The bank was closed.",
        "Manchester United won. Manchester cheered.",
        "Angela Merkel is a politician. Max Merkel was a coach.",
    ],
)
def test_a_word_that_is_only_shared_does_not_follow(kb, text):
    first, *others = Linker(KnowledgeBase.open(kb), context="prior")(text)
    assert first.sense.id not in [mention.sense.id for mention in others]


def test_a_surname_after_a_name_that_the_kb_lacks_goes_to_no_stranger(found, kb):
    assert found(kb, "Tom Bush is a politician in Florida. Bush ran for governor.") == [("Bush", None), ("Bush", None)]


def test_of_namesakes_the_last_is_meant_with_less_confidence(kb):
    *_, surname = Linker(KnowledgeBase.open(kb), context="prior")("Jeb Bush met Kate Bush. Then Bush left.")
    assert (surname.sense.id, 0.5 < surname.confidence < 0.7) == ("singer", True)


@pytest.mark.parametrize(
    ("text", "ids"),
    [
        ("Kate Bush is a singer. The governor met [Bush].", ["singer"]),
        ("[Angela Merkel] is a politician. [Ms. Merkel's] party won.", ["chancellor", "chancellor"]),
        ("[Zorp Bush|PERSON] is a politician. [Bush] ran for governor.", [None, None]),
        ("George Washington was president. [Washington|GPE] is the capital.", ["capital"]),
        ("George Washington was president. They trusted in [Washington|PERSON].", ["president"]),
    ],
)
def test_marked_names_follow_too(marked, kb, text, ids):
    assert marked(kb, text) == ids


def test_a_name_that_the_text_has_spelled_out_favours_its_sense(marked, kb_of, ranked):
    senses = [{"id": title, "title": title, "description": "A thing"} for title in ("Orion", "Orion Corporation")]
    kb = kb_of(ranked("Orion", *senses))
    assert marked(kb, "Orion Corp did well. We like [Orion].") == ["Orion Corporation"]
    assert marked(kb, "They did well. We like [Orion].") != ["Orion Corporation"]
