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

import kb_builder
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


WORKSHOP_SENSES = {
    "RX": {"rx-a": "The first unit of the series.", "rx-b": "The second unit of the series."},
    "spindle": {"spindle": "The rotating shaft of a lathe."},
    "lathe": {"lathe": "A machine that turns metal or wood against a cutting tool."},
}
WORKSHOP_WORDS = {
    "rx-a": "hospital nurse patient surgery doctor clinic medicine ward therapy illness",
    "rx-b": "harbour sailor ship ocean cargo vessel captain anchor voyage coast",
}


class Workshop:
    """A small KB whose descriptions do not tell its senses apart, and labelled sentences that do."""

    SENSES = WORKSHOP_SENSES

    def __init__(self, folder):
        self.source, self.kb, self.labels = folder / "workshop.jsonl", folder / "workshop.kb", folder / "labels.jsonl"
        self.write_source(self.SENSES)

    def write_source(self, senses):
        records = [
            {"expression": name, "lang": "en", "senses": [{"id": i, "description": d} for i, d in own.items()]}
            for name, own in senses.items()
        ]
        self.source.write_text("\n".join(map(json.dumps, records)))

    @staticmethod
    def label(marked, id_, **more):
        """The document of a text with one mention in brackets."""
        span = {"start": marked.index("["), "end": marked.index("]") - 1, "id": id_}
        return {"text": marked.replace("[", "").replace("]", ""), "spans": [span], **more}

    def sentences(self, count, seed=0):
        random = Random(seed)
        return [
            self.label(
                "The {} and the {} near the [RX] had a {}.".format(*random.sample(WORKSHOP_WORDS[id_].split(), 3)), id_
            )
            for id_ in ["rx-a", "rx-b"] * (count // 2)
        ]

    def build(self, documents=None, **options):
        if documents is not None:
            self.labels.write_text("\n".join(map(json.dumps, documents)))
            options["mentions"] = self.labels
        return kb_builder.build(self.source, self.kb, jobs=1, **options)

    def links(self, text, **options):
        return [span.id for linked in kb_builder.link(self.kb, texts=text, **options) for span in linked.spans]

    def accuracy(self, **options):
        """On sentences that `sentences` does not give by default."""
        documents = self.sentences(40, seed=1)
        return (
            sum(a == b["spans"][0]["id"] for a, b in zip(self.links(documents, **options), documents, strict=True)) / 40
        )

    def counts(self, expression="RX"):
        with KnowledgeBase.open(self.kb) as kb:
            return {sense.id: sense.count for sense in kb.lookup(expression).senses}


@pytest.fixture
def workshop(tmp_path):
    return Workshop(tmp_path)
