import json
import os
import subprocess
import sys

import catalogue
import pytest

import kb_builder
from spacy_primal import KnowledgeBase, PrimalError, Ranker, registry

SENSES = [{"id": "long", "description": "A long-forgotten film of 1983."}, {"id": "short", "description": "A fruit."}]

# The lock cannot be pickled, so each process has to find the scorer by its name.
PLUGIN = """
import threading

class Longest:
    def __init__(self):
        self.lock = threading.Lock()

    def score(self, batch):
        return [+len(description) for description in batch.descriptions]
"""


class ByLength:
    def __init__(self, sign=1):
        self.sign = sign

    def score(self, batch):
        return [self.sign * len(description) / 10 for description in batch.descriptions]


@pytest.fixture(autouse=True)
def own_registry(monkeypatch):
    monkeypatch.setattr(catalogue, "REGISTRY", dict(catalogue.REGISTRY))


@pytest.fixture
def source(jsonl):
    labelled = {"expression": "pear", "senses": SENSES, "primal": "long"}
    return jsonl([labelled, *({"expression": f"word{n}", "senses": SENSES} for n in range(600))])


@pytest.fixture
def installed(tmp_path):
    """A folder that holds a package as pip leaves it, with one good entry point and one broken."""
    (info := tmp_path / "site/lengths-1.0.dist-info").mkdir(parents=True)
    (info / "METADATA").write_text("Metadata-Version: 2.1\nName: lengths\nVersion: 1.0\n")
    (info / "entry_points.txt").write_text("[spacy_primal_scorers]\nlongest = lengths:Longest\nbroken = absent:Any\n")
    (info.parent / "lengths.py").write_text(PLUGIN)
    return info.parent


@pytest.fixture
def command(installed, root):
    """Run the command in a new process, since entry points are read once."""

    def run(*arguments):
        env = os.environ | {"PYTHONPATH": f"{root}{os.pathsep}{installed}", "PYTHONDONTWRITEBYTECODE": "1"}
        words = [sys.executable, "-m", "kb_builder", *map(str, arguments)]
        return subprocess.run(words, env=env, cwd=installed.parent, capture_output=True, text=True)

    return run


def first_sense(path):
    with KnowledgeBase.open(path) as kb:
        return kb.lookup("word599").senses[0].id


def test_the_registry_holds_every_built_in_scorer(ranker):
    assert set(registry.scorers.get_all()) >= set(registry.BUILT_IN_SCORERS)
    assert set(registry.BUILT_IN_SCORERS) == {*ranker.model.scorers, "sentence-transformers"}


def test_a_scorer_from_an_entry_point_ranks_and_is_evaluated(command, source):
    ranked = command("rank", source, "--scorer", "longest")
    assert json.loads(ranked.stdout.splitlines()[-1])["senses"][0]["id"] == "long", ranked.stderr
    figures = json.loads(command("evaluate", source, "--scorer", "longest", "--scorer", "hybrid", "--json").stdout)
    assert (figures["longest"]["p_at_1"], figures["hybrid"]["p_at_1"]) == (1, 0)


def test_a_scorer_from_an_entry_point_builds_in_workers_and_updates_when_it_changes(command, installed, source):
    kb = source.with_suffix(".kb")
    build = ("build", source, "-o", kb, "--scorer", "longest")
    assert (done := command(*build, "--jobs", 2)).returncode == 0, done.stderr
    assert first_sense(kb) == "long"
    assert "kept 601 unchanged" in command(*build, "--update").stderr
    (installed / "lengths.py").write_text(PLUGIN.replace("+len", "-len"))
    assert "kept 0 unchanged" in command(*build, "--update").stderr
    assert first_sense(kb) == "short"
    (installed / "lengths-1.0.dist-info/METADATA").write_text("Metadata-Version: 2.1\nName: lengths\nVersion: 1.1\n")
    assert "kept 0 unchanged" in command(*build, "--update").stderr


def test_a_broken_entry_point_is_named_and_spoils_no_other_message(command, source):
    assert command("rank", source, "--scorer", "broken").stderr.startswith('Error: Cannot import the scorer "broken"')
    assert "sentence-transformers, longest, broken, or give" in command("rank", source, "--scorer", "longst").stderr


def test_a_scorer_that_a_program_registers_reaches_workers_and_is_not_trusted_in_an_update(source):
    def signed(sign):
        class Local:
            score = staticmethod(lambda batch: [sign * len(description) for description in batch.descriptions])

        return Local

    kb = source.with_suffix(".kb")
    registry.scorers.register("length", func=signed(1))
    assert kb_builder.build(source, kb, scorer="length", jobs=2).kb.scorer == "length"
    assert first_sense(kb) == "long"
    registry.scorers.register("length", func=signed(-1))
    assert kb_builder.build(source, kb, scorer="length", update=True).unchanged == 0
    assert first_sense(kb) == "short"


def test_a_built_in_name_cannot_be_taken(ranker):
    registry.scorers.register("hybrid", func=ByLength)
    with pytest.raises(PrimalError, match="a name of its own"):
        Ranker(ranker.model)


def test_a_scorer_named_like_a_member_of_the_model_is_not_scaled_like_it(ranker):
    assert ranker.model.calibration.scales["profile"] != 1
    registry.scorers.register("profile", func=ByLength)
    named, passed = (Ranker(ranker.model, scorer).rank("pear", SENSES) for scorer in ("profile", ByLength()))
    assert named == passed


def test_a_scorer_named_random_keeps_its_own_figures(source):
    registry.scorers.register("random", func=ByLength(-1))
    figures = kb_builder.evaluate(source, scorers="random").figures()
    assert {name: own["p_at_1"] for name, own in figures.items()} == {"random 1": 0, "random": 0.5}


def test_a_class_in_the_place_of_an_instance_is_refused(ranker):
    with pytest.raises(PrimalError, match="an instance"):
        Ranker(ranker.model, ByLength)
