import json
import shutil
import sqlite3
from contextlib import closing

import pytest
from msgspec.structs import replace

from kb_builder import build
from spacy_primal import PrimalError
from spacy_primal.ranking.model_folder import BUNDLED


def assert_same_to_rounding(found, wanted):
    def exact(entry):
        senses = tuple(replace(sense, score=0, prior=0, votes={}) for sense in entry.senses)
        return replace(entry, has_primal=0, senses=senses)

    def numbers(entries):
        return [x for entry in entries for s in entry.senses for x in (entry.has_primal, s.score, s.prior)]

    assert list(map(exact, found)) == list(map(exact, wanted))
    assert numbers(found) == pytest.approx(numbers(wanted), abs=1e-4)


def test_an_update_ranks_what_changed_and_gives_what_a_fresh_build_does(
    records, jsonl, output, tmp_path, ranker, entries
):
    build(jsonl(records), output, ranker=ranker)
    records[10]["senses"][0]["description"] = "a new description"
    records[20]["primal"] = "e20-2"
    records[30]["senses"][1]["count"] = 500
    records[40]["senses"][1]["aliases"] = ["w41", "another name"]
    del records[99], records[50:53], records[0]
    records.append({"expression": "w605", "senses": ["a film", "a town"], "lang": "en"})
    records.append({"expression": "w00", "senses": ["a film", "a town"]})
    updated = build(jsonl(records), output, ranker=ranker, update=True)
    fresh = build(jsonl(records), tmp_path / "fresh.kb", ranker=ranker)
    assert (updated.ranked, updated.unchanged, updated.kb) == (8, 90, fresh.kb)
    assert_same_to_rounding(entries(output), entries(tmp_path / "fresh.kb"))


def test_the_scorer_sees_only_changed_entries(records, jsonl, output, spy, primal):
    build(jsonl(records), output, scorer=spy.name)
    assert len(spy.take()) == 100
    records[7]["senses"].pop()
    assert (
        "Ranked 1 entry, and kept 99"
        in primal("build", jsonl(records), "-o", output, "--scorer", spy.name, "--update").err
    )
    assert list(spy.take()) == ["w07"]


def test_a_renamed_source_is_not_ranked_again_and_is_named_anew(records, jsonl, output, ranker, entries):
    records[3]["primal"] = "e3-1"
    build(jsonl(records, "march.jsonl"), output, ranker=ranker)
    assert build(jsonl(records, "april.jsonl"), output, ranker=ranker, update=True).ranked == 0
    assert entries(output)[3].label_source == "april.jsonl"


def test_labels_that_come_to_show_order_change_every_entry(records, jsonl, output, ranker):
    build(jsonl(records), output, ranker=ranker)
    for record in records[:30]:
        record["primal"] = record["senses"][0]["id"]
    assert build(jsonl(records), output, ranker=ranker, update=True).unchanged == 0


def test_marks_count_as_changes_when_they_come_and_go(source, records, jsonl, output, ranker, entries):
    build(source, output, ranker=ranker)
    marks = jsonl([records[5] | {"primal": None}], "marks.jsonl")
    assert build(source, output, ranker=ranker, labels=marks, update=True).ranked == 1
    assert entries(output)[5].has_primal == 0
    assert build(source, output, ranker=ranker, update=True).ranked == 0
    assert build(source, output, ranker=ranker, update=True, clear_marks=True).ranked == 1


def test_an_update_does_not_inherit_adapted_priors(source, output, tmp_path, ranker, entries):
    (corpus := tmp_path / "corpus.txt").write_text("The w05 is a small river.\nWe saw the w05 film.\n")
    build(source, tmp_path / "plain.kb", ranker=ranker)
    build(source, output, ranker=ranker, adapt=corpus)
    adapted = entries(output)
    assert adapted != entries(tmp_path / "plain.kb")
    assert build(source, output, ranker=ranker, adapt=corpus, update=True).ranked == 0
    assert entries(output) == adapted
    build(source, output, ranker=ranker, update=True)
    assert entries(output) == entries(tmp_path / "plain.kb")


def test_another_model_or_scorer_ranks_everything(source, output, tmp_path, notes):
    model = shutil.copytree(BUNDLED, tmp_path / "model")
    build(source, output)
    assert build(source, output, model=model, update=True).ranked == 0
    config = json.loads((model / "config.json").read_text())
    config["calibration"]["fusion"]["pattern"] += 1
    (model / "config.json").write_text(json.dumps(config))
    assert build(source, output, model=model, update=True, progress=notes).ranked == 100
    assert "Another model" in notes.lines[0]
    assert build(source, output, model=model, scorer="pattern", update=True).ranked == 100


def test_an_edited_scorer_ranks_everything(source, output, spy):
    build(source, output, scorer=spy.name)
    with (spy.folder / "spying.py").open("a") as file:
        file.write("# edited\n")
    assert build(source, output, scorer=spy.name, update=True).ranked == 100


def test_a_scorer_object_is_trusted_only_by_its_fingerprint(source, output):
    class Longest:
        def score(self, batch):
            return [len(description) for description in batch.descriptions]

    build(source, output, scorer=Longest())
    assert build(source, output, scorer=Longest(), update=True).ranked == 100
    Longest.fingerprint = "v1"
    build(source, output, scorer=Longest())
    assert build(source, output, scorer=Longest(), update=True).ranked == 0


def test_with_no_usable_kb_an_update_is_a_build(source, output, ranker, notes):
    assert build(source, output, ranker=ranker, update=True, progress=notes).ranked == 100
    output.write_bytes(output.read_bytes()[:20_000])
    assert build(source, output, ranker=ranker, update=True, progress=notes).ranked == 100
    assert "no KB" in notes.lines[0] and "marks" in notes.lines[1] and "damaged" in notes.lines[2]
    assert output.with_name(f"{output.name}.damaged").stat().st_size == 20_000


def test_an_update_leaves_a_kb_of_a_newer_release_alone(source, output, ranker):
    build(source, output, ranker=ranker)
    with closing(sqlite3.connect(output)) as db:
        db.execute("PRAGMA user_version = 99")
    before = output.read_bytes()
    with pytest.raises(PrimalError, match="Upgrade"):
        build(source, output, ranker=ranker, update=True)
    assert output.read_bytes() == before


def test_damage_inside_the_old_kb_is_reported(source, records, output, ranker):
    build(source, output, ranker=ranker)
    content = bytearray(output.read_bytes())
    page = content.index(records[50]["senses"][0]["id"].encode()) // 8192 * 8192
    content[page : page + 8192] = bytes(8192)
    output.write_bytes(content)
    with pytest.raises(PrimalError, match="afresh instead of updating"):
        build(source, output, ranker=ranker, update=True)
