import gzip
import json

import pytest
import rdflib
from fastapi import FastAPI
from fastapi.testclient import TestClient

from kb_builder import create_app

DOCUMENTS = [
    {"text": "The jaguar hunts deer in the jungle.", "id": 7},
    {"text": "😀 苹果发布了新手机", "lang": "zh"},
    {
        "text": "A Jaguar, a sports car from Austarlia",
        "spans": [{"start": 2, "end": 8, "note": 1}, {"start": 28, "end": 37}],
    },
    {"text": "A jaguar in a long text. " * 5000},
    {"text": ""},
]
NIF = """@prefix nif: <http://persistence.uni-leipzig.org/nlp2rdf/ontologies/nif-core#> .
<http://text.test/1#char=0,25> a nif:Context ; nif:isString "A jaguar hunts in Cordoba" .
"""


def test_every_form_of_request_gives_what_the_command_writes(client, primal, kb, jsonl):
    path = jsonl(DOCUMENTS)
    written = primal("link", kb, path).out
    lines = written.splitlines()
    assert '"id":"Q1"' in lines[0] and '"id":"Q2"' in lines[2]
    assert [client.post("/link", json=document).text for document in DOCUMENTS] == lines
    assert client.post("/link", json=DOCUMENTS).json() == list(map(json.loads, lines))
    as_lines = client.post("/link", content=path.read_bytes(), headers={"content-type": "application/x-ndjson"})
    assert as_lines.text == written
    assert client.post("/link", json=[]).json() == []


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize(
    ("body", "media_type"),
    [
        ("Córdoba", "text/plain; charset=utf-8"),
        ('{"text": "Córdoba"}', "text/plain"),
        ('{"text": "Córdoba"}', "application/x-www-form-urlencoded"),
    ],
)
def test_a_body_is_read_as_clients_really_send_it(client, body, media_type, encoding):
    linked = client.post("/link", content=body.encode(encoding), headers={"content-type": media_type}).json()
    assert (linked["text"], linked["spans"][0]["id"]) == ("Córdoba", "Q3")


@pytest.mark.parametrize(
    ("body", "cause"),
    [
        (b"", "truncated"),
        (b"a jaguar", "text/plain"),
        (b'{"text": "a"}\n{"text": "b"}', "application/x-ndjson"),
        (b'[{"text": "a"}, {"txt": "b"}]', "document 2: Object missing required field `text`"),
        (b'{"text": "a", "spans": [{"start": 0, "end": 5}]}', "outside its text of 1 characters"),
        (b'{"text": "caf\xe9"}', "not UTF-8"),
        (b'{"text": "\\ud800"}', "JSON"),
        (b"[" * 100_000, "nested too deeply"),
        (b"null", "Expected `object`"),
    ],
    ids=range(9),
)
def test_a_bad_document_gets_400_and_its_cause(client, body, cause):
    answer = client.post("/link", content=body)
    assert answer.status_code == 400 and cause in answer.json()["detail"]


def test_the_options_of_link_apply(kb):
    text = {"text": "The jaguar hunts deer near Córdoba."}

    def ids(**options):
        return [span["id"] for span in TestClient(create_app(kb, **options)).post("/link", json=text).json()["spans"]]

    assert ids(context="prior", threshold=0.9) == [None, "Q3"]
    assert ids(types="animal") == ["Q1"]
    assert ids(lang="zh") == []


def test_lookups_give_what_the_command_prints(client, primal, kb):
    assert client.get("/lookup?expression=蘋果").text == primal("lookup", kb, "蘋果", "--json").out.strip()
    assert client.get("/entity?id=Q2").text == primal("lookup", kb, "--id", "Q2", "--json").out.strip()
    assert "votes" in client.get("/lookup?expression=jaguar&lang=&explain=true").json()["senses"][0]


@pytest.mark.parametrize(
    ("address", "status", "cause"),
    [
        ("/lookup?expression=jagur", 404, 'Did you mean "jaguar"?'),
        ("/lookup?expression=jaguar&lang=zh", 404, "Try lang=en."),
        ("/lookup?expression=%00%ff", 404, "none like it"),
        ("/lookup", 400, '"expression": field required'),
        ("/entity?id=q1", 404, "must match exactly"),
    ],
)
def test_a_miss_says_what_to_try(client, address, status, cause):
    answer = client.get(address)
    assert answer.status_code == status and cause in answer.json()["detail"]


def test_nif_comes_back_as_the_command_writes_it(client, primal, kb, file, tmp_path):
    assert primal("link", kb, file(NIF, "in.ttl"), "-o", tmp_path / "out.ttl").status == 0
    answer = client.post("/nif", content=NIF, headers={"content-type": "application/x-turtle"})
    assert answer.content == (tmp_path / "out.ttl").read_bytes()
    links = (
        rdflib.Graph()
        .parse(data=answer.text)
        .objects(None, rdflib.URIRef("http://www.w3.org/2005/11/its/rdf#taIdentRef"))
    )
    assert set(map(str, links)) == {"https://kb.test/entity/Q1", "https://kb.test/entity/Q3"}
    assert "file:" not in client.post("/nif", content=NIF.replace("http://text.test/", "")).text


@pytest.mark.parametrize(
    ("body", "cause"),
    [
        (NIF + "<a> <b> .", "The request, line 3: broken RDF"),
        ("<a> <b> <c> .", "The request is RDF, but has no nif:isString"),
        ('{"@context": "http://127.0.0.1:1/context"}', "Send NIF in Turtle"),
        (gzip.compress(NIF.encode(), mtime=0), "uncompressed"),
    ],
    ids=range(4),
)
def test_bad_nif_gets_400_and_no_path_of_the_machine(client, body, cause):
    answer = client.post("/nif", content=body)
    assert answer.status_code == 400 and cause in answer.json()["detail"] and "request.ttl" not in answer.text


def test_the_application_can_be_mounted_in_another(kb):
    app = FastAPI()
    app.mount("/kb", create_app(kb))
    client = TestClient(app)
    assert client.post("/kb/link", json=DOCUMENTS[0]).json()["spans"][0]["id"] == "Q1"
    assert client.get("/kb/reconcile").json()["view"]["url"] == "http://testserver/kb/reconcile/preview?id={{id}}"
    assert client.get("/kb/openapi.json").json()["servers"] == [{"url": "/kb"}]


def test_a_wrong_route_or_method_is_told_what_to_use(client):
    assert "/openapi.json" in client.get("/docs").json()["detail"]
    assert client.get("/link").json()["detail"] == "This route does not take GET.\nUse POST."
