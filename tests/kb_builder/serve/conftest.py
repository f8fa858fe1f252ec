import threading
from contextlib import ExitStack, contextmanager

import pytest
import uvicorn
from fastapi.testclient import TestClient

from kb_builder import create_app
from kb_builder.serve.server import listen
from spacy_primal.kb.format import KbInfo
from spacy_primal.kb.writer import write_kb

MARKUP = "</script><img src=x onerror=alert(1)> {{ 1 }}"


@pytest.fixture(scope="session")
def entries(ranked):
    def entity(id_, name, *types, **fields):
        return {"name": name, "types": types, "iri": f"https://kb.test/entity/{id_}", **fields}

    cat = "The jaguar is a big spotted cat that hunts deer in the jungle of South America."
    cars = "Jaguar is a British maker of luxury cars and sports cars, based in Coventry."
    return [
        ranked(
            "jaguar",
            ("Q1", cat, 0.8, entity("Q1", "jaguar", "animal")),
            ("Q2", cars, 0.2, entity("Q2", "Jaguar Cars", "Q20")),
        ),
        ranked("car maker", ("Q20", "A company that builds cars.", 1.0, entity("Q20", "car maker", broader=("Q21",)))),
        ranked("company", ("Q21", "A business.", 1.0, entity("Q21", "company"))),
        ranked("Córdoba", ("Q3", "A city in the south of Spain.", 1.0, entity("Q3", "Córdoba", "city"))),
        ranked("Australia", ("Q4", "A country and a continent.", 1.0, entity("Q4", "Australia"))),
        ranked("苹果", ("Q5", "一种水果。", 0.6, {}), ("Q6", "一家生产手机的公司。", 0.4, {}), lang="zh"),
        ranked(
            "Zyxwv",
            (MARKUP, MARKUP, 0.7, {"name": MARKUP, "iri": "javascript:alert(1)"}),
            ("7", "", 0.3, {}),
            lang=None,
        ),
    ]


@pytest.fixture(scope="session")
def markup():
    return MARKUP


@pytest.fixture(scope="session")
def kb(entries, tmp_path_factory):
    path = tmp_path_factory.mktemp("served") / "test.kb"
    write_kb(path, entries, KbInfo())
    return path


@pytest.fixture(scope="session")
def client(kb):
    with TestClient(create_app(kb)) as client:
        yield client


@pytest.fixture
def listening():
    """Run an application in a thread, on a free port of loopback, and give its address."""

    @contextmanager
    def running(app):
        with listen("127.0.0.1", 0) as socket:
            server = uvicorn.Server(uvicorn.Config(app, log_level="error", ws="none", loop="asyncio"))
            thread = threading.Thread(target=server.run, args=([socket],))
            address = f"http://127.0.0.1:{socket.getsockname()[1]}"
            thread.start()
            yield address
            server.should_exit = True
            thread.join()

    with ExitStack() as servers:
        yield lambda app: servers.enter_context(running(app))
