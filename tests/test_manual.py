"""The examples of the README and the manual, run as they stand."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest


def blocks(page, *languages):
    found = re.findall(r"^```(\w+)\n(.*?)^```", page.read_text("utf-8"), flags=re.MULTILINE | re.DOTALL)
    return [(language, code) for language, code in found if language in languages]


def test_the_tutorial_works_from_top_to_bottom(root, primal, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    printed = ""
    for language, code in blocks(root / "docs/tutorial.md", "csv", "sh", "python"):
        if language == "csv":
            Path("glossary.csv").write_text(code)
        elif language == "python":
            exec(code, {})
        for line in code.splitlines() if language == "sh" else ():
            if line.startswith("primal "):
                done = primal(*line.split()[1:])
                assert done.status == 0, done.err
                printed += done.out
            else:
                subprocess.run(line, shell=True, check=True)
    assert '"id":"mercury-metal"' in printed
    assert "https://example.com/glossary/" in Path("glossary.ttl").read_text("utf-8")


@pytest.mark.parametrize("page", ["README.md", "docs/training.md", "docs/linking.md"])
def test_python_examples_run(root, page):
    examples = blocks(root / page, "python")
    assert examples
    for _, code in examples:
        exec(code, {})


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
