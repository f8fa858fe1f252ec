"""Small KBs, written without a model, and strategies for arbitrary ones."""

import pytest
from hypothesis import strategies as st

from spacy_primal.entries import RankedEntry, RankedSense
from spacy_primal.kb.format import KbInfo
from spacy_primal.kb.writer import write_kb
from spacy_primal.languages import base_language, language_tag
from spacy_primal.text import expression_key

INFO = KbInfo(sources=("wiki.jsonl", "my senses.csv"), scorer="hybrid", model="0123abcd")


def _entry(expression, *senses, lang="en", has_primal=0.9, **more):
    """An entry whose senses, given as dicts, stand best first and by default derive from the first."""
    total = 2 ** len(senses) - 1
    ranked = []
    for rank, given in enumerate(senses, 1):
        score = 2 ** (len(senses) - rank) / total
        root = senses[0]["id"] if rank > 1 and has_primal >= 0.5 else None
        fields = {"description": f"About {given['id']}.", "score": score, "prior": score, "derived_from": root}
        ranked.append(RankedSense(rank=rank, **fields | given))
    return RankedEntry(
        expression=expression, lang=language_tag(lang), has_primal=has_primal, senses=tuple(ranked), **more
    )


@pytest.fixture(scope="session")
def entry():
    return _entry


@pytest.fixture(scope="session")
def make_kb(tmp_path_factory):
    def make(*entries):
        path = tmp_path_factory.mktemp("kb") / "test.kb"
        write_kb(path, entries, INFO)
        return path

    return make


@pytest.fixture(scope="session")
def kb(make_kb):
    """A KB that uses every field, and in which each title and alias has its entry, as after a build."""
    fruit = {"id": "Q89", "description": "The fruit of a tree.", "iri": "http://www.wikidata.org/entity/Q89"}
    firm = {"id": "Q312", "description": "A maker of computers.", "title": "Apple Inc.", "types": ("company",)}
    shop = {"id": "shop", "description": "The shops of that maker.", "derived_from": "Q312", "broader": ("Q312",)}
    fruit |= {"types": ("Q16521",), "broader": ("Q3314483", "Q145150")}
    return make_kb(
        _entry("AAPL", firm | {"by_alias": True, "case_sensitive": True, "marked_only": True}, has_primal=1.0),
        _entry("apple", fruit | {"count": 412}, firm | {"aliases": ("AAPL",), "spelling": "Apple", "count": 0}, shop),
        _entry("Apple Inc.", firm | {"by_alias": True}, has_primal=1.0),
        _entry("Newtown", {"id": "007"}, {"id": "12e45"}, has_primal=0.0, basis="label", label_source="review.csv"),
        _entry("Springfield", {"id": "s2", "name": "Springfield, Ohio"}, {"id": "s1"}, has_primal=0.2, basis="order"),
        _entry("Thames", {"id": "river", "title": "Thames"}, {"id": "town", "description": ""}, basis="title"),
        _entry(
            "苹果",
            fruit | {"description": "一种水果。", "score": 1.0},
            {"id": "电影", "description": "2007年的电影。", "score": 0.0},
            lang="zh_CN",
            has_primal=1.0,
            basis="label",
            label_source="wiki.jsonl",
        ),
    )


@pytest.fixture(scope="session")
def arbitrary_entries():
    """Lists of entries with any text in them, where ids and IRIs often recur."""
    awkward = st.sampled_from(
        [*"\"'\\\n\r\t\x00\x01\x7f\x85\xa0\u2028\u3000\ufeff\uffff%#/.<>&|=+-@ _苹😀", "\\u0041", "]]>"]
    )
    text = st.lists(awkward | st.characters(codec="utf-8"), max_size=6).map("".join)
    name = text.map(str.strip).filter(expression_key)
    related = st.lists(st.sampled_from(["1", "Q1", "http://example.com/a"]) | name, max_size=2, unique=True).map(tuple)
    sense = st.fixed_dictionaries(
        {"id": st.sampled_from(["1", "Q1", ".."]) | text.filter(bool), "description": st.just("same") | text},
        optional={
            "name": name,
            "title": name,
            "types": related,
            "broader": related,
            "aliases": st.lists(name, max_size=2, unique=True).map(tuple),
            "iri": st.sampled_from(["http://example.com/a", "https://zh.wikipedia.org/wiki/苹果_(电影)"]),
            "count": st.integers(0, 2**53),
            "spelling": name,
        },
    )
    entry = st.builds(
        lambda expression, senses, lang, has_primal: _entry(expression, *senses, lang=lang, has_primal=has_primal),
        name,
        st.lists(sense, min_size=1, max_size=3, unique_by=lambda sense: sense["id"]),
        st.sampled_from([None, "en", "zh_CN", "ZH-hans"]),
        st.floats(0, 1),
    )
    return st.lists(
        entry, min_size=1, max_size=3, unique_by=lambda e: (base_language(e.lang), expression_key(e.expression))
    )
