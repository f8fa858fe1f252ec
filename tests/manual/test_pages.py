"""The examples of the README and the manual, run as they stand."""

import os
import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from spacy_primal import KnowledgeBase


def blocks(page):
    return re.findall(r"^```(\w*)\n(.*?)^```", page.read_text("utf-8"), flags=re.MULTILINE | re.DOTALL)


@pytest.fixture
def follow(root, primal):
    """Run a page's Python and its `primal` commands from top to bottom, and give what the commands printed."""

    def command(line):
        words = shlex.split(line, comments=True)
        if words[0] == "echo":
            subprocess.run(line, shell=True, check=True)
        if words[0] != "primal":  # installing, and starting other programs
            return ""
        done = primal(*words[1 : words.index("|") if "|" in words else None])
        assert done.status == 0, (line, done.err)
        return done.out

    def run(page, replacements=None):
        printed, names, found = "", {}, blocks(root / page)
        assert {"sh", "python", "console"} & {language for language, _ in found}
        for language, code in found:
            for name, replacement in (replacements or {}).items():
                code = code.replace(name, replacement)
            if language == "csv":
                Path("glossary.csv").write_text(code)
            elif language == "python":
                exec(code, names)
            elif language == "sh":
                printed += "".join(map(command, code.splitlines()))
            elif language == "console":
                printed += command(code.partition("\n")[0].removeprefix("$ "))
        return printed

    return run


def test_the_tutorial_works_in_an_empty_folder(follow, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert '"id":"mercury-metal"' in follow("docs/tutorial.md")
    assert "https://example.com/glossary/" in Path("glossary.ttl").read_text("utf-8")


def test_the_readme_prints_what_it_shows(follow, root, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    assert "A python is a large snake" in follow("README.md")
    shown = re.findall(r"^# (.*)", "".join(code for _, code in blocks(root / "README.md")), flags=re.MULTILINE)
    assert capsys.readouterr().out.splitlines() == shown
    assert Path("glossary.ttl").exists()


def test_sources(follow, folder):
    follow("docs/sources.md")
    for name, expression in {"glossary": "apple", "wiki": "apple", "wikidata": "apple", "dbpedia": "malus"}.items():
        with KnowledgeBase.open(f"{name}.kb") as kb:
            assert expression in kb


def test_linking(follow, folder):
    assert "| fast " in follow("docs/linking.md")
    assert '"id":"Apple"' in (folder / "linked.jsonl").read_text("utf-8")


def test_mentions(follow, folder):
    follow("docs/mentions.md")  # its examples assert their links
    assert "Chronic kidney diseases" in KnowledgeBase.open("glossary.kb")


def test_learning(follow, folder):
    assert "| Threshold of fast" in follow("docs/learning.md")
    assert KnowledgeBase.open("wiki.kb").lookup("apple").senses[0].count == 1
    assert "【apple】 is a fruit" in (folder / "mentions.csv").read_text("utf-8")


def test_training(follow, folder):
    assert "| paper-hybrid" in follow("docs/training.md", {"--preset paper": "--preset paper --epochs 1"})
    assert '"name": "paper"' in (folder / "paper-model/config.json").read_text("utf-8")


@pytest.mark.filterwarnings("ignore::DeprecationWarning:rdflib")
def test_rdf(follow, folder):
    assert "<urn:spacy-primal:primalSense>" in follow("docs/rdf.md")
    assert KnowledgeBase.open("again.kb").lookup("apple").primal.id == "Apple"


def test_reviewing(follow, folder):
    assert "celery-vegetable" in follow("docs/reviewing.md")
    assert (folder / "evaluation.html").exists()


def test_serving(follow, folder, monkeypatch):
    monkeypatch.setattr("kb_builder.serve.server.run", lambda *_: None)
    follow("docs/serving.md", {"primal serve wiki.kb": "primal serve wiki.kb --port 0"})
    assert (folder / "corrections.jsonl").exists()


def test_large_builds(follow, folder):
    distributed = pytest.importorskip("distributed")
    options = {"host": "127.0.0.1", "protocol": "tcp", "dashboard_address": "127.0.0.1:0"}
    with distributed.LocalCluster(n_workers=1, processes=False, **options) as cluster:
        (folder / "wiki.kb").unlink()
        follow("docs/scale.md", {"tcp://head:8786": cluster.scheduler_address})
    assert len(KnowledgeBase.open("wiki.kb").lookup("apple").senses) == 2
    assert (folder / "linked/0.jsonl").read_text().count('"id": "Apple"') == 3


def test_the_semantic_space(follow, folder):
    assert "jaguar [4:10]" in follow("docs/semantic-space.md", {"/usr/share/wordnet": "wordnet"})
    assert "医生" in (folder / "tree.svg").read_text("utf-8")


def test_every_block_of_commands_is_marked_as_one_that_is_run(root):
    for page in [root / "README.md", *root.glob("docs/*.md")]:
        unmarked = [code for language, code in blocks(page) if not language and code.startswith("primal ")]
        assert not unmarked or page.name == "results.md", unmarked  # which needs the public data


def test_links_between_pages_lead_somewhere(root):
    for page in [root / "README.md", *root.glob("docs/*.md")]:
        for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
            target = page.parent / path if path else page
            assert target.exists(), (page.name, path)
            if anchor:
                headings = re.findall(r"^#+ (.*)", target.read_text("utf-8"), flags=re.MULTILINE)
                assert anchor in [re.sub(r"[^\w -]", "", h.lower()).replace(" ", "-") for h in headings], (
                    page.name,
                    anchor,
                )


def test_the_train_workflow_prints_results_and_writes_its_outputs(root, tmp_path):
    shutil.copy(root / "project.yml", tmp_path)
    shutil.copytree(root / "assets", tmp_path / "assets")
    done = subprocess.run(
        [sys.executable, "-m", "spacy", "project", "run", "train"],
        cwd=tmp_path,
        env=os.environ | {"PYTHONPATH": str(root), "HF_HUB_OFFLINE": "1"},
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stdout + done.stderr
    assert "| paper-hybrid" in done.stdout
    for name in ("model", "evaluation.html", "primal.kb", "primal.ttl", "primal.html"):
        assert (tmp_path / "output" / name).exists()
        assert f"Wrote output/{name}" in done.stderr
