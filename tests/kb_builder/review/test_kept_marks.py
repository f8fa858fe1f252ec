"""What a build does with the marks in the KB that it replaces."""

import pytest

import kb_builder
from spacy_primal import KnowledgeBase

SENSES = {"thing": "A small wild animal.", "film": "A 1998 comedy film.", "band": "A rock band from Leeds."}


def record(expression, primal="thing", senses=SENSES):
    listed = [{"id": id_, "description": text} for id_, text in senses.items()]
    return {"expression": expression, "lang": "en", "primal": primal, "senses": listed}


@pytest.fixture
def source(jsonl):
    return jsonl(map(record, ["mole", "seal", "vole"]), "animals.jsonl")


@pytest.fixture
def output(tmp_path):
    return tmp_path / "animals.kb"


@pytest.fixture
def build(output, ranker):
    return lambda sources, **options: kb_builder.build(sources, output, ranker=ranker, **options)


@pytest.fixture
def mark(tmp_path):
    """Write a sheet from each expression's primal sense, or None."""

    def write(name="review.csv", **marks):
        rows = [
            f"{word},en,{id_ or 'thing'},{SENSES[id_ or 'thing']},{'x' if id_ else 'none'},"
            for word, id_ in marks.items()
        ]
        (path := tmp_path / name).parent.mkdir(exist_ok=True)
        path.write_text("\n".join(["expression,lang,id,description,primal,review_key", *rows]))
        return path

    return write


@pytest.fixture
def primals(output):
    def read():
        with KnowledgeBase.open(output) as kb:
            return {entry.expression: entry.primal and entry.primal.id for entry in kb}

    return read


@pytest.mark.parametrize("listed", [True, False])
def test_marks_outlast_many_updates_and_the_newer_wins(build, source, output, mark, primals, listed, as_format_1):
    build(source, labels=mark(mole="film", seal=None))
    if not listed:
        as_format_1(output)
    for ranked in (0 if listed else 3, 0, 0):
        summary = build(source, update=True)
        assert (summary.ranked, summary.old_marks, summary.kept_marks) == (ranked, 2, 2)
        assert primals() == {"mole": "film", "seal": None, "vole": "thing"}
    lines = build(source, update=True, labels=mark(mole="band", vole="film")).sources.lines()
    assert lines[-2:] == ["Applied 2 of 2 marks from review.csv.", "Kept 1 mark from review.csv, and applied 1."]
    assert build(source, update=True).kept_marks == 3
    assert primals() == {"mole": "band", "seal": None, "vole": "film"}


def test_an_update_gives_the_kb_that_a_build_with_the_sheet_does(build, source, output, jsonl, mark):
    build(source, labels=(sheet := mark(mole="film", seal=None)))
    grown = SENSES | {"town": "A town in Ghana."}
    newer = jsonl([record("ant"), record("mole", senses=grown), record("seal")], "newer.jsonl")
    build(newer, update=True)
    with KnowledgeBase.open(output) as kb:
        updated = kb.info, [(e.label_source, e.has_primal, [s.prior for s in e.senses]) for e in kb]
    build(newer, labels=sheet)
    with KnowledgeBase.open(output) as kb:
        rebuilt = [(e.label_source, e.has_primal, pytest.approx([s.prior for s in e.senses], abs=1e-6)) for e in kb]
        assert updated == (kb.info, rebuilt)


def test_a_released_kb_keeps_its_marks(root, build, output):
    released = root / "tests/released/format-1"
    output.write_bytes((released / "glossary.kb").read_bytes())

    def marked():
        with KnowledgeBase.open(output) as kb:
            return {(e.expression, e.primal and e.primal.description) for e in kb if e.label_source == "review.csv"}

    before = marked()
    source = output.with_name("glossary.jsonl")
    source.write_bytes((released / source.name).read_bytes().replace(b'"CN"', b'"zh"'))
    assert build(source, update=True).kept_marks == len(before) > 0
    assert marked() == before


def test_marks_outlast_a_change_of_scorer(build, source, output, mark, primals):
    build(source, labels=mark(mole="film"))
    assert kb_builder.build(source, output, scorer="pattern", update=True).ranked == 3
    assert primals()["mole"] == "film"


@pytest.mark.parametrize("listed", [True, False])
def test_the_labels_of_a_renamed_or_dropped_source_are_no_marks(
    build, source, output, jsonl, mark, primals, listed, as_format_1
):
    build([source, jsonl([record("ant", "band")], "more.jsonl")], labels=mark(mole="film"))
    if not listed:
        as_format_1(output)
    renamed = jsonl([record("ant"), record("mole"), record("seal", "band")], "renamed.jsonl")
    assert build(renamed, update=True).old_marks == 1
    assert primals() == {"ant": "thing", "mole": "film", "seal": "band"}


def test_a_sheet_may_have_the_name_of_a_source(build, source, jsonl, mark, primals):
    build(source, labels=mark(f"fixes/{source.name}", mole="film"))
    jsonl([record("mole"), record("seal", "band")], source.name)
    for _ in range(2):
        assert build(source, update=True).old_marks == 1
        assert primals() == {"mole": "film", "seal": "band"}


def test_a_sheet_among_the_sources_outranks_a_kept_mark_only_if_it_is_new(build, source, mark, primals):
    first = mark("first.csv", mole="band")
    build([source, first], labels=mark(mole="film", seal="film"))
    build([source, first, mark("later.csv", seal="band")], update=True)
    assert primals() == {"mole": "film", "seal": "band", "vole": "thing"}


def test_a_mark_whose_sense_is_gone_is_reported_and_waits_for_it(build, source, jsonl, mark, primals):
    build(source, labels=mark(mole="film", seal=None, vole="band"))
    fewer = jsonl([record("mole", senses={"thing": "An animal.", "band": "A band."}), record("vole")], "fewer.jsonl")
    for _ in range(2):
        assert build(fewer, update=True).sources.lines()[-4:] == [
            "Kept 3 marks from review.csv, and applied 1.",
            "Warning: these marks match no sense. Mark them again in a new sheet from `primal review`.",
            '  review.csv, kept in animals.kb: "film" (A 1998 comedy film.) of "mole" is no longer among its senses.',
            '  review.csv, kept in animals.kb: the sources have no entry "seal" in en.',
        ]
        assert primals() == {"mole": "mole#thing", "vole": "vole#band"}
    build(source, update=True)
    assert primals() == {"mole": "film", "seal": None, "vole": "band"}


def test_a_mark_on_a_sense_with_no_id_outlasts_a_new_language(build, jsonl, output):
    entry = {"expression": "mole", "senses": list(SENSES.values())}
    build(source := jsonl([entry]))
    with KnowledgeBase.open(output) as kb:
        film = next(sense.id for sense in kb.lookup("mole").senses if "film" in sense.description)
    labels = record("mole", film, {film: SENSES["film"]}) | {"lang": None}
    build(source, labels=jsonl([labels], "labels.jsonl"))
    assert build(source, update=True, lang="en").kept_marks == 1


@pytest.mark.parametrize(
    ("listed", "own"), [(True, {}), (True, {"vole": "band"}), (False, {}), (False, {"vole": "band"})]
)
def test_the_labels_in_an_export_are_its_own_and_change_with_it(
    build, source, output, tmp_path, ranker, mark, primals, listed, own, as_format_1
):
    def export(**marks):
        kb_builder.build(source, tmp_path / "theirs.kb", ranker=ranker, labels=mark("theirs/review.csv", **marks))
        kb_builder.export(tmp_path / "theirs.kb", tmp_path / "theirs.jsonl")
        return tmp_path / "theirs.jsonl"

    build(export(mole="film"), labels=[mark(**own)] if own else [])
    if not listed:
        as_format_1(output)
        if own:  # the export's labels and the marks look alike until an update sees the export again
            build(tmp_path / "theirs.jsonl", update=True)
    assert build(export(seal="film"), update=True).old_marks == len(own)
    assert primals() == {"mole": "thing", "seal": "film", "vole": "thing"} | own


def test_a_plain_build_starts_afresh_and_says_what_it_replaced(primal, build, source, output, mark, primals):
    sheet = mark(mole="film", seal=None)
    assert build(source, labels=sheet).old_marks == 0
    assert (build(source).old_marks, primals()["mole"]) == (2, "thing")
    assert "replaced had" not in primal("build", source, "-o", output, "--labels", sheet).err
    assert "this build replaced had 2 marks" in primal("build", source, "-o", output).err


def test_clearing_leaves_only_the_marks_that_are_given(primal, build, source, output, mark, primals):
    build(source, labels=mark(mole="film", seal=None))
    done = primal("build", source, "-o", output, "--update", "--clear-marks", "--labels", mark(vole="band"))
    assert "had 2 marks" in done.err
    assert build(source, update=True).old_marks == 1
    assert primals() == {"mole": "thing", "seal": "thing", "vole": "band"}


def test_a_mark_follows_an_id_that_is_no_longer_qualified(build, jsonl, mark, primals):
    other = record("vole", senses={"thing": "A rodent.", "film": "A short film."})
    build(jsonl([record("mole"), other]), labels=mark(mole="film"))
    assert primals()["mole"] == "mole#film"
    build(jsonl([record("mole")]), update=True)
    assert primals() == {"mole": "film"}


def test_a_kept_mark_outlasts_a_new_one_that_matches_no_sense(build, source, mark, primals, jsonl):
    build(source, labels=mark(mole="film"))
    stale = jsonl(
        [{"expression": "mole", "lang": "en", "primal": "gone", "senses": [{"id": "gone", "description": "?"}]}],
        "new.jsonl",
    )
    summary = build(source, update=True, labels=stale)
    assert (primals()["mole"], summary.kept_marks, build(source, update=True).kept_marks) == ("film", 1, 1)
