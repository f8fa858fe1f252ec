import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from scripts.build_from_dump import main
from spacy_primal import KnowledgeBase

DUMP = b"<page><title>Bank</title><id>1</id><revision><text>A slope.</text></revision></page>"


@pytest.fixture
def server(monkeypatch):
    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            served.requests += 1
            self.send_response(200)
            self.send_header("Content-Length", str(len(DUMP)))
            self.end_headers()
            self.wfile.write(DUMP[:20] if "cut" in self.path else DUMP)

    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with HTTPServer(("127.0.0.1", 0), Handler) as served:
        served.requests, served.address = 0, f"http://127.0.0.1:{served.server_port}"
        threading.Thread(target=served.serve_forever, args=(0.01,)).start()
        yield served
        served.shutdown()


def run(dump, folder):
    with pytest.raises(SystemExit) as stop:
        main([str(dump), str(folder / "dumps"), "-o", str(folder / "wiki.kb")])
    return stop.value.code


def test_a_local_dump_is_read_where_it_lies(tmp_path):
    (tmp_path / "dump").write_bytes(DUMP)
    assert not run(tmp_path / "dump", tmp_path) and not (tmp_path / "dumps").exists()
    assert KnowledgeBase.open(tmp_path / "wiki.kb").lookup("bank").primal.description == "A slope."


def test_an_address_is_downloaded_once(server, tmp_path):
    assert [run(f"{server.address}/dump.xml", tmp_path) for _ in range(2)] == [0, 0]
    assert server.requests == 1


def test_a_download_that_breaks_off_is_not_kept(server, tmp_path):
    assert "closed after 20 of" in run(f"{server.address}/cut.xml", tmp_path)
    assert list((tmp_path / "dumps").iterdir()) == []


def test_an_address_may_be_typed_as_a_browser_shows_it(server, tmp_path):
    assert run(f"{server.address}/维基 dump.xml", tmp_path) == 0
