import json
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path
from random import Random
from typing import NamedTuple

import msgspec
import pytest
from hypothesis import settings

from kb_builder.cli.app import main
from spacy_primal import KnowledgeBase
from spacy_primal.languages import base_language
from spacy_primal.text import expression_key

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
def as_format_1():
    """Rewrite a KB as the first release would have stored it, in the tables of that release's sample."""

    def rewrite(path):
        with KnowledgeBase.open(path) as kb:
            info, entries = msgspec.json.encode(kb.info).decode(), list(kb)
        shutil.copy(ROOT / "tests/released/format-1/glossary.kb", path)
        with closing(sqlite3.connect(path)) as db, db:
            db.executescript("DELETE FROM entries; DELETE FROM senses; DELETE FROM adapted")
            db.execute("UPDATE info SET json = ?", (info,))
            for number, e in enumerate(entries, 1):
                names = (expression_key(e.expression), base_language(e.lang), e.expression, e.lang)
                verdict = (e.has_primal, "label" if e.basis == "label" else "model", e.label_source)
                db.execute("INSERT INTO entries VALUES (?, ?, ?, ?, ?, ?, ?, ?, NULL)", (number, *names, *verdict))
                for s in e.senses:
                    texts = (s.id, s.description, s.title, json.dumps(s.aliases), s.iri, s.count, s.spelling)
                    ranking = (s.by_alias, s.score, s.prior, s.derived_from, json.dumps(s.votes), None)
                    db.execute(f"INSERT INTO senses VALUES ({', '.join('?' * 15)})", (number, s.rank, *texts, *ranking))
        return path

    return rewrite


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
