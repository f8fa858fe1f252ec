import csv
import io
import json

import openpyxl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from kb_builder import read
from kb_builder.io.cells import guard, join_aliases, split_aliases, unguard
from spacy_primal.errors import PrimalError

CHINESE = [["苹果", "蔷薇科的果树，果实可食", "林檎"], ["小米", "去了壳的粟", ""], ["苹果", "美国的科技公司", ""]]
GERMAN = [["Bär", "großes Raubtier; frißt Beeren", "Petz"], ["Bär", 'Sternbild, "Großer Wagen"', ""]]


def table(rows, header=("expression", "description", "aliases"), **dialect):
    text = io.StringIO()
    csv.writer(text, **dialect).writerows([header, *rows])
    return text.getvalue()


@pytest.fixture
def workbook(tmp_path):
    def write(merge=None, **sheets):
        book = openpyxl.Workbook()
        book.remove(book.active)
        for name, rows in sheets.items():
            sheet = book.create_sheet(name)
            for row in rows:
                sheet.append(row)
        if merge:
            sheet.merge_cells(merge)
        book.save(tmp_path / "book.xlsx")
        return tmp_path / "book.xlsx"

    return write


@pytest.mark.parametrize(
    ("rows", "encoding"),
    [(CHINESE, "gbk"), (CHINESE, "utf-16"), (CHINESE, "utf-8-sig"), (GERMAN, "cp1252"), (GERMAN, "utf-16")],
)
@pytest.mark.parametrize("delimiter", ",;\t")
def test_a_sheet_as_excel_saves_it_reads_like_a_clean_file(grouped, file, rows, encoding, delimiter):
    untidy = [[], [" TERM ", "Definition", "Synonyms"], rows[0], ["", "", ""], *rows[1:]]
    saved = file(table(untidy, ["Glossary, 2024", "", ""], delimiter=delimiter), "saved", encoding)
    assert grouped(saved).entries == grouped(file(table(rows, lineterminator="\n"))).entries


@pytest.mark.parametrize(
    ("term", "encoding"),
    [
        ("苹果", "gbk"),
        ("電腦", "big5"),
        *((term, "cp1252") for term in ("café", "naïve", "déjà vu", "“x”")),
        ("яблоко", "cp1251"),
        ("苹果", "utf-8"),
    ],
)
def test_one_foreign_term_in_an_english_table_decides_its_encoding(grouped, file, term, encoding):
    rows = [[f"{term}{n}" if n == 7 else f"word{n}", "A thing that is found in many houses.", ""] for n in range(50)]
    assert f"{term}7" in grouped(file(table(rows), encoding=encoding)).expressions


def test_a_byte_order_mark_does_not_hide_a_quoted_header(grouped, file):
    saved = file(table(CHINESE, ["term, or word", "gloss", ""], quoting=csv.QUOTE_ALL), encoding="utf-8-sig")
    assert grouped(saved, columns={"expression": "term, or word"}).expressions == {"苹果", "小米"}


def test_a_markdown_table_reads_like_a_clean_file(grouped, file):
    markdown = "# Terms\n\n| term | definition |\n| :--- | --- |\n| bank | a slope, by a river |\n\n"
    markdown += "| term | definition |\n|-|-|\n| -- | a dash |\n"
    assert (
        grouped(file(markdown)).entries
        == grouped(file(table([["bank", "a slope, by a river"], ["--", "a dash"]], ["term", "definition"]))).entries
    )


def test_a_cell_that_spills_under_an_unnamed_last_column_is_not_cut(grouped, file):
    with pytest.raises(PrimalError, match="row 2: the header has 4 cells, and this row has 5"):
        grouped(file("| term | definition |\n| or | written a \\| b |\n"))


def test_chinese_headers_are_understood(grouped, file):
    found = grouped(file("词条,释义（必填）,别名,简称\n北京大学,一所大学,京师大学堂、燕园,北大\n"))
    assert found.senses("北京大学", "aliases") == [("京师大学堂", "燕园", "北大")]


def test_utf8_after_a_long_ascii_start_is_not_misread(grouped, file):
    rows = [[f"word{n}", "x" * 100, ""] for n in range(3000)]
    assert "Bär" in grouped(file(table(rows + GERMAN))).expressions


def test_a_wrong_encoding_is_an_error_that_names_the_option(grouped, file):
    with pytest.raises(PrimalError, match=r"not UTF-8\.\n.*`encoding=`"):
        grouped(file(table(CHINESE), encoding="gbk"), encoding="utf-8")


def test_rows_far_apart_make_one_entry_in_the_order_of_first_appearance(file):
    entries = list(read(file(table(CHINESE[::-1])), lang="zh_cn"))
    assert [(e.expression, e.lang, len(e.senses)) for e in entries] == [("苹果", "zh-CN", 2), ("小米", "zh-CN", 1)]


def test_expressions_that_look_like_nulls_or_numbers_stay_as_typed(grouped, file):
    words = ["null", "NA", "nan", "None", "1984", "007"]
    assert grouped(file(table([[word, "a thing", ""] for word in words]))).expressions == set(words)


def test_columns_are_chosen_by_header_or_number_and_the_rest_are_named(grouped, file):
    path = file("Wort im Text,Sinn,Notiz\nBank,ein Sitz,alt\n")
    found = grouped(path, columns={"expression": "wort im text", "description": 2})
    assert found.senses("Bank") == ["ein Sitz"]
    assert "Ignored columns of" in found.text and '"Notiz"' in found.text
    with pytest.raises(PrimalError, match=r'row 1: found no expression and no description among "Wort im Text"'):
        grouped(path)
    with pytest.raises(PrimalError, match='no "Bedeutung" among'):
        grouped(path, columns={"expression": 1, "description": "Bedeutung"})


def test_a_table_with_no_header_keeps_its_first_row(grouped, file):
    found = grouped(file("bank,a slope\nbank,a firm\n"), columns={"expression": 1, "description": 2})
    assert found.senses("bank") == ["a slope", "a firm"]
    assert grouped(file('"Q1","Ada","a language"\n"Q2","Ada","a countess"\n')).senses("Ada", "id") == ["Q1", "Q2"]


def test_a_script_s_tsv_keeps_its_quotation_marks(grouped, file):
    assert grouped(file('term\tgloss\nHelp\t"Help" is a song\n')).senses("Help") == ['"Help" is a song']


@pytest.mark.parametrize(
    ("ids", "marks", "labels"),
    [
        ("Q1 Q2", ("", "x"), ("Q2",)),
        ("Q1 Q2", ("FALSE", "WAHR"), ("Q2",)),
        ("Q1 Q2", ("Q2", ""), ("Q2",)),
        ("Q1 Q2", ("none", ""), ()),
        ("Q1 Q2", ("", ""), None),
        ("1 2", ("0", "1"), ("2",)),
        ("1 2", ("1", "1"), ("1",)),
        ("1 2", ("2", "2"), ("2",)),
    ],
)
def test_a_primal_cell_marks_its_row_or_names_a_sense(grouped, file, ids, marks, labels):
    rows = [["apple", f"sense {id_}", id_, mark] for id_, mark in zip(ids.split(), marks, strict=True)]
    rows.insert(1, ["pear", "a fruit", "P", ""])
    assert grouped(file(table(rows, ["term", "gloss", "id", "primal"]))).entry("apple").labels == labels


@pytest.mark.parametrize(
    ("row", "message"),
    [
        ("apple,a firm,Q2,,Q98", '"primal" names sense "Q98", but the senses of "apple" are Q1, Q2'),
        (",a firm,Q2,,", "the expression .* is empty"),
        ("apple,a firm,Q2,-3,", 'the count "-3" is not a whole number'),
        ("apple,a firm, big, old,Q2,3,x", "the header has 5 cells, and this row has 7"),
        ("apple", "the header has 5 cells, and this row has 1"),
    ],
)
def test_a_bad_row_stops_the_run_or_is_set_aside(grouped, file, tmp_path, row, message):
    path = file(f"term,gloss,id,count,primal\napple,a fruit,Q1,1.200,\n{row}\n")
    with pytest.raises(PrimalError, match=f"source, row 3: {message}.*\n.*`skip_bad=True`"):
        grouped(path)
    assert not (tmp_path / "rejects.jsonl").exists()
    found = grouped(path, skip_bad=True)
    assert found.senses("apple", "count") == [1200]
    assert (found.summary.records, found.summary.rejected) == (2, 1)
    assert json.loads((tmp_path / "rejects.jsonl").read_text("utf-8"))["place"].endswith("row 3")


def test_counts_are_read_as_spreadsheets_write_them_and_totals_are_no_sense(grouped, file):
    counts = ["1200", "1.200", "1 200", "1200,0", "1,2E+03", "n/a"]
    found = grouped(file("term;gloss;count\n" + "".join(f"a;{n};{c}\n" for n, c in enumerate(counts)) + "Total;;6000"))
    assert (found.expressions, found.senses("a", "count")) == ({"a"}, [1200] * 5 + [None])


def test_an_unclosed_quotation_mark_never_swallows_rows(grouped, file):
    with pytest.raises(PrimalError, match="row 2: a cell opens a quotation mark"):
        grouped(file('term,gloss\na,"one\nb,two\nc,three\n'), skip_bad=True)


def test_a_workbook_reads_like_a_csv_file_and_names_ignored_sheets(grouped, file, workbook):
    rows = [[None, "Glossary"], [], [None, "Term", "Gloss"], [None, 1984, "a novel"], [None, None, "a year"]]
    found = grouped(workbook(Notes=[["read", "me"]], Terms=rows, merge="B4:B5"))
    assert found.entries == grouped(file("term,gloss\n1984,a novel\n1984,a year\n")).entries
    assert 'Read sheet "Terms"' in found.text and 'ignored "Notes"' in found.text


def test_a_sheet_is_chosen_by_name_or_number(grouped, workbook):
    path = workbook(One=[["term", "gloss"], ["a", "b"]], Two=[["term", "gloss"], ["c", "d"]])
    assert [grouped(path, sheet=sheet).expressions for sheet in (None, "two", 2)] == [{"a"}, {"c"}, {"c"}]
    with pytest.raises(PrimalError, match="Name one of: One, Two"):
        grouped(path, sheet="Three")


def test_a_cut_workbook_and_a_sheet_with_a_far_stray_cell_are_refused(grouped, file, tmp_path):
    book = openpyxl.Workbook()
    book.active["A1"] = book.active["XFD1000000"] = "x"
    book.save(tmp_path / "far.xlsx")
    with pytest.raises(PrimalError, match="reaches to cell XFD1000000"):
        grouped(tmp_path / "far.xlsx")
    with pytest.raises(PrimalError, match="not a readable workbook"):
        grouped(file((tmp_path / "far.xlsx").read_bytes()[:2000]))


@given(st.text("'=+-@\t\ra ", max_size=5))
def test_a_guarded_cell_is_no_formula_and_reads_back_unchanged(text):
    assert not guard(text).startswith(tuple("=+-@\t\r"))
    assert unguard(guard(text)) == text


@given(st.lists(st.text("a|\\;,、", min_size=1, max_size=4), max_size=4))
def test_any_aliases_survive_their_cell(aliases):
    assert split_aliases(join_aliases(aliases)) == aliases


CELLS = st.text("ab苹,;\t\"'\n=-| ", min_size=1, max_size=8).map(str.strip).filter(bool)


@given(rows=st.lists(st.tuples(CELLS, CELLS), min_size=1, max_size=4), delimiter=st.sampled_from(",;\t"))
def test_any_cells_read_back_as_they_were_written(tmp_path_factory, rows, delimiter):
    path = tmp_path_factory.getbasetemp() / "cells"
    written = [[guard(f"{word}{n}"), guard(gloss)] for n, (word, gloss) in enumerate(rows)]
    path.write_bytes(table(written, ["term", "gloss"], delimiter=delimiter).encode())
    found = [(entry.expression, entry.senses[0].description) for entry in read(path)]
    assert found == [(f"{word}{n}", gloss) for n, (word, gloss) in enumerate(rows)]


@pytest.mark.parametrize(
    "rows", [[["Bank", "Sitz, lang"], ["Maus", "Tier"]], [["Maus", "Tier"], ["Bank", "Sitz, lang"]]]
)
def test_a_comma_in_a_cell_does_not_hide_the_semicolons_of_a_table_with_no_header(file, rows):
    entries = read(file(table(rows[1:], rows[0], delimiter=";")), columns={"expression": 1, "description": 2})
    assert [[entry.expression, entry.senses[0].description] for entry in entries] == rows


def test_the_tutorial_s_table_may_have_semicolons_and_a_last_separator(grouped, file):
    found = grouped(file("Q1;Ann Lee;a runner;\nQ2;Bo Lee;a poet, and a judge;\n"))
    assert (found.senses("Ann Lee", "id"), found.senses("Bo Lee")) == (["Q1"], ["a poet, and a judge"])


@pytest.mark.parametrize("cell", ["0.125", "0,125", "00.125", "1,234.567", "1.25E+01"])
def test_a_fraction_is_no_count(grouped, file, cell):
    with pytest.raises(PrimalError, match=r'row 2: the count .* \(column "frequency"\)'):
        grouped(file(f"term;gloss;frequency\nbank;a slope;{cell}\n"))


def test_a_numeric_cell_has_no_thousands_mark(grouped, tmp_path):
    book = openpyxl.Workbook()
    for row in (["term", "gloss", "count"], ["bank", "a slope", "1.125"], ["bank", "a firm", 1.125]):
        book.active.append(row)
    book.save(path := tmp_path / "counts.xlsx")
    with pytest.raises(PrimalError, match=r'row 3: the count "1\.125"'):
        grouped(path)
    assert grouped(path, skip_bad=True).senses("bank", "count") == [1125]


def test_a_guessed_encoding_is_shown_with_words_as_they_were_read(grouped, file):
    found = grouped(file("term,gloss\njin,A weight (斤)\nmu,An area (亩)\n", encoding="gbk"))
    (note,) = found.summary.notes
    read = [found.senses(word)[0].partition("(")[2].rstrip(")") for word in ("jin", "mu")]
    assert all(repr(word) in note for word in read)
    assert "`encoding=`" in note


@pytest.mark.parametrize("cells", [("1.250", "2.25"), ("0,5", "3,125")])
def test_beside_a_fraction_no_cell_is_kept_as_thousands(grouped, file, cells):
    path = file("term;gloss;count\nbank;a slope;{}\nbank;a firm;{}\n".format(*cells))
    with pytest.raises(PrimalError, match='row 3: the column "count" holds fractions'):
        grouped(path, skip_bad=True)
