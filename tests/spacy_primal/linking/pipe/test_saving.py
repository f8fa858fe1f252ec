"""A pipeline gives the same links wherever it is taken."""

import gc
import json
import os
import pickle
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest
import spacy
from spacy.tokens import DocBin

from spacy_primal import PrimalError

TEXTS = ["Apple sells laptops and software.", "an apple pie on the river bank", ""]


def seen(docs):
    return [
        [[s.text, s.kb_id_, s._.confidence, s._.primal, list(s._.senses)] for s in doc.spans["primal"]] for doc in docs
    ]


@pytest.fixture
def nlp(pipeline, apple_kb):
    return pipeline(apple_kb)


@pytest.fixture
def expected(nlp):
    links = seen(nlp.pipe(TEXTS))
    assert [[span[1] for span in doc] for doc in links] == [["company"], ["fruit", "shore"], []]
    return links


def test_a_damaged_pipe_folder_gets_an_error_with_the_repair(nlp, tmp_path):
    nlp.to_disk(tmp_path)
    (tmp_path / "primal_meaning/settings.json").write_text("{")
    with pytest.raises(PrimalError, match=r"is damaged.*\nCopy it again"):
        spacy.load(tmp_path)


def test_a_saved_pipeline_needs_no_original_kb_and_can_be_saved_over_itself(nlp, expected, apple_kb, tmp_path):
    nlp.to_disk(tmp_path)
    apple_kb.unlink()
    spacy.load(tmp_path).to_disk(tmp_path)
    assert seen(spacy.load(tmp_path).pipe(TEXTS)) == expected


def test_what_is_saved_is_the_kb_in_use_even_after_a_rebuild(nlp, expected, apple_kb, kb_of, tmp_path):
    kb_of("pear").replace(apple_kb)
    nlp.to_disk(tmp_path)
    assert seen(spacy.load(tmp_path).pipe(TEXTS)) == expected


def test_loading_can_name_another_kb(nlp, kb_of, tmp_path):
    nlp.to_disk(tmp_path)
    doc = spacy.load(tmp_path, config={"components.primal_meaning.kb": str(kb_of("pear"))})("pear")
    assert [span.kb_id_ for span in doc.spans["primal"]] == ["pear"]


@pytest.mark.parametrize("key", ["components.primal_meaning.kb", "paths.kb"])
def test_loading_can_name_the_path_that_the_pipeline_was_made_with(key, kb_of, root, tmp_path, monkeypatch):
    def found(nlp):
        doc = nlp("pear plum fig")
        return [span.text for span in doc.spans["primal"]]

    monkeypatch.chdir(tmp_path)
    kb_of("pear").replace("k.kb")
    config = spacy.util.load_config(root / "configs" / "pipeline.cfg", {"paths.kb": "k.kb"})
    spacy.util.load_model_from_config(config, auto_fill=True).to_disk("first")
    kb_of("plum").replace("k.kb")
    spacy.load("first").to_disk("second")
    spacy.load("first", config={key: "k.kb"}).to_disk("third")
    kb_of("fig").replace("k.kb")
    for saved, copied in (("first", "pear"), ("second", "pear"), ("third", "plum")):
        assert found(spacy.load(saved)) == [copied]
        assert found(spacy.load(saved, config={key: "k.kb"})) == ["fig"]
    assert found(spacy.util.load_model_from_config(spacy.util.load_config("first/config.cfg"))) == ["fig"]


def test_saving_over_the_folder_that_it_came_from_leaves_the_open_file_in_place(nlp, tmp_path):
    nlp.to_disk(tmp_path)
    loaded = spacy.load(tmp_path)
    loaded.to_disk(tmp_path)
    assert loaded.get_pipe("primal_meaning").kb.connection.is_at(tmp_path / "primal_meaning" / "senses.kb")


def test_an_excluded_kb_is_neither_saved_nor_loaded(nlp, expected, apple_kb, pipeline, kb_of, tmp_path):
    pipe = nlp.get_pipe("primal_meaning")
    pipe.to_disk(tmp_path / "without", exclude=["kb"])
    assert not list(tmp_path.rglob("*.kb")) and len(pipe.to_bytes(exclude=["kb"])) < 1000
    other = pipeline()
    other.get_pipe("primal_meaning").from_disk(tmp_path / "without")
    assert seen(other.pipe(TEXTS)) == expected
    pipe.to_disk(tmp_path / "with")
    content = pipe.to_bytes()
    kb_of("pear").replace(apple_kb)
    assert "pear" in pipe.from_disk(tmp_path / "with", exclude=["kb"]).kb
    assert "pear" in pipe.from_bytes(content, exclude=["kb"]).kb


REBUILT = """
import json, multiprocessing, os, sys
import spacy

if __name__ == "__main__":
    nlp = spacy.blank("en")
    nlp.add_pipe("primal_meaning", config={"kb": sys.argv[1]})
    nlp.initialize()
    os.replace(sys.argv[2], sys.argv[1])
    for method in ("fork", "spawn"):
        multiprocessing.set_start_method(method, force=True)
        docs = nlp.pipe(json.loads(sys.argv[3]), n_process=2, batch_size=1)
        print(json.dumps([[span.kb_id_ for span in doc.spans["primal"]] for doc in docs]))
"""


def test_workers_keep_to_the_kb_in_use_after_a_rebuild(apple_kb, kb_of, tmp_path):
    (script := tmp_path / "rebuilt.py").write_text(REBUILT)
    command = [sys.executable, script, apple_kb, kb_of("pie", "bank"), json.dumps(TEXTS)]
    done = subprocess.run(command, capture_output=True, text=True)
    assert list(map(json.loads, done.stdout.splitlines())) == 2 * [[["company"], ["fruit", "shore"], []]], done.stderr


def test_a_newer_saved_format_is_refused(nlp, tmp_path):
    nlp.to_disk(tmp_path)
    (tmp_path / "primal_meaning" / "settings.json").write_text('{"format_version": 99}')
    with pytest.raises(PrimalError, match="Upgrade"):
        spacy.load(tmp_path)


def test_bytes_and_config_carry_everything_and_leave_no_files(nlp, expected, apple_kb):
    content = nlp.to_bytes()
    apple_kb.unlink()
    loaded = spacy.util.load_model_from_config(spacy.util.load_config_from_str(nlp.config.to_str())).from_bytes(content)
    assert seen(loaded.pipe(TEXTS)) == expected
    unpacked, pickled = loaded.get_pipe("primal_meaning").kb.path, pickle.dumps(loaded)
    del loaded
    gc.collect()
    assert not unpacked.exists()
    assert seen(pickle.loads(pickled).pipe(TEXTS)) == expected


def test_pickle_threads_and_docbin(nlp, expected):
    copy = pickle.loads(pickle.dumps(nlp))
    with ThreadPoolExecutor(4) as pool:
        assert seen(pool.map(copy, TEXTS * 20)) == expected * 20
    content = DocBin(docs=nlp.pipe(TEXTS), store_user_data=True).to_bytes()
    restored = DocBin().from_bytes(content).get_docs(spacy.blank("en").vocab)
    assert seen(restored) == expected


WORKERS = """
import json, multiprocessing, sys
import en_fruit

if __name__ == "__main__":
    nlp = en_fruit.load()
    texts = json.loads(sys.argv[1])
    nlp(texts[0])  # the parent's connection is open when it forks
    for method in ("fork", "spawn"):
        multiprocessing.set_start_method(method, force=True)
        docs = nlp.pipe(texts, n_process=2, batch_size=1)
        spans = [list(doc.spans["primal"]) for doc in docs]
        print(json.dumps([[[s.text, s.kb_id_, s._.confidence, s._.primal, s._.senses] for s in own] for own in spans]))
"""


def test_a_packaged_pipeline_links_in_a_fresh_interpreter_and_its_workers(expected, apple_kb, root, tmp_path):
    from spacy.cli.package import package

    config = spacy.util.load_config(root / "configs" / "pipeline.cfg", {"paths.kb": str(apple_kb)})
    spacy.util.load_model_from_config(config, auto_fill=True).to_disk(tmp_path / "nlp")
    package(tmp_path / "nlp", tmp_path, name="fruit", version="1.0.0", create_sdist=False)
    folder = tmp_path / "en_fruit-1.0.0"
    shutil.copy(folder / "meta.json", folder / "en_fruit")  # as its setup.py does
    apple_kb.unlink()
    (script := tmp_path / "workers.py").write_text(WORKERS)
    environment = os.environ | {"PYTHONPATH": os.pathsep.join([str(root), str(folder)])}
    done = subprocess.run([sys.executable, script, json.dumps(TEXTS)], env=environment, capture_output=True, text=True)
    assert [json.loads(line) for line in done.stdout.splitlines()] == [expected, expected], done.stderr
