import openpyxl
import pytest
from msgspec.structs import replace

from kb_builder.review.marks import Marks
from spacy_primal import KnowledgeBase, PrimalError
from spacy_primal.entries import entry_key

MARKS = {"Q89": "x", "007": " X ", "水果": "ｘ", "TRUE": "None"}
LABELS = {"apple": ("Q89",), "007": ("007",), "苹果": ("水果",), "@home": (), "lone": ("L",)}


def labels(marks, entries):
    return {entry.expression: entry.labels for entry in marks.apply(entries)}


def test_marks_outrank_the_sources_labels(sheet, entries):
    marks = Marks(sheet.mark(MARKS).save())
    assert labels(marks, entries) == LABELS
    assert marks.lines() == ["Applied 4 of 4 marks from review.csv."]


def test_a_forgotten_lang_is_named_as_the_cause(sheet, entries):
    marks = Marks(sheet.mark({"Q89": "x"}).save())
    labels(marks, [replace(entry, lang=None) for entry in entries])
    assert 'built with `lang="en"`' in marks.lines()[-1]


def test_a_mark_names_its_file_and_ends_a_kept_ranking_and_contrary_derivations(sheet, entries, kb):
    apple = replace(entries[0], ranking=KnowledgeBase.open(kb).lookup("apple"), derivations=(("Q312", "Q89"),))
    (marked,) = Marks(sheet.mark({"Q89": "yes"}).save()).apply([apple])
    assert (marked.label_source, marked.ranking, marked.derivations) == ("review.csv", None, ())
    (confirmed,) = Marks(sheet.mark({"Q89": "", "Q312": "x"}).save()).apply([apple])
    assert confirmed.derivations == apple.derivations


@pytest.mark.parametrize(
    ("encoding", "delimiter"), [("utf-8", ";"), ("utf-16", "\t"), ("gb18030", ","), ("cp1252", ",")]
)
def test_marks_survive_sorting_converted_cells_and_any_encoding(sheet, entries, encoding, delimiter):
    sheet.mark(MARKS | {"水果": "x"})
    sheet.row("12e45")["id"] = "1.20E+46"
    sheet.row("007").update(id="7", expression="7")
    sheet.row("7")["expression"] = "7"
    sheet.rows.sort(key=lambda row: row["description"])
    assert labels(Marks(sheet.save(encoding, delimiter=delimiter)), entries) == LABELS


def test_a_sheet_saved_as_a_workbook_with_a_title_works(sheet, entries, tmp_path):
    book = openpyxl.Workbook()
    for row in [["To check"], list(sheet.rows[0]), *(row.values() for row in sheet.mark(MARKS).rows)]:
        book.active.append(list(row))
    book.save(tmp_path / "review.xlsx")
    assert labels(Marks(tmp_path / "review.xlsx"), entries) == LABELS


def test_a_row_added_by_hand_needs_no_key(sheet, entries):
    sheet.rows.append({"expression": "LONE", "lang": "en", "primal": "none"})
    assert labels(Marks(sheet.save()), entries)["lone"] == ()


def test_a_later_file_outranks_an_earlier_one_and_may_be_any_labelled_source(sheet, entries, jsonl):
    later = jsonl([{"expression": "007", "primal": "12e45", "senses": [{"id": "12e45", "description": "?"}]}])
    marks = Marks([sheet.mark(MARKS).save(), later], lang="en")
    entries = [replace(entry, lang=entry.lang or "en") for entry in entries]  # as --lang has them read
    assert labels(marks, entries) == LABELS | {"007": ("12e45",)}


def test_a_mark_whose_sense_or_entry_is_gone_is_reported_with_its_row(sheet, entries):
    marks = Marks(sheet.mark({"Q89": "x", "水果": "x"}).save())
    assert labels(marks, [replace(entries[0], senses=entries[0].senses[:1])]) == {"apple": ("Q312",)}
    summary, _, sense_gone, entry_gone = marks.lines()
    assert summary.startswith("Applied 0 of 2")
    assert 'row 10: "Q89"' in sense_gone and "no longer" in sense_gone
    assert 'row 3: the sources have no entry "苹果"' in entry_gone


def test_a_mark_is_not_applied_to_another_sense_that_took_its_number(sheet, entries):
    first, second, third = entries[1].senses
    shifted = replace(entries[1], senses=(replace(first, id=second.id), replace(second, id=first.id), third))
    marks = Marks(sheet.mark({"007": "x"}).save())
    assert list(marks.apply([shifted])) == [shifted]
    assert 'now has the id "7"' in marks.unmatched[0]


def test_a_mark_outlives_an_edit_of_the_description(sheet, entries):
    edited = replace(entries[0], senses=tuple(replace(sense, description="New.") for sense in entries[0].senses))
    assert labels(Marks(sheet.mark({"Q89": "x"}).save()), [edited]) == {"apple": ("Q89",)}


def test_a_sheet_that_decides_nothing_says_so(sheet):
    assert "has no marks" in Marks(sheet.path).lines()[0]
    assert '"no" alone decides nothing (row 9)' in Marks(sheet.mark({"Q312": "no"}).save()).lines()[0]


@pytest.mark.parametrize(
    ("marks", "message"),
    [
        ({"Q89": "maybe"}, 'row 10: "maybe" in the column "primal" is no mark'),
        ({"Q312": "x", "Q89": "x"}, 'row 10: "apple" has another mark in row 9'),
        ({"Q312": "none", "Q89": "x"}, 'row 10: "apple" has another mark in row 9'),
    ],
)
def test_an_unclear_mark_is_an_error_that_names_its_row(sheet, marks, message):
    with pytest.raises(PrimalError, match=message) as error:
        Marks(sheet.mark(marks).save())
    assert "skip_bad" not in str(error.value)


@pytest.mark.parametrize(("key", "message"), [("v1:en:apple", "is no review_key"), ("v2:new", "format version 2")])
def test_a_damaged_or_newer_key_is_an_error(sheet, key, message):
    sheet.row("Q89").update(review_key=key, primal="x")
    with pytest.raises(PrimalError, match=message):
        Marks(sheet.save())


def test_columns_that_were_sorted_without_the_keys_are_an_error(sheet):
    one, other = sheet.mark({"Q89": "x"}).row("Q89"), sheet.row("Q312")
    one["review_key"], other["review_key"] = other["review_key"], one["review_key"]
    with pytest.raises(PrimalError, match="sorted without the others"):
        Marks(sheet.save())


def test_a_mark_with_no_language_takes_the_builds_as_the_sources_do(sheet, entries):
    marks = Marks(sheet.mark({"TRUE": "x"}).save(), "en")
    assert labels(marks, [replace(entries[3], lang="en")]) == {"@home": ("TRUE",)}


def test_a_mark_waits_for_its_entry_until_it_is_applied(sheet, entries):
    marks = Marks(sheet.mark({"Q89": "x"}).save())
    assert entry_key("en", "Apple") in marks and entry_key("en", "lone") not in marks
    labels(marks, entries)
    assert entry_key("en", "Apple") not in marks
