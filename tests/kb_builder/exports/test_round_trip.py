import csv
import random

import pyoxigraph
import pytest
from hypothesis import given
from hypothesis import strategies as st
from msgspec.structs import replace

from kb_builder import build, export, read, to_graph
from kb_builder._api.export import FORMATS
from spacy_primal import KnowledgeBase, PrimalError


def comparable(entries):
    """The entries without votes, and with probabilities as exact as RDF keeps them."""
    return {
        (e.expression, e.lang): replace(
            e,
            has_primal=f"{e.has_primal:.18f}",
            senses=[replace(s, votes={}, score=f"{s.score:.18f}", prior=f"{s.prior:.18f}") for s in e.senses],
        )
        for e in entries
    }


def entities(path):
    with KnowledgeBase.open(path) as kb:
        return {sense.id: kb.entity_in_all_languages(sense.id) for entry in kb for sense in entry.senses}


def rankings(path):
    return comparable(entry.ranking for entry in read(path))


@pytest.fixture
def exported(kb, tmp_path):
    def write(name):
        export(kb, tmp_path / f"kb.{name}", base="https://my.example/kb#")
        return tmp_path / f"kb.{name}"

    return write


def edit(path, old, new):
    text = path.read_text("utf-8")
    assert old in text
    path.write_text(text.replace(old, new), "utf-8")
    return path


@pytest.mark.parametrize("name", [*FORMATS, "ttl.gz", "csv.xz"])
def test_a_build_of_an_export_gives_the_same_kb(kb, exported, ranker, tmp_path, name):
    build(exported(name), tmp_path / "again.kb", ranker=ranker)
    assert {e.expression: e for e in KnowledgeBase.open(tmp_path / "again.kb")} == {
        e.expression: e for e in KnowledgeBase.open(kb)
    }
    assert entities(tmp_path / "again.kb") == entities(kb)


@pytest.mark.parametrize("name", ["ttl", "csv", "jsonl"])
def test_a_kb_of_format_1_exports_its_entities(root, ranker, tmp_path, name):
    old = root / "tests/released/format-1/glossary.kb"
    export(old, tmp_path / f"kb.{name}")
    build(tmp_path / f"kb.{name}", tmp_path / "again.kb", ranker=ranker)
    assert entities(tmp_path / "again.kb") == entities(old)


def test_types_that_differ_between_languages_stay_apart(make_kb, entry):
    kb = make_kb(
        entry("pear", {"id": "x", "types": ("fruit", "Q1"), "broader": ("a",)}),
        entry("梨", {"id": "x", "types": ("水果",)}, lang="zh"),
    )
    export(kb, kb.with_suffix(".nt"))
    assert rankings(kb.with_suffix(".nt")) == comparable(KnowledgeBase.open(kb))


@pytest.mark.parametrize("version", [1, 2])
@pytest.mark.parametrize("dataset", ["last", "missing"])
def test_only_version_1_has_titles_as_labels_wherever_its_version_stands(exported, root, tmp_path, version, dataset):
    original = exported("nt") if version == 2 else root / "tests/released/format-1/export.nt"
    lines = original.read_text("utf-8").splitlines(keepends=True)
    stated = [line for line in lines if "formatVersion" in line]
    moved = [line for line in lines if line not in stated] + (stated if dataset == "last" else [])
    (tmp_path / "moved.nt").write_text("".join(moved), "utf-8")
    assert rankings(tmp_path / "moved.nt") == rankings(original)


def test_a_column_that_a_user_added_to_version_1_is_not_taken_for_names(root, tmp_path):
    original = root / "tests/released/format-1/export.csv"
    with original.open(encoding="utf-8", newline="") as file:
        header, *rows = csv.reader(file)
    with (tmp_path / "edited.csv").open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows([[*header, "name"], *([*row, "checked by Ann"] for row in rows)])
    assert rankings(tmp_path / "edited.csv") == rankings(original)


def test_a_real_build_survives_every_kind_of_export(root, ranker, tmp_path):
    build(root / "assets/entries/train/zh-things.jsonl", tmp_path / "first.kb", ranker=ranker)
    first = KnowledgeBase.open(tmp_path / "first.kb")
    for name in ("ttl", "csv", "jsonl"):
        export(first, tmp_path / f"kb.{name}")
        build(tmp_path / f"kb.{name}", tmp_path / "again.kb", ranker=ranker)
        again = KnowledgeBase.open(tmp_path / "again.kb")
        assert comparable(again) == comparable(first)
    assert list(again) == list(first)  # JSON Lines keep the votes too


@given(data=st.data())
def test_any_entries_read_back(make_kb, arbitrary_entries, data):
    entries = data.draw(arbitrary_entries)
    kb = make_kb(*entries)
    for name in ("ttl", "nq", "jsonld", "jsonl"):
        export(kb, kb.with_suffix(f".{name}"))
        assert rankings(kb.with_suffix(f".{name}")) == comparable(KnowledgeBase.open(kb))


@given(st.text(st.sampled_from("=+-@'\",;|\\\n\r\t a苹")).map(str.strip).filter(bool))
def test_any_cell_reads_back_from_csv(make_kb, entry, text):
    original = entry(
        text,
        {
            "id": text,
            "description": text,
            "title": text,
            "name": text,
            "aliases": (text, "b"),
            "types": (text, "t"),
            "broader": (text,),
        },
    )
    kb = make_kb(original)
    export(kb, kb.with_suffix(".csv"))
    assert [entry.ranking for entry in read(kb.with_suffix(".csv"))] == [original]


@pytest.mark.parametrize("name", ["ttl", "csv", "jsonl"])
def test_the_models_choices_become_neither_labels_nor_order(exported, name):
    entries = {entry.expression: entry for entry in read(exported(name))}
    assert {name: e.labels for name, e in entries.items() if e.labels is not None} == {"Newtown": (), "苹果": ("Q89",)}
    assert not any(entry.ordered or entry.derivations for entry in entries.values())
    assert [sense.id for sense in entries["Springfield"].senses] == ["s1", "s2"]


def test_an_export_still_builds_after_a_store_has_rewritten_it(kb, exported, tmp_path):
    store = pyoxigraph.Store()
    store.load(path=exported("nq"))
    store.dump(tmp_path / "dump.nq")
    to_graph(kb).serialize(tmp_path / "rdflib.rdf", format="pretty-xml")

    def in_any_order(entries):
        return {
            key: [replace(s, broader=set(s.broader)) for s in e.senses] + [replace(e, senses=())]
            for key, e in entries.items()
        }

    for name in ("dump.nq", "rdflib.rdf"):
        assert in_any_order(rankings(tmp_path / name)) == in_any_order(comparable(KnowledgeBase.open(kb)))


def test_csv_still_builds_after_a_spreadsheet_has_sorted_and_saved_it(kb, exported):
    path = exported("csv")
    with path.open(encoding="utf-8", newline="") as file:
        header, *rows = csv.reader(file)
    random.Random(0).shuffle(rows)
    for row in rows:
        row[2] = f"{float(row[2]):.9g}".replace(".", ",")
        row[header.index("by_alias")] += ".0"
    header = [name.replace("_", " ").title() for name in header]
    with path.open("w", encoding="utf-8-sig", newline="") as file:
        csv.writer(file, delimiter=";").writerows([header, *rows])
    found = {e.expression: [(s.id, s.by_alias, s.prior) for s in e.ranking.senses] for e in read(path)}
    assert found == {
        e.expression: [(s.id, s.by_alias, pytest.approx(s.prior)) for s in e.senses] for e in KnowledgeBase.open(kb)
    }


def test_a_mark_in_a_review_sheet_outranks_the_exports_ranking(exported, ranker, tmp_path):
    (tmp_path / "marks.csv").write_text("expression,lang,id,description,primal\napple,en,Q312,A firm.,x\n")
    build(exported("ttl"), tmp_path / "again.kb", ranker=ranker, labels=tmp_path / "marks.csv")
    assert KnowledgeBase.open(tmp_path / "again.kb").lookup("apple").primal.id == "Q312"


def test_an_entry_that_has_lost_a_sense_is_ranked_again(exported, ranker, tmp_path):
    path = exported("nt")
    lines = path.read_text("utf-8").splitlines(keepends=True)
    path.write_text("".join(line for line in lines if "sense/en/apple/Q312" not in line.split()[0]), "utf-8")
    summary = build(path, tmp_path / "again.kb", ranker=ranker)
    senses = KnowledgeBase.open(tmp_path / "again.kb").lookup("apple").senses
    assert ({s.id for s in senses}, [s.rank for s in senses]) == ({"Q89", "shop"}, [1, 2])
    assert sum(sense.prior for sense in senses) == pytest.approx(1)
    assert summary.sources.used["entries that were edited, to be ranked afresh"] == 1


def test_a_new_sense_beside_an_export_changes_only_its_own_entry(kb, exported, jsonl, ranker, tmp_path):
    more = jsonl([{"expression": "apple", "lang": "en", "senses": ["A record label."]}])
    build([exported("ttl"), more], tmp_path / "again.kb", ranker=ranker)
    again = KnowledgeBase.open(tmp_path / "again.kb")
    assert (len(again.lookup("apple").senses), again.lookup("apple").basis) == (4, "model")
    assert again.lookup("Springfield") == KnowledgeBase.open(kb).lookup("Springfield")


@pytest.mark.parametrize(
    ("name", "old", "new", "message"),
    [
        ("ttl", "formatVersion 2", "formatVersion 3", "format version 3"),
        ("jsonl", '"export_version":2', '"export_version":3', "format version 3"),
        ("csv", "review.csv,2", "review.csv,3", "format version 3"),
        ("ttl", "hasPrimal 0.9", "hasPrimal 9.0", "entry/en/apple>: a probability"),
        ("ttl", "hasPrimal 0.9", 'hasPrimal "high"', 'primal:hasPrimal "high" is not a number'),
        ("ttl", "hasPrimal 0.9", "hasPrimal 0.9, 0.8", "2 values for one primal:hasPrimal"),
        ("ttl", "primal:rank 3 ;", "", "a primal:rank is missing"),
        (
            "nt",
            "primalSense> <https://my.example/kb#sense/en/apple/Q89",
            "primalSense> <https://my.example/kb#sense/en/apple/shop",
            "primal review",
        ),
        ("jsonl", '"id":"s1"', '"id":"s2"', "line 5: the senses"),
        ("csv", ",0.9,en", ",most,en", 'row 3: the has_primal "most" is not a number'),
    ],
)
def test_a_broken_export_gets_an_error_that_names_the_place(exported, name, old, new, message):
    with pytest.raises(PrimalError, match=message) as error:
        list(read(edit(exported(name), old, new)))
    assert f"kb.{name}" in str(error.value)


def test_a_broken_entry_can_be_skipped(exported, tmp_path):
    path = edit(exported("ttl"), "hasPrimal 0.9", "hasPrimal 9.0")
    assert len(list(read(path, skip_bad=True, rejects=tmp_path / "rejects.jsonl"))) == 5


@pytest.mark.parametrize("texts", [("", "A fruit."), ("A fruit.", "")])
def test_a_sense_with_no_description_does_not_take_that_of_its_entity(make_kb, entry, texts):
    entries = [entry(name, {"id": "x", "description": text}) for name, text in zip("ab", texts, strict=True)]
    kb = make_kb(*entries)
    export(kb, kb.with_suffix(".nt"))
    assert rankings(kb.with_suffix(".nt")) == comparable(KnowledgeBase.open(kb))
