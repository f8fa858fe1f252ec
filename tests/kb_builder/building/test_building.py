import shutil

import pytest

from kb_builder import build, export
from spacy_primal import KnowledgeBase, PrimalError
from spacy_primal.ranking.model_folder import BUNDLED


def test_a_build_ranks_as_the_ranker_does(source, records, output, ranker, entries):
    summary = build(source, output, ranker=ranker)
    assert (summary.kb.entries, summary.kb.senses, summary.kb.languages) == (100, 300, {"en": 100})
    for record, entry in list(zip(records, entries(output), strict=True))[::9]:
        alone = ranker.rank(record["expression"], record["senses"], "en")
        assert [s.id for s in entry.senses] == [s.id for s in alone.senses]
        assert [s.score for s in entry.senses] == pytest.approx([s.score for s in alone.senses], abs=1e-4)
    assert list(output.parent.iterdir()) == [output]


def test_model_and_scorer_are_named_as_in_the_command(source, output, tmp_path, primal):
    info = build(source, output, model=BUNDLED, scorer="pattern").kb
    assert primal("build", source, "-o", tmp_path / "b.kb", "--model", BUNDLED, "--scorer", "pattern").status == 0
    assert info.scorer == "pattern"
    assert output.read_bytes() == (tmp_path / "b.kb").read_bytes()


def test_a_ranker_and_a_scorer_are_not_taken_together(source, output, ranker):
    with pytest.raises(PrimalError, match="either"):
        build(source, output, ranker=ranker, scorer="pattern")


def test_a_kb_of_exported_rankings_names_no_model(source, jsonl, output, ranker, tmp_path):
    build(source, tmp_path / "first.kb", ranker=ranker)
    export(tmp_path / "first.kb", exported := tmp_path / "export.jsonl")
    info = build(exported, output).kb
    assert (info.scorer, info.model) == ("export", "")
    more = jsonl([{"expression": "new", "senses": ["a film", "a town"]}], "more.jsonl")
    assert build([exported, more], output, ranker=ranker).kb.model == ranker.fingerprint


def test_entries_that_leave_no_choice_load_no_torch(jsonl, output, start):
    source = jsonl([{"expression": "pear", "senses": ["a fruit"]}])
    code = f"import sys, kb_builder; kb_builder.build({str(source)!r}, {str(output)!r}); print('torch' in sys.modules)"
    assert start("-c", code).communicate() == ("False\n", "")
    assert KnowledgeBase.open(output).lookup("pear").primal.prior == 1


def test_a_lone_sense_gets_the_same_verdict_with_and_without_the_model(jsonl, output, ranker, entries):
    lone = [{"expression": "a", "senses": ["a letter"]}, {"expression": "b", "senses": [""], "primal": None}]
    build(jsonl(lone), output)
    without = entries(output)
    build(jsonl([*lone, {"expression": "c", "senses": ["a letter", "a language"]}]), output, ranker=ranker)
    assert entries(output)[:2] == without


@pytest.mark.parametrize(
    ("lines", "options", "message"),
    [
        ('{"expression": "a", "senses": ["x"]}\n{"expression": ', (), "line 2"),
        ('{"expression": "a", "senses": ["x"], "primal": "Q9"}', (), "Q9"),
        ("", (), "Found no entries"),
        (None, ("--scorer", "best"), 'no scorer "best"'),
        (None, ("--model", "nowhere"), "no model at"),
        (None, ("--jobs", "0"), "1 or more"),
        (None, ("--jobs", "2", "--scheduler", "unused"), "one of them"),
        (None, ("--adapt", "nowhere.txt"), "no file"),
    ],
)
def test_a_failed_build_leaves_the_old_kb_and_nothing_else(jsonl, output, primal, lines, options, message):
    build(source := jsonl([{"expression": "pear", "senses": ["a fruit"]}]), output)
    before = output.read_bytes()
    if lines is not None:
        source.write_text(lines)
    status, _, error = primal("build", source, "-o", output, *options)
    assert status == 1 and message in error
    assert output.read_bytes() == before
    assert list(output.parent.iterdir()) == [output]


@pytest.mark.parametrize("kind", ["the input", "a link to the input", "the corpus", "another file", "a folder"])
def test_an_output_that_is_no_kb_is_refused(source, output, primal, kind):
    options = ()
    match kind:
        case "the input":
            output = source
        case "a link to the input":
            output.symlink_to(source)
        case "a folder":
            output.mkdir()
        case _:
            shutil.copy(source, output)
            options = ("--adapt", output) if kind == "the corpus" else ()
    before = sorted(output.parent.iterdir()), source.read_bytes()
    status, _, error = primal("build", source, "-o", output, *options)
    assert status == 1 and "another output path" in error
    assert (sorted(output.parent.iterdir()), (source if kind == "a folder" else output).read_bytes()) == before


def test_a_rebuild_keeps_links_and_permissions(jsonl, output, tmp_path):
    build(jsonl([{"expression": "pear", "senses": ["a fruit"]}]), output)
    output.chmod(0o440)
    (link := tmp_path / "a 100% odd?name#.kb").symlink_to(output)
    build(jsonl([{"expression": "plum", "senses": ["a fruit"]}]), link, update=True)
    assert link.is_symlink() and output.stat().st_mode & 0o777 == 0o440
    assert "plum" in KnowledgeBase.open(output)


def test_a_pipeline_that_has_the_old_kb_open_keeps_answering(jsonl, output):
    import spacy

    build(jsonl([{"expression": "pear", "senses": [{"id": "old", "description": "a fruit"}]}]), output)
    nlp = spacy.blank("en")
    nlp.add_pipe("primal_meaning", config={"kb": str(output)})
    nlp("Nothing to find.")
    build(jsonl([{"expression": "pear", "senses": [{"id": "new", "description": "a fruit"}]}]), output, update=True)
    doc = nlp("I ate a pear.")
    assert [span.kb_id_ for span in doc.spans["primal"]] == ["old"]
    assert KnowledgeBase.open(output).lookup("pear").primal.id == "new"


def test_sense_numbers_are_found_among_many_ids(jsonl, output, monkeypatch):
    monkeypatch.setattr("kb_builder.grouping.sense_numbers._ROWS_AT_ONCE", 7)
    records = [{"expression": f"w{n}", "senses": [{"id": f"e{n}", "description": f"thing {n}"}]} for n in range(50)]
    assert build(jsonl(records), output).sources.notes == []
    for record in records:
        record["senses"][0]["id"] = "e0"
    assert "sense numbers" in build(jsonl(records), output).sources.notes[0]


def test_the_corpus_to_adapt_to_is_read_in_the_named_encoding(primal, tmp_path):
    source, corpus = tmp_path / "terms.csv", tmp_path / "corpus.txt"
    source.write_text("expression,description\n苹果,一种水果。\n苹果,一家公司。\n", "gb18030")
    corpus.write_text("我买了苹果。\n", "gb18030")
    done = primal("build", source, "-o", tmp_path / "a.kb", "--adapt", corpus, "--encoding", "gb18030", "--lang", "zh")
    assert (done.status, "Adapted the priors of 1 " in done.err) == (0, True)
