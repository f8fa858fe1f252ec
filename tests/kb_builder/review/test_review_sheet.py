import pytest
from hypothesis import given
from hypothesis import strategies as st

from kb_builder.review import writer
from kb_builder.sources.review_sheet.layout import Key, from_cell, to_cell
from spacy_primal.entries import RankedEntry, RankedSense
from spacy_primal.kb.format import KbInfo
from spacy_primal.kb.writer import write_kb


def test_entries_with_several_senses_stand_least_certain_first_and_unmarked(sheet):
    firsts = [(row["expression"], row["certainty"]) for row in sheet.rows if row["now"] == "primal"]
    assert firsts == [("苹果", "60%"), ("'007", "70%"), ("'@home", "80%"), ("apple", "90%")]
    assert len(sheet.rows) == 9
    assert not any(row["primal"] for row in sheet.rows)


def test_doubt_about_any_primal_meaning_counts_and_doubted_labels_lead_the_labels(new_sheet, tmp_path):
    def entry(name, has_primal, score, basis="model", vote=0.5):
        first = RankedSense(id="a", description="", rank=1, score=score, prior=0.5, votes={"pattern": vote})
        second = RankedSense(id="b", description="", rank=2, score=1 - score, prior=0.5)
        return RankedEntry(expression=name, has_primal=has_primal, basis=basis, senses=(first, second))

    entries = [
        entry("agreed label", 1.0, 1.0, "label", vote=0.9),
        entry("doubted label", 1.0, 1.0, "label", vote=0.1),
        entry("surely none", 0.05, 0.5),
        entry("close race", 1.0, 0.7),
        entry("perhaps none", 0.55, 1.0),
    ]
    write_kb(tmp_path / "doubts.kb", entries, KbInfo())
    assert [(row["expression"], row["now"]) for row in new_sheet(tmp_path / "doubts.kb").rows if row["now"]] == [
        ("perhaps none", "primal"),
        ("close race", "primal"),
        ("surely none", "none"),
        ("doubted label", "primal"),
        ("agreed label", "primal"),
    ]


def test_excel_is_told_the_encoding_and_finds_no_formula(sheet):
    assert sheet.path.read_bytes().startswith(b"\xef\xbb\xbfentry,expression,primal,")
    assert not any(cell.startswith(tuple("=+-@")) for row in sheet.rows for cell in row.values())


@pytest.mark.parametrize("text", ["007", "12e45", "1-2", "1.50", "SEPT2", "May 5", "TRUE", "50%", "5月4日", "9" * 16])
def test_what_a_spreadsheet_would_convert_is_guarded(text):
    assert to_cell(text) == f"'{text}"


@pytest.mark.parametrize("text", ["1984", "0", "Q89", "May", "'70s", "苹果", "1998 film"])
def test_other_text_is_written_as_it_is(text):
    assert to_cell(text) == text


@given(st.text("'=-+@017e. a").map(str.strip) | st.text().map(str.strip))
def test_a_cell_reads_back_unchanged(text):
    assert from_cell(to_cell(text)) == text


@given(st.sampled_from(["", "zh-Hant"]), st.text(min_size=1), st.text(min_size=1))
def test_a_key_is_plain_ascii_and_reads_back_unchanged(lang, expression, id_):
    cell = str(Key(lang, expression, id_))
    assert cell.isascii() and not set(cell) & set(' ,;"\t\n')
    assert Key.parse(cell, "review.csv") == (lang, expression, id_)


def test_the_list_ends_at_the_limit_and_never_inside_an_entry(new_sheet, primal, kb, monkeypatch):
    assert {row["entry"] for row in new_sheet(kb, "few.csv", "--limit", 2).rows} == {"1", "2"}
    monkeypatch.setattr(writer, "MOST_ROWS", 5)
    err = primal("review", kb, "-o", kb.with_suffix(".csv")).err
    assert "1 of the 4 entries" in err and "Excel has no rows for more" in err


def test_an_untouched_sheet_is_replaced(primal, kb, sheet):
    assert primal("review", kb, "-o", sheet.path, "--separator", ";").status == 0
    assert "entry;expression" in sheet.path.read_text("utf-8")


@pytest.mark.parametrize(("column", "text"), [("primal", "x"), ("primal", "maybe"), ("note", "ask"), ("mine", "ok")])
@pytest.mark.parametrize(("encoding", "delimiter"), [("utf-8", ","), ("gb18030", ";"), ("utf-16", "\t")])
def test_a_sheet_that_someone_wrote_in_is_never_replaced(primal, kb, sheet, column, text, encoding, delimiter):
    for row in sheet.rows:
        row[column] = text if row is sheet.rows[-1] else ""
    before = sheet.save(encoding, delimiter=delimiter).read_bytes()
    status, _, err = primal("review", kb, "-o", sheet.path)
    assert status == 1 and "row 10 holds a mark or a note" in err
    assert sheet.path.read_bytes() == before


@pytest.mark.parametrize("name", ["senses.csv", "review.xlsx", "test.kb"])
def test_another_file_is_never_replaced(primal, kb, name):
    for other in ("senses.csv", "review.xlsx"):
        kb.with_name(other).write_text("expression,description\napple,A fruit.\n")
    before = kb.with_name(name).read_bytes()
    assert primal("review", kb, "-o", kb.with_name(name)).status == 1
    assert kb.with_name(name).read_bytes() == before
