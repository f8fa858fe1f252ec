import pytest

from spacy_primal import KnowledgeBase, RankedEntry, RankedSense
from spacy_primal.kb.format import KbInfo
from spacy_primal.kb.search import search_entries
from spacy_primal.kb.writer import write_kb

NAMES = ["pâté", "pate", "patent", "spate", "Łódź", "Æsir", "a*b", "a?b", "a[b]", "a^b", "a-b", "a–c", "axb", "苹果树"]


@pytest.fixture(scope="module")
def search(tmp_path_factory):
    path = tmp_path_factory.mktemp("search") / "names.kb"
    senses = {name: (RankedSense(id=name, description="", rank=1, score=1, prior=1),) for name in NAMES}
    write_kb(path, [RankedEntry(expression=name, has_primal=1, senses=senses[name]) for name in NAMES], KbInfo())
    with KnowledgeBase.open(path) as kb:
        yield lambda query, limit=9, **options: [
            kb.tables.entry(number).expression for number in search_entries(kb, query, limit, **options)
        ]


def test_the_exact_spelling_leads_then_other_accents_then_longer_names(search):
    assert search("PÂTÉ") == ["pâté", "pate", "patent"]
    assert search("pate", inside=True) == ["pate", "pâté", "patent", "spate"]
    assert search("pate", 1) == ["pate"]
    assert search("lodz") + search("æs") + search("果樹", inside=True) == ["Łódź", "Æsir", "苹果树"]
    assert search("a-") == ["a-b", "a–c"]


@pytest.mark.parametrize("name", ["a*b", "a?b", "a[b]", "a^b"])
def test_a_wildcard_is_a_plain_character(search, name):
    assert search(name) == search(name[1:], inside=True) == [name]


@pytest.mark.parametrize("query", ["", " ", "\0", "\ud800x", "a" * 100_000], ids=range(5))
def test_an_odd_query_finds_nothing(search, query):
    assert search(query, inside=True) == []
