"""From a KB to a marked sheet, and on to a new KB or model."""

import pytest
import spacy

from kb_builder import read
from spacy_primal import KnowledgeBase, PrimalError, Ranker

MARKS = {"Q89": "x", "12e45": "x", "水果": "x", "TRUE": "none"}


@pytest.fixture
def source(jsonl, entries):
    def record(entry):
        senses = [{"id": sense.id, "description": sense.description} for sense in entry.senses]
        return {"expression": entry.expression, "lang": entry.lang, "primal": entry.labels[0], "senses": senses}

    return jsonl(map(record, entries))


def linked(kb):
    nlp = spacy.blank("en")
    nlp.add_pipe("primal_meaning", config={"kb": str(kb), "context": "prior"})
    doc = nlp("an apple")
    return [span.kb_id_ for span in doc.spans["primal"]]


@pytest.mark.parametrize("option", [["--labels"], []])
def test_marks_change_the_kb_and_what_the_pipe_links(primal, new_sheet, source, tmp_path, option):
    before, after = tmp_path / "before.kb", tmp_path / "after.kb"
    primal("build", source, "-o", before)
    marked = new_sheet(before).mark(MARKS).save()
    assert "Applied 4 of 4 marks" in primal("build", source, *option, marked, "-o", after).err
    assert (linked(before), linked(after)) == (["Q312"], ["Q89"])
    corrected = KnowledgeBase.open(after)
    assert corrected.lookup("007").primal.id == "12e45"
    assert corrected.lookup("@home").primal is None
    assert corrected.lookup("苹果").label_source == "review.csv"


def test_a_build_reports_a_mark_that_matches_nothing(primal, sheet, jsonl, tmp_path):
    other = jsonl([{"expression": "pear", "senses": ["A fruit."]}])
    status, _, err = primal("build", other, "--labels", sheet.mark({"Q89": "x"}).save(), "-o", tmp_path / "new.kb")
    assert status == 0 and 'row 10: the sources have no entry "apple"' in err


def test_as_a_source_a_sheet_gives_its_marked_entries_with_their_text_unchanged(sheet, entries):
    found = {entry.expression: entry for entry in read(sheet.mark({"Q89": "x", "12e45": "x", "TRUE": "none"}).save())}
    assert {name: entry.labels for name, entry in found.items()} == {"apple": ("Q89",), "007": ("12e45",), "@home": ()}
    for entry in entries:
        if entry.expression in found:
            assert set(found[entry.expression].senses) == set(entry.senses)
            assert not found[entry.expression].ordered


def test_sorting_a_sheet_does_not_change_what_is_learned_from(sheet):
    before = list(read(sheet.mark(MARKS).save()))
    sheet.rows.sort(key=lambda row: row["description"])
    assert list(read(sheet.save())) == before != []


def test_a_sheet_that_lost_its_chinese_is_no_source(sheet):
    with pytest.raises(PrimalError, match=r'"苹果" reads "\?\?"'):
        list(read(sheet.mark(MARKS).save("cp1252")))


def test_a_verdict_with_no_senses_gives_no_entry(sheet):
    sheet.rows.append({"expression": "lone", "lang": "en", "primal": "none"})
    assert list(read(sheet.save())) == []


def test_training_on_a_sheet_moves_the_model_towards_its_marks(primal, new_sheet, jsonl, tmp_path):
    def senses(name):
        return {
            f"{name}-thing": f"The {name} is a small wild animal.",
            f"{name}-film": f"{name} is a 1998 comedy film.",
        }

    def film_score(model):
        ranked = Ranker.load(model).rank("vole", list(senses("vole").values()))
        return next(sense.score for sense in ranked.senses if "film" in sense.description)

    names = [first + last for first in "bdgkmp" for last in ("arn", "elk", "ork", "umb")]
    records = [{"expression": n, "senses": [{"id": i, "description": d} for i, d in senses(n).items()]} for n in names]
    primal("build", jsonl(records), "-o", tmp_path / "animals.kb")
    marked = new_sheet(tmp_path / "animals.kb").mark({f"{name}-film": "x" for name in names}).save()
    assert primal("train", marked, "-o", tmp_path / "model").status == 0
    assert film_score(tmp_path / "model") > film_score(None)
