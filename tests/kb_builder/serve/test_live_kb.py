import shutil
import threading
from concurrent.futures import ThreadPoolExecutor

import psutil
import pytest
from fastapi.testclient import TestClient

from kb_builder import create_app
from spacy_primal.linking.context import Odds


@pytest.fixture
def build(make_kb, ranked):
    return lambda id_, name="test.kb": make_kb([ranked("quince", (id_, "A hard yellow fruit.", 1.0, {}))], name)


def linked_id(client, text="quince"):
    answer = client.post("/link", json={"text": text})
    assert answer.status_code == 200, answer.text
    return answer.json()["spans"][0]["id"]


def test_rebuilds_change_over_with_no_failed_request_and_leave_no_file_open(build):
    path, done = build("0"), threading.Event()

    def ask(text):
        ids = []
        while not done.is_set():
            ids.append(int(linked_id(client, text)))
        return ids

    with TestClient(create_app(path, context="prior")) as client, ThreadPoolExecutor() as pool:
        open_at_first = psutil.Process().num_fds()
        asking = [pool.submit(ask, "quince " * words) for words in (1, 1, 200, 200)]
        try:
            for number in range(1, 6):
                build(str(number))
                assert linked_id(client) == str(number)
        finally:
            done.set()
        assert all(each.result() == sorted(each.result()) for each in asking)
        build("6")
        assert linked_id(client) == "6"
        assert psutil.Process().num_fds() <= open_at_first


def test_a_missing_or_damaged_file_leaves_the_earlier_kb_in_service(build, caplog):
    path = build("old")
    client = TestClient(create_app(path))
    path.unlink()
    assert linked_id(client) == "old"
    path.write_bytes(build("cut", "other.kb").read_bytes()[:5000])
    assert linked_id(client) == linked_id(client) == "old"
    assert caplog.text.count("the earlier KB is still served") == 2
    build("new", "other.kb").replace(path)
    assert linked_id(client) == "new"


def test_a_kb_that_is_copied_over_is_taken_once_it_is_whole(build):
    path, other = build("old"), build("new", "other.kb")
    client = TestClient(create_app(path))
    path.write_bytes(other.read_bytes()[:5000])
    answer = client.get("/lookup?expression=quince")
    assert answer.status_code == 503 and "move the new file" in answer.text
    shutil.copy(other, path)
    assert linked_id(client) == "new"


def test_a_long_document_does_not_hold_up_the_others(build, monkeypatch):
    started, released = threading.Event(), threading.Event()

    def odds(self, passages):
        if len(passages[0].text) > 100_000:
            started.set()
            assert released.wait(60)
        return [Odds([1], 0) for passage in passages for _ in passage.mentions]

    monkeypatch.setattr("spacy_primal.linking.fast.model.FastContext.odds", odds)
    with TestClient(create_app(build("Q"))) as client, ThreadPoolExecutor() as pool:
        long = [pool.submit(linked_id, client, "quince" + " " * 200_000) for _ in range(3)]
        assert started.wait(60)
        assert linked_id(client) == linked_id(client, "quince " * 500) == "Q"
        assert not any(each.done() for each in long)
        released.set()
        assert [each.result() for each in long] == ["Q"] * 3


def test_a_released_kb_is_served(root):
    client = TestClient(create_app(root / "tests/released/format-1/glossary.kb"))
    entry = client.get("/page/search?query=").json()["entries"][0]
    assert client.get("/page/entry", params={"name": entry["name"], "lang": entry["lang"]}).json()["senses"]
    assert client.get("/reconcile/suggest/entity", params={"prefix": entry["name"]}).json()["result"]
    assert [client.get(path).status_code for path in ("/", "/reconcile")] == [200, 200]
