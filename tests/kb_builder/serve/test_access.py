"""The foreign names here are only headers of requests to the application in this process."""

import pytest
from fastapi.testclient import TestClient

from kb_builder import create_app
from spacy_primal import PrimalError

LOOKUP = "/lookup?expression=jaguar"
MARK = {"choice": {"expression": "jaguar", "lang": "en", "id": "Q2"}}


@pytest.fixture
def saved(tmp_path):
    return tmp_path / "corrections.jsonl"


@pytest.fixture
def client(kb, saved):
    named = {"allow_hosts": ["KB.example.com"], "allow_origins": ["https://Refine.example.com:443/"]}
    return TestClient(create_app(kb, corrections=saved, max_megabytes=0.001, **named), "http://127.0.0.1:8000")


def test_only_loopback_and_named_hosts_are_answered(client):
    for host in ("localhost:8000", "LOCALHOST", "127.0.0.2:1", "[::1]:8000", "kb.example.com", "kb.example.com:8443"):
        assert client.get(LOOKUP, headers={"host": host}).status_code == 200
    for host in ("other.test", "localhost.other.test", "127.0.0.1.other.test", "localhost:1@other.test", "a/b", ""):
        for path in (LOOKUP, "/", "/openapi.json"):
            answer = client.get(path, headers={"host": host})
            assert answer.status_code == 403 and "--allow-host" in answer.text


def test_only_loopback_and_named_origins_may_read(client):
    preflight = {"access-control-request-method": "POST", "access-control-request-headers": "content-type"}
    for origin in ("http://127.0.0.1:3333", "http://localhost:3333", "http://[::1]", "https://refine.example.com"):
        for answer in (
            client.get(LOOKUP, headers={"origin": origin}),
            client.get("/lookup", headers={"origin": origin}),
            client.options("/link", headers={"origin": origin} | preflight),
        ):
            assert answer.headers["access-control-allow-origin"] == origin
    for origin in ("https://other.test", "null", "http://localhost.other.test", "http://refine.example.com", ""):
        for answer in (
            client.get(LOOKUP, headers={"origin": origin}),
            client.post("/link", content="jaguar", headers={"origin": origin, "content-type": "text/plain"}),
            client.options("/link", headers={"origin": origin} | preflight),
        ):
            assert answer.status_code == 403 and "access-control-allow-origin" not in answer.headers


def test_no_answer_can_be_embedded_or_run_as_a_script(client):
    for path in (LOOKUP, "/lookup?expression=zzz", "/reconcile?callback=steal", "/"):
        answer = client.get(path)
        assert answer.headers["cross-origin-resource-policy"] == "same-origin"
        assert answer.headers["x-content-type-options"] == "nosniff"
        assert "steal" not in answer.text
    assert answer.headers["content-security-policy"] == "frame-ancestors 'none'"


def test_only_the_services_own_page_may_write(client, saved):
    for origin in ("https://other.test", "http://127.0.0.1:3333", "https://refine.example.com", "null"):
        assert client.post("/page/corrections", json=MARK, headers={"origin": origin}).status_code == 403
    assert client.post("/page/corrections", json=MARK, headers={"content-type": "text/plain"}).status_code == 415
    assert saved.read_bytes() == b""
    for origin in ("http://127.0.0.1:8000", "https://kb.example.com"):
        assert client.post("/page/corrections", json=MARK, headers={"origin": origin}).status_code == 200
    assert b'"primal":"Q2"' in saved.read_bytes()


@pytest.mark.parametrize("path", ["/link", "/nif", "/reconcile", "/page/mentions"])
def test_a_request_past_the_limit_gets_413_with_or_without_its_length(client, path):
    for content in (b" " * 1001, iter([b" " * 600] * 2)):
        answer = client.post(path, content=content)
        assert answer.status_code == 413 and "limit of 0.001 MB" in answer.json()["detail"]
    assert client.post(path, content=b" " * 1000).status_code == 400


@pytest.mark.parametrize(
    "option",
    [{"allow_hosts": "*"}, {"allow_hosts": "https://a.test"}, {"allow_origins": "*"}, {"allow_origins": "a.test"}],
)
def test_a_wildcard_or_a_slip_in_what_is_allowed_is_refused(kb, option):
    with pytest.raises(PrimalError, match=r"is no (host|origin)"):
        create_app(kb, **option)
