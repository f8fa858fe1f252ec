import json

import pytest

from kb_builder import build, export
from spacy_primal import KnowledgeBase

TABLE = """id,term,definition,aliases,{},{}
gene,CAT,The gene for catalase,CS1,yes,
tin,can,A metal container,tin can,no,x
tin,Tin,A metal container,,TRUE,
pet,cat,A small feline,,,
"""
EXPECTED = {
    ("CAT", "gene"): (True, False),
    ("CS1", "gene"): (True, False),
    ("can", "tin"): (False, True),
    ("tin can", "tin"): (False, False),
    ("Tin", "tin"): (True, False),
    ("cat", "pet"): (False, False),
}


def flags(entries):
    return {(s.spelling or e.expression, s.id): (s.case_sensitive, s.marked_only) for e in entries for s in e.senses}


def stored(path):
    with KnowledgeBase.open(path) as kb:
        return flags(kb)


@pytest.mark.parametrize(
    "headers", [("case_sensitive", "marked_only"), ("Match case", "Do not find"), ("区分大小写", "不自动匹配")]
)
def test_capitals_hold_for_aliases_too_and_marked_only_for_the_one_name(grouped, file, headers):
    assert flags(grouped(file(TABLE.format(*headers))).entries) == EXPECTED


def test_a_row_for_an_alias_overrules_what_the_alias_brings(grouped, file):
    rows = "id,term,definition,aliases,case sensitive\nw,WHO,An agency,Health Agency,1\nw,Health Agency,An agency,,\n"
    assert flags(grouped(file(rows)).entries) == {("WHO", "w"): (True, False), ("Health Agency", "w"): (False, False)}


@pytest.mark.parametrize("flat", [True, False])
@pytest.mark.parametrize(
    ("value", "meant"), [(True, True), (1.0, True), ("Yes", True), ("false", False), (None, False), ({"a": 1}, False)]
)
def test_no_json_value_is_refused(grouped, file, flat, value, meant):
    sense = {"id": "a", "description": "A gene", "case_sensitive": value, "marked_only": value}
    record = {"expression": "CAT"} | (sense if flat else {"senses": [sense]})
    assert flags(grouped(file(json.dumps(record))).entries) == {("CAT", "a"): (meant, meant)}


def test_a_cell_that_says_something_else_is_left_out_and_counted(grouped, file):
    found = grouped(file("id,term,definition,case sensitive\nf,Fortran,A language,since 1990\n"))
    assert flags(found.entries) == {("Fortran", "f"): (False, False)}
    assert "case_sensitive left out" in found.text


@pytest.mark.parametrize("suffix", ["ttl", "rdf", "jsonld", "csv", "jsonl"])
def test_flags_outlast_an_export(file, ranker, tmp_path, suffix):
    build(file(TABLE.format("case_sensitive", "marked_only")), tmp_path / "a.kb", ranker=ranker)
    export(tmp_path / "a.kb", tmp_path / f"a.{suffix}")
    build(tmp_path / f"a.{suffix}", tmp_path / "b.kb", ranker=ranker)
    assert stored(tmp_path / "a.kb") == stored(tmp_path / "b.kb") == EXPECTED


def test_an_update_keeps_flags_and_follows_their_changes(file, ranker, tmp_path):
    table = TABLE.format("case_sensitive", "marked_only")
    build(file(table), tmp_path / "a.kb", ranker=ranker)
    build(file(table.replace("no,x", "no,")), tmp_path / "a.kb", ranker=ranker, update=True)
    assert stored(tmp_path / "a.kb") == EXPECTED | {("can", "tin"): (False, False)}
