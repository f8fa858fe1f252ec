"""Every output names the evidence that decided an entry's first rank."""

import csv
import json

import pytest
from msgspec.structs import replace

from kb_builder import build
from spacy_primal import Entry, KnowledgeBase, Ranker, Sense
from spacy_primal.kb.format import KbInfo
from spacy_primal.kb.writer import write_kb

FRUIT = "A quince is the hard yellow fruit of a small tree in the rose family, cooked to make jam."
FILM = "Quince is a 2011 American comedy film directed by Ann Lee."
FIRM = "Quince Ltd is a software company based in Leeds, founded in 1998."


class SlightlyForTheFirm:
    def score(self, batch):
        return [0.1 * (text == FIRM) for text in batch.descriptions]


def entry(*texts, bare=None, **fields):
    senses = [Sense(id=f"s{place}", description=text) for place, text in enumerate(texts)]
    if bare:
        senses = [replace(s, title="Quince" if s.description == bare else f"Quince ({s.id})") for s in senses]
    return Entry(expression="quince", lang="en", senses=tuple(senses), **fields)


def decided(ranker, given, use_evidence=True):
    return next(Ranker(ranker.model, SlightlyForTheFirm()).rank_entries([given], use_evidence=use_evidence))


@pytest.mark.parametrize(
    ("given", "first", "basis"),
    [
        (entry(FRUIT, FIRM), FIRM, "model"),
        (entry(FIRM, FRUIT, ordered=True), FIRM, "model"),
        (entry(FRUIT, FIRM, bare=FIRM), FIRM, "model"),
        (entry(FRUIT, FIRM, ordered=True), FRUIT, "order"),
        (entry(FRUIT, FILM, ordered=True), FRUIT, "order"),
        (entry(FILM, FRUIT, ordered=True), FILM, "order"),
        (entry("", FRUIT, FIRM, ordered=True), FRUIT, "order"),
        (entry(FIRM, FRUIT, bare=FRUIT), FRUIT, "title"),
        (entry(FIRM, FRUIT, bare=FRUIT, ordered=True), FRUIT, "title"),
        (entry(FIRM, FRUIT, bare=FIRM, ordered=True, labels=("s1",)), FRUIT, "label"),
    ],
)
def test_the_basis_is_what_overruled_the_model(ranker, given, first, basis):
    ranked = decided(ranker, given)
    assert (ranked.senses[0].description, ranked.basis) == (first, basis)
    assert decided(ranker, given, use_evidence=False).basis == "model"


def test_a_title_decides_where_the_model_would_find_no_primal_meaning(ranker):
    towns = [f"Quince is an unincorporated community in {place}, United States." for place in ("Ohio", "Texas")]
    alone = ranker.rank("quince", towns, "en")
    (titled,) = ranker.rank_entries([entry(*towns, bare=alone.senses[0].description)], use_evidence=True)
    assert alone.primal is None
    assert (titled.primal.description, titled.basis) == (alone.senses[0].description, "title")


@pytest.mark.parametrize(
    ("basis", "words"),
    [
        ("model", "the model"),
        ("order", "the source's order"),
        ("title", "its bare title"),
        ("facts", "its number of facts"),
    ],
)
def test_every_output_names_it(primal, make_kb, ranked, tmp_path, basis, words):
    given = ranked("quince", ("a", FRUIT, 0.6, {}), ("b", FIRM, 0.4, {}), basis=basis)
    kb = make_kb([given])
    primal("report", kb, "-o", tmp_path / "kb.html")
    primal("review", kb, "-o", tmp_path / "review.csv")
    page = (tmp_path / "kb.html").read_text("utf-8")
    for text in (primal("lookup", kb, "quince").out, page, given._repr_html_().replace("&#x27;", "'")):
        assert f"is primal, by {words} (" in text
    assert "Entries with several senses and no label." in page
    assert json.loads(primal("lookup", kb, "quince", "--json", "--explain").out)["basis"] == basis
    rows = csv.DictReader((tmp_path / "review.csv").read_text("utf-8-sig").splitlines())
    assert [row["decided_by"] for row in rows] == [basis, basis]


@pytest.fixture
def inferred(as_format_1, tmp_path):
    """The basis that an entry has when it is read from a KB of the first release."""

    def basis(entry, info):
        write_kb(tmp_path / "one.kb", [entry], info)
        return KnowledgeBase.open(as_format_1(tmp_path / "one.kb")).lookup(entry.expression).basis

    return basis


def test_a_released_kb_tells_by_its_votes_and_titles(primal, ranked, tmp_path, as_format_1, inferred):
    def voted(name, first, second, titles=(None, None)):
        votes = [{"pattern": a, "profile": b} for a, b in (first, second)]
        senses = [(id_, FRUIT, 0.5, {"votes": v, "title": t}) for id_, v, t in zip("ab", votes, titles, strict=True)]
        return ranked(name, *senses)

    entries = [
        voted("agreed", (0.9, 0.4), (0.1, 0.6)),
        voted("ordered", (0.5, 0.3), (0.5, 0.7)),
        voted("titled", (0.2, 0.3), (0.8, 0.7), ("Titled", "Titled (film)")),
    ]
    write_kb(tmp_path / "old.kb", entries, KbInfo(scorer="hybrid"))
    path = as_format_1(tmp_path / "old.kb")
    assert [e.basis for e in KnowledgeBase.open(path)] == ["model", "order", "title"]
    assert "by the source's order" in primal("lookup", path, "ordered").out
    assert inferred(entries[1], KbInfo(scorer="mine:Scorer")) == "model"
    assert inferred(entries[0], KbInfo(scorer="profile")) == "order"


def test_the_released_model_tells_even_where_its_members_disagree(ranked, inferred):
    senses = [("a", FRUIT, 0.6, {"votes": {"pattern": 0.9, "profile": 0.4}})]
    senses.append(("b", FIRM, 0.4, {"votes": {"pattern": 0.1, "profile": 0.6}}))
    info = KbInfo(scorer="hybrid", model="62bd0573b6578ec2")
    assert inferred(ranked("quince", *senses), info) == "order"
    assert inferred(ranked("quince", *senses[::-1]), info) == "model"
    for score, basis in ((0.5, "model"), (0.8, "order")):
        tied = [(id_, FRUIT, share, {"votes": {"profile": 0.5}}) for id_, share in (("a", score), ("b", 1 - score))]
        assert inferred(ranked("quince", *tied), info) == basis


def test_an_update_of_a_released_kb_stores_what_a_fresh_build_does(jsonl, tmp_path, as_format_1):
    senses = [{"id": "a", "title": "Quince (film)", "description": FILM}]
    senses.append({"id": "b", "title": "Quince", "description": FIRM})
    source = jsonl([{"expression": "quince", "lang": "en", "senses": senses}])
    build(source, tmp_path / "q.kb")
    fresh = list(KnowledgeBase.open(tmp_path / "q.kb"))
    build(source, as_format_1(tmp_path / "q.kb"), update=True)
    assert list(KnowledgeBase.open(tmp_path / "q.kb")) == fresh
    assert (fresh[0].basis, KnowledgeBase.open(tmp_path / "q.kb").format_version) == ("title", 2)
