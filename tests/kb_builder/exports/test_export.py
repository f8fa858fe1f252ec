import csv
import json
import os
import shutil
import subprocess
import sys

import pytest
from xopen import xopen

from kb_builder import export, to_graph
from kb_builder._api.export import FORMATS
from kb_builder.rdf.syntaxes import COMPRESSIONS
from spacy_primal import KnowledgeBase
from spacy_primal.kb.format import KbInfo
from spacy_primal.kb.writer import write_kb


def test_the_same_kb_gives_the_same_bytes_in_any_process(kb, root, tmp_path):
    names = [f"kb.{name}" for name in FORMATS] + [f"kb.nt{suffix}" for suffix in COMPRESSIONS]
    script = "import sys, kb_builder\nfor name in sys.argv[2:]: kb_builder.export(sys.argv[1], name)"
    for seed in "12":
        command = [sys.executable, "-c", script, kb, *(tmp_path / seed / name for name in names)]
        subprocess.run(command, check=True, cwd=root, env=os.environ | {"PYTHONHASHSEED": seed})
    for name in names:
        assert (tmp_path / "1" / name).read_bytes() == (tmp_path / "2" / name).read_bytes()
    assert (tmp_path / "1/kb.nt.gz").read_bytes()[3:8] == bytes(5)  # gzip's header has no name and no time


@pytest.mark.parametrize("name", FORMATS)
@pytest.mark.parametrize(
    ("suffix", "magic"), [(".gz", b"\x1f\x8b"), (".bz2", b"BZh"), (".xz", b"\xfd7z"), (".zst", b"(\xb5")]
)
def test_a_compressed_export_holds_the_plain_one(kb, tmp_path, name, suffix, magic):
    export(kb, tmp_path / f"kb.{name}")
    export(kb, tmp_path / f"kb.{name}{suffix}")
    assert (tmp_path / f"kb.{name}{suffix}").read_bytes().startswith(magic)
    with xopen(tmp_path / f"kb.{name}{suffix}", "rb", threads=0) as file:
        assert file.read() == (tmp_path / f"kb.{name}").read_bytes()


def test_without_a_file_the_export_goes_to_standard_output(kb, primal):
    assert primal("export", kb).out.startswith("@prefix")
    outcome = primal("export", kb, "--format", "nt", "--base", "urn:my:")
    assert outcome.out.startswith("<urn:my:dataset>")
    assert (outcome.out.count("\n"), outcome.err) == (len(to_graph(kb)), "")


def test_an_open_kb_stays_open(kb, tmp_path):
    with KnowledgeBase.open(kb) as opened:
        export(opened, tmp_path / "kb.ttl")
        assert to_graph(opened)
        assert "apple" in opened


def test_csv_has_a_row_of_alias_entity_and_prior_for_each_sense(kb, tmp_path):
    export(kb, tmp_path / "kb.csv")
    with (tmp_path / "kb.csv").open(encoding="utf-8", newline="") as file:
        rows = [(row["expression"], row["id"], float(row["prior"])) for row in csv.DictReader(file)]
    assert rows == [(e.expression, s.id, s.prior) for e in KnowledgeBase.open(kb) for s in e.senses]


def test_csv_has_the_entitys_columns_after_those_of_version_1(kb, root, primal):
    header, *rows = csv.reader(primal("export", kb, "--format", "csv").out.splitlines())
    released = (root / "tests/released/format-1/export.csv").read_text("utf-8").splitlines()[0].split(",")
    assert header == [*released, "name", "types", "broader", "case_sensitive", "marked_only", "unlinked_count"]
    assert [row[-6:-3] for row in rows[:2]] == [["Apple Inc.", "company", ""], ["apple", "Q16521", "Q3314483|Q145150"]]


def test_csv_cells_are_no_formulas(make_kb, entry, primal):
    more = {"name": "=name", "title": "=title", "types": ("=type",), "broader": ("=broader",), "iri": "=iri"}
    kb = make_kb(entry("=1+1", {"id": "-1", "description": "@SUM(A1)", "aliases": ("+44",)} | more))
    cells = list(csv.reader(primal("export", kb, "--format", "csv").out.splitlines()))[1]
    assert {"'=1+1", "'-1", "'@SUM(A1)", "'+44", "'=name", "'=type", "'=broader"} <= set(cells)
    assert not any(cell.startswith("=") for cell in cells)


def test_json_lines_hold_the_ranked_records(kb, primal):
    lines = [json.loads(line) for line in primal("export", kb, "--format", "jsonl").out.splitlines()]
    assert lines[1] == {"export_version": 2} | KnowledgeBase.open(kb).lookup("apple").to_dict(explain=True)


@pytest.mark.parametrize(
    ("name", "options", "message"),
    [
        ("kb.txt", [], "does not say which format"),
        ("kb.ttl.zip", [], "does not say which format"),
        ("kb.ttl", ["--format", "n3"], 'no export format "n3"'),
        ("kb.ttl", ["--base", "my kb"], "not an absolute IRI"),
    ],
)
def test_a_bad_option_leaves_the_output_as_it_was(kb, primal, tmp_path, name, options, message):
    (tmp_path / name).write_text("old")
    outcome = primal("export", kb, "-o", tmp_path / name, *options)
    assert (outcome.status, (tmp_path / name).read_text()) == (1, "old")
    assert message in outcome.err


def test_the_kb_is_never_the_output(kb, primal):
    assert "would destroy the input" in primal("export", kb, "-o", kb, "--format", "ttl").err


@pytest.mark.parametrize("name", FORMATS)
def test_a_kb_that_is_cut_short_leaves_the_output_as_it_was(make_kb, entry, primal, tmp_path, name):
    kb = make_kb(*(entry(f"w{i}", {"id": str(i), "description": "text " * 40}) for i in range(300)))
    whole = kb.read_bytes()
    kb.write_bytes(whole[: len(whole) // 2].ljust(len(whole), b"\0"))
    output = tmp_path / f"kb.{name}"
    output.write_text("old")
    assert "is damaged" in primal("export", kb, "-o", output).err
    assert (list(tmp_path.iterdir()), output.read_text()) == ([output], "old")


def test_an_export_never_replaces_a_source_its_labels_a_sheet_or_another_kb(primal, tmp_path, kb):
    entry = {"expression": "a", "senses": [{"id": "x", "description": "One."}, {"id": "y", "description": "Two."}]}
    source, labels, built = tmp_path / "wiki.jsonl", tmp_path / "labels.jsonl", tmp_path / "wiki.kb"
    source.write_text(json.dumps(entry))
    labels.write_text(json.dumps(entry | {"primal": "y"}))
    primal("build", source, "--labels", labels, "-o", built)
    primal("review", built, "-o", tmp_path / "review.csv")
    for path in (source, labels, tmp_path / "review.csv", shutil.copy(kb, tmp_path / "other.kb")):
        before = path.read_bytes()
        outcome = primal("export", built, "-o", path, "--format", "csv")
        assert (outcome.status, path.read_bytes()) == (1, before)
        assert "would be lost" in outcome.err


@pytest.mark.parametrize("name", [f"kb.{name}" for name in FORMATS] + ["kb.csv.gz"])
def test_an_export_replaces_an_earlier_one_even_if_it_has_a_sources_name(kb, tmp_path, name):
    write_kb(tmp_path / "new.kb", list(KnowledgeBase.open(kb))[:1], KbInfo(sources=(name,)))
    export(kb, tmp_path / name)
    size = (tmp_path / name).stat().st_size
    export(tmp_path / "new.kb", tmp_path / name)
    assert (tmp_path / name).stat().st_size < size


@pytest.mark.parametrize("name", FORMATS)
def test_an_export_replaces_one_of_version_1_even_if_it_has_a_sources_name(kb, root, tmp_path, name):
    old = shutil.copy(root / f"tests/released/format-1/export.{name}", tmp_path / f"kb.{name}")
    write_kb(tmp_path / "new.kb", KnowledgeBase.open(kb), KbInfo(sources=(old.name,)))
    export(tmp_path / "new.kb", old)
    assert "Springfield, Ohio" in old.read_text("utf-8")
