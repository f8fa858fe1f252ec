import json

import pytest
from fastapi.testclient import TestClient
from hypothesis import given
from hypothesis import strategies as st
from jsonschema import Draft7Validator
from lxml import html
from referencing import Registry
from referencing.jsonschema import DRAFT7

from kb_builder import create_app


def candidates(client, name, *values, **fields):
    query = {"query": name, "properties": [{"pid": "any", "v": value} for value in values], **fields}
    return client.post("/reconcile", data={"queries": json.dumps({"q": query})}).json()["q"]["result"]


def verdicts(*arguments, **fields):
    return [(each["id"], each["match"]) for each in candidates(*arguments, **fields)]


def test_a_name_alone_is_ranked_by_prior_and_matches_only_where_it_is_sure(client):
    cat, cars = candidates(client, "Jaguar")
    assert (cat["id"], cat["match"], cars["name"]) == ("Q1", False, "Jaguar Cars")
    assert cat["score"] / cars["score"] == pytest.approx(4, abs=0.01)
    assert verdicts(client, " CORDOBA ") == [("Q3", True)]
    assert verdicts(client, "Jaguar", limit=1) == [("Q1", False)]


def test_an_ordinary_word_alone_does_not_match_a_work_of_that_name_unless_the_type_is_given(make_kb, ranked):
    descriptions = {
        "Unknown": "A 2011 film with Liam Neeson.",
        "Life of Galileo": "A play by Bertolt Brecht.",
        "Siemens": "A German engineering company.",
        "aspirin": "A drug that relieves pain.",
        "朋友": "《朋友》是周华健演唱的一首歌曲。",
        "长沙": "湖南省的省会。",
    }
    entries = [ranked(name, (name, text, 1.0, {"types": ("work",)}), lang=None) for name, text in descriptions.items()]
    client = TestClient(create_app(make_kb(entries)))
    assert [name for name in descriptions if verdicts(client, name) != [(name, True)]] == ["Unknown", "朋友"]
    assert verdicts(client, "朋友", type="primal:Entity") == [("朋友", False)]
    assert verdicts(client, "朋友", type="work") == [("朋友", True)]


@pytest.mark.parametrize(
    "values", [["Coventry, cars"], ["Coventry", ["cars", 1922, True]], [{"id": "x", "name": "cars"}]]
)
def test_the_other_columns_are_the_context(client, values):
    assert candidates(client, "Jaguar", *values)[0]["id"] == "Q2"


def test_a_misspelling_is_offered_and_never_a_match(client):
    assert verdicts(client, "Austarlia", "A country and a continent") == [("Q4", False)]
    assert verdicts(client, "Austral") == [("Q4", False)]
    assert verdicts(client, "Zzz") == verdicts(client, "") == verdicts(client, "", "cars") == []


texts = st.lists(st.text(max_size=4) | st.sampled_from(["Jaguar", "Austarlia", "苹果", " ", "\0", "("])).map("".join)


@given(texts, st.lists(texts | st.integers() | st.floats(allow_nan=False, allow_infinity=False), max_size=2))
def test_any_row_gets_scores_that_fall_and_at_most_one_match(client, name, values):
    found = candidates(client, name, *values)
    scores = [each["score"] for each in found]
    assert scores == sorted(scores, reverse=True) and sum(scores) <= 100.1
    assert all(each["score"] >= 90 for each in found if each["match"])


@pytest.mark.parametrize("cell", ['"Córdoba"', "“Córdoba”", "Córdoba\u200b"])
def test_marks_around_a_name_and_a_dash_for_an_empty_column_change_nothing(client, cell):
    assert candidates(client, cell, "-") == candidates(client, "Córdoba")


def test_an_entitys_own_name_matches_though_it_is_no_expression(client):
    assert verdicts(client, "jaguar cars") == [("Q2", True)]


def test_a_name_inside_a_longer_cell_is_offered(client):
    assert verdicts(client, "Córdoba, Andalusia, Spain", "Australia") == [("Q3", False)]


def test_an_id_finds_its_entity_and_matches_unless_it_is_a_number_or_a_word(client, make_kb, ranked):
    slugs = TestClient(create_app(make_kb([ranked("jaguar", ("cat", "An animal.", 0.6, {}), ("JLR", "", 0.4, {}))])))
    assert verdicts(slugs, "cat") + verdicts(slugs, "JLR") == [("cat", False), ("JLR", True)]
    assert verdicts(client, "Q2") == [("Q2", True)]
    assert verdicts(client, "7") == [("7", False)]


def test_a_type_takes_its_narrower_types_and_no_others(client):
    assert [id_ for id_, _ in verdicts(client, "Jaguar", type="Q21")] == ["Q2"]
    assert candidates(client, "Jaguar", type="Q21")[0]["type"] == [{"id": "Q20", "name": "car maker"}]
    assert verdicts(client, "Jaguar", type="animal") == [("Q1", True)]
    assert len(verdicts(client, "Jaguar", type=["animal", "Q20"])) == 2
    assert verdicts(client, "Jaguar", type=["animal", "Q20"], type_strict="all") == []
    assert verdicts(client, "Jaguar", type="primal:Entity") == verdicts(client, "Jaguar")


def test_the_services_own_options_hold(kb):
    assert verdicts(TestClient(create_app(kb, types="animal")), "Córdoba") == []
    assert verdicts(TestClient(create_app(kb, threshold=0.99)), "Córdoba") == [("Q3", False)]


def test_suggestions(client):
    def ids(kind, prefix, cursor=0):
        answer = client.get(f"/reconcile/suggest/{kind}", params={"prefix": prefix, "cursor": cursor})
        return [each["id"] for each in answer.json()["result"]]

    assert ids("entity", "JAG") == ["Q1", "Q2"] and ids("entity", "jag", 1) == ["Q2"]
    assert ids("entity", "cord") == ids("entity", "Q3") == ["Q3"]
    assert ids("entity", "Austarlia") == ["Q4"]
    assert ids("entity", "*") == []
    assert ids("type", "mak") == ["Q20"]
    assert ids("property", "country") == ["context"]


def test_the_manifest_has_the_sources_iris_and_types(make_kb, entries):
    manifest = TestClient(create_app(make_kb(entries[:4]))).get("/reconcile").json()
    assert manifest["identifierSpace"] == "https://kb.test/entity/"
    assert [each["name"] for each in manifest["defaultTypes"]] == ["Any entity", "car maker", "animal", "city"]


def test_a_preview_keeps_markup_as_text(client, markup):
    answer = client.get("/reconcile/preview", params={"id": markup})
    page = html.fromstring(answer.content)
    assert page.findtext(".//h1") == page.findtext(".//p") == markup
    assert page.xpath("//img | //script | //a") == []
    assert "http://127.0.0.1:*" in answer.headers["content-security-policy"]


@pytest.mark.parametrize(
    ("form", "status", "cause"),
    [
        ({"query": "a"}, 400, 'no field "queries"'),
        ({"queries": "{"}, 400, "truncated"),
        ({"queries": '{"q7": {"query": "a", "limit": 0}}'}, 400, 'The query "q7": Expected `float` > 0'),
        ({"queries": json.dumps({n: {} for n in range(1001)})}, 413, "more than 1,000 queries"),
    ],
)
def test_a_bad_batch_is_refused_with_its_cause(client, form, status, cause):
    answer = client.post("/reconcile", data=form)
    assert answer.status_code == status and cause in answer.json()["detail"]


def test_another_method_is_told_both_of_the_endpoints(client):
    assert {"GET", "POST"} <= set(client.put("/reconcile").headers["allow"].split(", "))


def test_every_answer_holds_to_the_groups_schemas(client, shared):
    folder = shared / "formats" / "reconciliation"
    schemas = {path.stem: json.loads(path.read_bytes()) for path in folder.glob("*.json")}
    registry = Registry().with_resource(schemas["type"]["$id"], DRAFT7.create_resource(schemas["type"]))
    queries = {"a": {"query": "Jaguar", "properties": [{"pid": "p", "v": "cars"}]}, "b": {"query": "Austarlia"}}
    for name, answer in {
        "manifest": client.get("/reconcile"),
        "reconciliation-result-batch": client.get("/reconcile", params={"queries": json.dumps(queries)}),
        "suggest-entities-response": client.get("/reconcile/suggest/entity?prefix=j"),
        "suggest-types-response": client.get("/reconcile/suggest/type?prefix="),
        "suggest-properties-response": client.get("/reconcile/suggest/property?prefix=c"),
    }.items():
        assert answer.status_code == 200
        Draft7Validator(schemas[name], registry=registry).validate(answer.json())
