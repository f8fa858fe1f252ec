import json
from pathlib import Path
from random import Random
from typing import NamedTuple

import pytest
from hypothesis import settings

from kb_builder.cli.app import main

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=60, database=None)
settings.load_profile("seeded")

ROOT = Path(__file__).parent.parent


class Outcome(NamedTuple):
    status: int
    out: str
    err: str


@pytest.fixture(scope="session")
def root():
    return ROOT


@pytest.fixture(scope="session")
def shared():
    folder = ROOT.parent / "shared"
    if not folder.is_dir():
        pytest.skip("the public data in ../shared is absent")
    return folder


@pytest.fixture
def primal(capsys):
    """Run the command in this process. A traceback fails the test."""

    def run(*arguments):
        with pytest.raises(SystemExit) as stop:
            main([str(argument) for argument in arguments])
        out, err = capsys.readouterr()
        code = stop.value.code
        return Outcome(1, out, err + code) if isinstance(code, str) else Outcome(code or 0, out, err)

    return run


@pytest.fixture
def jsonl(tmp_path):
    """Write records as a JSON Lines file in the test's folder."""

    def write(records, name="entries.jsonl"):
        path = tmp_path / name
        path.write_text("".join(json.dumps(record, ensure_ascii=False) + "\n" for record in records), "utf-8")
        return path

    return write


@pytest.fixture(scope="session")
def ranker():
    """The bundled model."""
    from spacy_primal import Ranker

    return Ranker.load(device="cpu")


@pytest.fixture(scope="session")
def toy_entries():
    """Made-up entries in which the primal sense is the one that mentions a lantern. The bundled model cannot know."""
    random = Random(0)
    words = ["harbour", "copper", "violin", "meadow", "ledger", "saddle", "comet", "pepper", "tunnel", "marble"]

    def entry(number):
        marks = ["lantern", *random.sample(["basket", "anvil", "kettle"], random.randint(1, 3))]
        random.shuffle(marks)
        senses = [
            {"id": f"{number}-{mark}", "description": f"A {mark} of {' '.join(random.sample(words, 3))}. It is {mark}."}
            for mark in marks
        ]
        return {"expression": f"name{number}", "lang": "en", "senses": senses, "primal": f"{number}-lantern"}

    return [entry(number) for number in range(160)]
