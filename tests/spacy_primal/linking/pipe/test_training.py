"""Teaching the pipe in spaCy."""

import os
import pickle
import shutil
import subprocess
import sys

import pytest
import spacy
from spacy.cli.train import train
from spacy.tokens import DocBin
from spacy.training import Example

from spacy_primal.linking.pipe.resources import STARTER_KB


def gold(nlp, documents):
    for document in documents:
        doc, [span] = nlp.make_doc(document["text"]), document["spans"]
        doc.ents = [doc.char_span(span["start"], span["end"], "UNIT", span["id"])]
        yield doc


def examples(nlp, documents):
    return [Example(nlp.make_doc(doc.text), doc) for doc in gold(nlp, documents)]


@pytest.fixture
def nlp(workshop):
    workshop.build()
    nlp = spacy.blank("en")
    nlp.add_pipe("primal_meaning", config={"kb": str(workshop.kb)})
    return nlp


@pytest.fixture
def score(workshop):
    return lambda nlp: nlp.evaluate(examples(nlp, workshop.sentences(40, seed=1)))["primal_f"]


@pytest.fixture
def paths(nlp, workshop, tmp_path):
    for part, seed in (("train", 0), ("dev", 1)):
        DocBin(docs=gold(nlp, workshop.sentences(60, seed))).to_disk(tmp_path / f"{part}.spacy")
    return {f"paths.{part}": str(tmp_path / f"{part}.spacy") for part in ("train", "dev")}


def test_spacy_train_saves_a_pipeline_that_has_learned_and_leaves_the_kb(nlp, workshop, paths, score, root, tmp_path):
    before = workshop.kb.read_bytes()
    assert score(nlp) < 0.8
    train(root / "configs/train.cfg", tmp_path / "out", overrides=paths | {"paths.kb": str(workshop.kb)})
    assert workshop.kb.read_bytes() == before
    workshop.kb.unlink()
    trained = spacy.load(tmp_path / "out/model-best")
    assert score(trained) == trained.meta["performance"]["primal_f"] == 1


def test_the_learn_workflow_runs_on_the_sample(root, tmp_path):
    shutil.copy(root / "project.yml", tmp_path)
    for name in ("assets", "configs", "scripts"):
        shutil.copytree(root / name, tmp_path / name)
    command = [sys.executable, "-m", "spacy", "project", "run", "learn", ".", "--vars.mentions_kb", str(STARTER_KB)]
    subprocess.run(command, cwd=tmp_path, env=os.environ | {"PYTHONPATH": str(root)}, check=True)
    kb = spacy.load(tmp_path / "output/learned/model-last").get_pipe("primal_meaning").kb
    assert any(sense.count for sense in kb.lookup("jaguar", "en").senses)


@pytest.mark.parametrize("frozen", [True, False])
def test_a_sourced_pipe_beside_a_recognizer_learns_unless_it_is_frozen(nlp, paths, score, tmp_path, frozen):
    nlp.to_disk(tmp_path / "source")
    base = spacy.blank("en")
    base.add_pipe("ner")
    config = base.config
    config["nlp"]["pipeline"].append("primal_meaning")
    config["components"]["primal_meaning"] = {"source": str(tmp_path / "source")}
    config["training"] |= {"max_epochs": 1, "eval_frequency": 2, "frozen_components": ["primal_meaning"] * frozen}
    config.to_disk(tmp_path / "config.cfg")
    train(tmp_path / "config.cfg", tmp_path / "out", overrides=paths)
    senses = spacy.load(tmp_path / "out/model-last").get_pipe("primal_meaning").kb.lookup("RX").senses
    assert [bool(sense.count) for sense in senses] == [not frozen] * 2


def test_updates_count_each_example_once_and_travel_in_bytes_and_pickles(nlp, workshop, score):
    for _ in range(2):
        nlp.update(examples(nlp, workshop.sentences(20)))
    assert [sense.count for sense in nlp.get_pipe("primal_meaning").kb.lookup("RX").senses] == [10, 10]
    nlp.update(examples(nlp, workshop.sentences(60)))
    blank = spacy.blank("en")
    blank.add_pipe("primal_meaning")
    assert score(nlp) == score(pickle.loads(pickle.dumps(nlp))) == score(blank.from_bytes(nlp.to_bytes())) == 1


def test_training_adds_to_what_the_kb_has_learned(workshop):
    workshop.build([workshop.label("One [RX] came.", "rx-a"), workshop.label("The [RX] left.", "rx-a")])
    nlp = spacy.blank("en")
    pipe = nlp.add_pipe("primal_meaning", config={"kb": str(workshop.kb)})
    for _ in range(2):
        nlp.initialize(lambda: examples(nlp, [workshop.label("The [RX] left.", "rx-b")]))
    assert [sense.count for sense in pipe.kb.lookup("RX").senses] == [1, 1]


def test_a_kb_of_the_first_format_can_be_taught(nlp, workshop, as_format_1, score):
    as_format_1(workshop.kb)
    nlp.initialize(lambda: examples(nlp, workshop.sentences(60)))
    assert score(nlp) == 1


def test_examples_with_no_ids_get_a_warning(nlp, workshop, caplog):
    nlp.initialize(lambda: examples(nlp, [workshop.label("One [RX] came.", "")]))
    assert "has nothing to learn" in caplog.text
