import gzip
import json
import subprocess
import sys
from pathlib import Path

import pytest

import kb_builder

SCORERS = ["hybrid", "paper-hybrid", "pattern", "relation", "skip-thought", "umfs-we"]


def records(text):
    return [json.loads(line) for line in text.splitlines()]


def test_rank_writes_a_line_per_entry_in_input_order(primal, jsonl, toy_entries):
    given = [toy_entries[5], {"expression": "null", "senses": ["only"]}, toy_entries[1], toy_entries[5]]
    ranked = records(primal("rank", jsonl(given)).out)
    assert [entry["expression"] for entry in ranked] == ["name5", "null", "name1", "name5"]
    assert list(ranked[0]) == ["expression", "lang", "has_primal", "senses"]
    assert list(ranked[0]["senses"][0]) == ["id", "description", "rank", "score", "prior", "derived_from"]


def test_rank_compresses_as_the_suffix_says(primal, jsonl, toy_entries, tmp_path):
    primal("rank", jsonl(toy_entries[:3]), "-o", tmp_path / "out.jsonl.gz")
    assert len(records(gzip.decompress((tmp_path / "out.jsonl.gz").read_bytes()))) == 3


@pytest.mark.parametrize("bad", ['{"expression": "x", "senses": [', '{"expression": "x", "senses": []}'])
def test_a_bad_line_leaves_the_output_as_it_was(primal, jsonl, toy_entries, tmp_path, bad):
    source, output = jsonl(toy_entries[:2]), tmp_path / "out.jsonl"
    source.write_text(source.read_text() + bad + "\n")
    output.write_text("before")
    done = primal("rank", source, "-o", output)
    assert (done.status, f"{source}, line 3" in done.err, output.read_text()) == (1, True, "before")


def test_rank_does_not_overwrite_its_input(primal, jsonl, toy_entries):
    source = jsonl(toy_entries[:2])
    assert (primal("rank", source, "-o", source).status, records(source.read_text())) == (1, toy_entries[:2])


def test_rank_does_not_overwrite_a_kb(primal, jsonl, tmp_path):
    source, kb = jsonl([{"expression": "a", "senses": ["b"]}]), tmp_path / "a.kb"
    kb_builder.build(source, kb)
    before = kb.read_bytes()
    assert ("is a KB" in primal("rank", source, "-o", kb).err, kb.read_bytes()) == (True, before)


def test_evaluate_reports_every_scorer_and_counts_what_it_skips(primal, jsonl, toy_entries):
    skipped = [{"expression": "a", "senses": ["b", "c"]}, toy_entries[0] | {"primal": None}]
    source = jsonl(toy_entries[:20] + skipped)
    figures = json.loads(primal("evaluate", source, "--json").out)
    assert list(figures) == [*SCORERS, "random"]
    assert {(own["entries"], own["skipped"]) for own in figures.values()} == {(20, 2)}
    assert [line.split()[1] for line in primal("evaluate", source).out.splitlines()[2:]] == list(figures)


def test_predictions_that_rank_wrote_score_as_the_scorer_does(primal, jsonl, toy_entries):
    source = jsonl(toy_entries[:30])
    predictions = jsonl(records(primal("rank", source).out)[::-1], "predictions.jsonl")
    figures = json.loads(primal("evaluate", source, "--predictions", predictions, "--json").out)
    assert figures["predictions"]["difference"]["intervals"]["mean_rank"] == [0, 0]


def numbered(expression, lang, primal, descriptions="ab"):
    senses = [{"id": number, "description": text} for number, text in enumerate(descriptions, 1)]
    return {"expression": expression, "lang": lang, "senses": senses, "primal": primal}


def test_predictions_with_sense_numbers_go_to_the_entry_of_their_spelling_and_language(jsonl):
    entries = [numbered("gift", "en", 1), numbered("Gift", "en", 2), numbered("Gift", "de", 1)]
    right = [entry | {"senses": [entry["primal"], 3 - entry["primal"]]} for entry in entries]
    done = kb_builder.evaluate(
        jsonl(entries), scorers="hybrid", predictions=jsonl(right[1:][::-1] + right[:1], "p.jsonl")
    )
    assert done.gold_ranks("predictions").tolist() == [1, 1, 1]


def test_the_prediction_for_an_unlabelled_homograph_is_not_scored(jsonl):
    noun, verb = numbered("bear", "en", None, "ab"), numbered("bear", "en", 2, "cd")
    predictions = jsonl([noun, verb | {"senses": verb["senses"][::-1]}], "p.jsonl")
    done = kb_builder.evaluate(jsonl([noun, verb]), scorers="hybrid", predictions=predictions)
    assert done.gold_ranks("predictions").tolist() == [1]


def test_two_scorers_of_one_class_each_get_a_row(jsonl, toy_entries):
    class Seeking:
        def __init__(self, sign):
            self.sign = sign

        def score(self, batch):
            return [self.sign * ("lantern" in text) for text in batch.descriptions]

    figures = kb_builder.evaluate(jsonl(toy_entries[:5]), scorers=[Seeking(1), Seeking(-1)]).figures()
    assert (figures["Seeking"]["p_at_1"], figures["Seeking 2"]["p_at_1"]) == (1, 0)


def test_a_sense_with_no_score_comes_last(primal, jsonl, toy_entries):
    def scored(entry):
        senses = [{"id": s["id"], "score": -1 if s["id"] == entry["primal"] else None} for s in entry["senses"]]
        return {"expression": entry["expression"], "senses": senses}

    entries = toy_entries[:20]
    done = primal("evaluate", jsonl(entries), "--predictions", jsonl(map(scored, entries), "p.jsonl"), "--json")
    assert json.loads(done.out)["predictions"]["p_at_1"] == 1


def test_tied_predictions_gain_nothing_from_their_order(primal, jsonl, toy_entries):
    def tied(entry):
        ids = sorted((sense["id"] for sense in entry["senses"]), key=lambda id_: id_ != entry["primal"])
        return {"expression": entry["expression"], "senses": [{"id": id_, "score": 1} for id_ in ids]}

    done = primal("evaluate", jsonl(toy_entries), "--predictions", jsonl(map(tied, toy_entries), "p.jsonl"), "--json")
    assert json.loads(done.out)["predictions"]["p_at_1"] < 0.5


@pytest.mark.parametrize(
    ("prediction", "message"),
    [
        ({"expression": "other", "senses": []}, "no prediction for"),
        ({"expression": "name0", "senses": ["x"]}, "line 1"),
    ],
)
def test_predictions_that_do_not_fit_are_refused(primal, jsonl, toy_entries, prediction, message):
    done = primal("evaluate", jsonl(toy_entries[:1]), "--predictions", jsonl([prediction], "p.jsonl"))
    assert (done.status, message in done.err) == (1, True)


def test_a_researchers_scorer_is_found_in_the_working_folder(primal, jsonl, toy_entries, tmp_path, monkeypatch):
    (tmp_path / "my_scorers.py").write_text(
        "class Lantern:\n"
        "    def score(self, batch):\n"
        "        return ['lantern' in text for query in batch for text in query.descriptions]\n"
    )
    monkeypatch.chdir(tmp_path)
    done = primal("evaluate", jsonl(toy_entries), "--scorer", "my_scorers:Lantern", "--json")
    assert json.loads(done.out)["my_scorers:Lantern"]["p_at_1"] == 1


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--scorer", "hybird"], "Use one of hybrid"),
        (["--scorer", "absent:thing"], "Cannot import"),
        (["--scorer", "math:pi"], "not a scorer"),
        (["--model", "absent"], "no model at absent"),
        (["--predictions", "absent"], "no file absent"),
        (["--predictions", Path(__file__).parent], "a folder"),
        (["--context", "fast"], "only with --kb"),
    ],
)
def test_bad_options_get_one_error(primal, jsonl, toy_entries, options, message):
    done = primal("evaluate", jsonl(toy_entries[:2]), *options)
    assert (done.status, done.out, message in done.err) == (1, "", True)


def test_evaluate_without_labels_says_so(primal, jsonl):
    assert "none has a label" in primal("evaluate", jsonl([{"expression": "a", "senses": ["b", "c"]}])).err


def test_importing_and_help_load_neither_torch_nor_spacy():
    code = "import sys, spacy_primal, kb_builder.cli.app; print(sorted({'torch', 'spacy', 'numpy'} & set(sys.modules)))"
    assert subprocess.run([sys.executable, "-c", code], capture_output=True, text=True).stdout.strip() == "[]"


@pytest.mark.parametrize(("name", "floor"), [("en-wiki", 0.736), ("zh-namesakes", 0.603)])
def test_the_bundled_model_beats_the_linear_floor(primal, shared, name, floor):
    done = primal("evaluate", shared / "data" / "ranking" / name / "dev.jsonl.gz", "--scorer", "hybrid", "--json")
    assert json.loads(done.out)["hybrid"]["p_at_1"] > floor
