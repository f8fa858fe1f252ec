"""No output replaces a user's work, and each may replace its own earlier self."""

import gzip
import json
import shutil
import subprocess
import sys
from pathlib import Path

import openpyxl
import pytest

import kb_builder
from spacy_primal import PrimalError
from spacy_primal._files.folders import MODEL_FOLDER, SPACE_FOLDER

SENSES = [{"id": "animal", "description": "A small wild animal."}, {"id": "film", "description": "A comedy film."}]
ENTRIES = [
    {"expression": f"{a}o{b}e", "lang": "en", "senses": SENSES, "primal": "animal"} for a in "mvhp" for b in "lrst"
]
SHEET = [["expression", "lang", "id", "primal", "review_key"], ["mole", "en", "film", "x", ""]]

# Each writer, with OUT for the path under test, and a name that it accepts.
SPACE = "space docs.txt --dictionary bad.jsonl --thesaurus classes.txt"
REJECTS = "--skip-bad --rejects OUT"
WRITERS = {
    "build": ("build source.jsonl --labels labels.jsonl --adapt docs.txt -o OUT", "new.kb"),
    "rank": ("rank source.jsonl -o OUT", "new.jsonl"),
    "train": ("train source.jsonl --labels labels.jsonl --corpus docs.txt --epochs 1 -o OUT", "new"),
    "evaluate": ("evaluate source.jsonl --scorer pattern --corpus docs.txt --report OUT", "new.html"),
    "export": ("export my.kb --format jsonl -o OUT", "new.jsonl"),
    "link": ("link my.kb docs.txt -o OUT", "new.jsonl"),
    "link to NIF": ("link my.kb docs.txt -o OUT", "new.ttl"),
    "report": ("report my.kb -o OUT", "new.html"),
    "review": ("review my.kb -o OUT", "new.csv"),
    "space": (f"{SPACE} -o OUT", None),
    "draw": ("draw space -o OUT", "new.svg"),
    "build's rejects": (f"build bad.jsonl --adapt docs.txt -o my.kb --update {REJECTS}", "new.jsonl"),
    "rank's rejects": (f"rank bad.jsonl -o other.jsonl {REJECTS}", "new.jsonl"),
    "train's rejects": (f"train bad.jsonl --labels labels.jsonl --corpus docs.txt -o other {REJECTS}", None),
    "evaluate's rejects": (f"evaluate bad.jsonl --scorer pattern --report other.html {REJECTS}", "new.jsonl"),
    "predictions' rejects": (f"evaluate bad.jsonl --predictions ranked.jsonl {REJECTS}", None),
    "space's rejects": (f"{SPACE} -o other {REJECTS}", None),
}
ALWAYS_KEPT = ["my.kb", "another.kb", "review.csv", "review.xlsx", "marks.gz", "model/units.txt", "space/words.json"]


def cases():
    for name, (command, _) in WRITERS.items():
        words = command.split()
        own = [word for word in words if ("." in word or word == "other") and word not in ALWAYS_KEPT]
        sources = ["source.jsonl", "labels.jsonl"] if "my.kb" in words else []
        folders = [folder for folder, writer in (("model", "train"), ("space", "space")) if name != writer]
        for victim in [*ALWAYS_KEPT, *own, *sources, *folders]:
            if (name, victim) not in (("build", "my.kb"), ("build", "another.kb")):
                yield pytest.param(command, victim, id=f"{name} over {victim}")


@pytest.fixture(scope="module")
def original(tmp_path_factory, root, ranker):
    folder = tmp_path_factory.mktemp("work")
    lines = "".join(json.dumps(entry) + "\n" for entry in ENTRIES)
    sheet = "".join(",".join(row) + "\n" for row in SHEET)
    texts = {
        "source.jsonl": lines,
        "bad.jsonl": lines + '{"senses": 3}\n',
        "labels.jsonl": json.dumps(ENTRIES[0] | {"primal": "film"}),
        "ranked.jsonl": lines,
        "docs.txt": "The mole is a wild animal.\n",
        "classes.txt": "Aa01A01= mole vole\n",
        "review.csv": sheet,
    }
    for name, text in texts.items():
        (folder / name).write_text(text)
    (folder / "marks.gz").write_bytes(gzip.compress(sheet.encode("utf-16")))
    book = openpyxl.Workbook()
    for row in SHEET:
        book.active.append(row)
    book.save(folder / "review.xlsx")
    kb_builder.build(folder / "source.jsonl", folder / "my.kb", labels=folder / "labels.jsonl", ranker=ranker)
    shutil.copy(folder / "my.kb", folder / "another.kb")
    for name in ("model", "space"):
        shutil.copytree(root / "tests/released/format-1" / name, folder / name)
    return folder


@pytest.fixture
def work(original, tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(original, tmp_path / "work"))
    yield
    monkeypatch.undo()
    shutil.rmtree(tmp_path / "work")


def contents():
    return {path: path.is_file() and path.read_bytes() for path in Path().rglob("*")}


def run(primal, command, output):
    return primal(*command.replace("OUT", output).split())


@pytest.mark.parametrize(("command", "victim"), list(cases()))
def test_no_output_replaces_a_users_work(primal, work, command, victim):
    # Behind a name with the right suffix, only the check of what is there can refuse it.
    suffix = Path(next(name or "" for known, name in WRITERS.values() if known == command)).suffix
    Path(f"link{suffix}").symlink_to(victim)
    before = contents()
    for output in (victim, f"link{suffix}"):
        done = run(primal, command, output)
        assert (done.status, output in done.err) == (1, True), done.err
        assert contents() == before


@pytest.mark.parametrize(("command", "output"), [writer for writer in WRITERS.values() if writer[1]])
@pytest.mark.parametrize("folder", ["", "space/"])
def test_a_command_can_be_run_again_over_its_own_output(primal, work, command, output, folder):
    for _ in range(2):
        done = run(primal, command, folder + output)
        assert (done.status, Path(folder + output).exists()) == (0, True), done.err


def test_links_may_have_the_name_of_a_source_in_another_folder(primal, work):
    for _ in range(2):
        assert primal("link", "my.kb", "docs.txt", "-o", "links/source.jsonl").status == 0


@pytest.mark.parametrize("victim", ["another.kb", "review.csv"])
def test_the_default_rejects_file_is_checked_too(primal, work, victim):
    shutil.copy(victim, "new.kb.rejects.jsonl")
    shutil.copy(victim, "primal-rejects.jsonl")
    before = contents()
    assert "--rejects" in primal("build", "bad.jsonl", "-o", "new.kb", "--skip-bad").err
    with pytest.raises(PrimalError, match="would be lost"):
        list(kb_builder.read("bad.jsonl", skip_bad=True))
    assert contents() == before
    assert primal("build", "source.jsonl", "-o", "new.kb").status == 0


def test_rejects_do_not_go_where_a_new_model_will(primal, work):
    done = primal("train", "bad.jsonl", "-o", "new", "--skip-bad", "--rejects", "new/bad.jsonl")
    assert "take the place of the output" in done.err and not Path("new").exists()


def test_an_encoders_files_are_kept(primal, work):
    (config := Path("encoder/modules.json")).parent.mkdir()
    config.write_text("[]")
    done = primal("rank", "source.jsonl", "--scorer", "sentence-transformers", "--encoder", "encoder", "-o", config)
    assert "part of the encoder" in done.err


@pytest.mark.skipif(sys.platform != "linux", reason="it needs /dev/stdin to name the redirected file")
def test_the_file_behind_standard_input_is_an_input(work):
    with Path("source.jsonl").open() as file:
        command = [sys.executable, "-m", "kb_builder", "rank", "-", "-o", "source.jsonl"]
        assert "would destroy the input" in subprocess.run(command, stdin=file, capture_output=True, text=True).stderr


@pytest.mark.parametrize("kind", [MODEL_FOLDER, SPACE_FOLDER])
def test_every_file_of_a_folder_is_protected(original, kind):
    assert {path.name for path in (original / kind.noun).iterdir()} == set(kind.files)
