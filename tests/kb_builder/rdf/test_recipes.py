"""The recipes of docs/rdf.md, run as they stand."""

import re
from decimal import Decimal

import pyoxigraph
import pytest

from kb_builder import export


@pytest.fixture(scope="module")
def recipes(root):
    """The code under each heading."""
    sections = re.split(r"^#+ ", (root / "docs/rdf.md").read_text("utf-8"), flags=re.MULTILINE)
    blocks = {
        text.partition("\n")[0]: re.search(r"```(?:sparql|python)\n(.*?)```", text, re.DOTALL) for text in sections
    }
    return {heading: block[1] for heading, block in blocks.items() if block}


@pytest.fixture(
    params=[("kb.ttl", "WHERE"), ("kb.nq", "FROM <http://example.org/kb/dataset> WHERE")], ids=["ttl", "nq"]
)
def ask(kb, recipes, tmp_path, request):
    name, where = request.param
    export(kb, tmp_path / name)
    store = pyoxigraph.Store()
    store.load(path=tmp_path / name)

    def run(heading, expression='"apple"@en'):
        query = recipes["SPARQL"] + recipes[heading].replace('"apple"@en', expression).replace("WHERE", where)
        return [[term and term.value for term in row] for row in store.query(query)]

    return run


def test_candidates_by_prior(ask):
    rows = ask("Candidates by prior")
    assert [(id_, round(Decimal(prior) * 7)) for id_, prior, _ in rows] == [("Q89", 4), ("Q312", 2), ("shop", 1)]
    assert rows[0][2] == "The fruit of a tree."
    assert [row[2] for row in ask("Candidates by prior", '"苹果"@zh-CN')] == ["一种水果。", "2007年的电影。"]


def test_the_primal_sense(ask):
    assert ask("The primal sense") == [["http://www.wikidata.org/entity/Q89", "0.9", "urn:spacy-primal:Model"]]
    assert ask("The primal sense", '"Springfield"@en') == []


def test_what_derives_from_it(ask):
    assert ask("What derives from it") == [["Q312", "Q89"], ["shop", "Q312"]]


def test_the_names_of_an_entity(ask):
    assert [name for name, _ in ask("The names of an entity")] == ["AAPL", "Apple Inc.", "apple"]


def test_everything_under_a_broader_entity(ask):
    assert ask("Everything under a broader entity") == [["shop", "apple"]]


def test_replacing_the_graph_leaves_only_the_new_build_and_other_graphs(
    kb, make_kb, entry, recipes, tmp_path, monkeypatch
):
    monkeypatch.chdir(tmp_path)
    other = pyoxigraph.Quad(*[pyoxigraph.NamedNode("urn:other")] * 4)
    pyoxigraph.Store("store").add(other)
    for build in (kb, make_kb(entry("pear", {"id": "Q434"}))):
        export(build, "wiki.nq")
        names = {}
        exec(recipes["Replacing the graph after a rebuild"], names)
        fresh = pyoxigraph.Store()
        fresh.load(path="wiki.nq")
        assert set(names.pop("store")) == {other, *fresh}
