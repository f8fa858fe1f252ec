"""`primal review --documents`, and reading its sheet back."""

import csv

import openpyxl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from kb_builder.sources.review_sheet.mentions import MentionKey
from spacy_primal import PrimalError

TEXTS = [
    "=SUM(1) is the RX formula.",
    "The lathe cuts metal with a tool.",
    "车间 has another RX, " + "and so on " * 300,
]


class Sheet:
    def __init__(self, workshop, primal):
        workshop.build()
        self.path, documents = workshop.kb.with_name("sheet.csv"), workshop.kb.with_name("texts.txt")
        documents.write_text("\n".join(TEXTS), "utf-8")
        self.write = lambda *more: primal("review", workshop.kb, "--documents", documents, "-o", self.path, *more)
        assert self.write().status == 0
        self.read()

    def read(self):
        with self.path.open(encoding="utf-8-sig", newline="") as file:
            self.rows = list(csv.DictReader(file))

    def row(self, word, id_):
        return next(row for row in self.rows if word in row["context"] and row["id"] == id_)

    def save(self, encoding="utf-8", delimiter=","):
        with self.path.open("w", encoding=encoding, errors="replace", newline="") as file:
            writer = csv.DictWriter(file, self.rows[0], delimiter=delimiter)
            writer.writeheader()
            writer.writerows(reversed(self.rows))
        return self.path


@pytest.fixture
def sheet(workshop, primal):
    return Sheet(workshop, primal)


def test_the_doubtful_mentions_come_first_with_their_candidates(sheet):
    assert [row["mention"] for row in sheet.rows] == ["1", "1", "2", "2", "3"]
    assert sheet.rows[-1]["id"] == "lathe"
    assert sheet.row("SUM", "rx-a")["context"] == "'=SUM(1) is the 【RX】 formula."


def test_marks_survive_sorting_and_a_lossy_encoding_and_are_not_asked_again(sheet, workshop):
    sheet.row("SUM", "rx-b")["meant"] = "X"
    sheet.row("another", "rx-a")["meant"] = "spindle"
    sheet.row("cuts", "lathe")["meant"] = "none"
    workshop.build(mentions=sheet.save("cp1252", ";"), update=True)
    assert workshop.links(TEXTS) == ["rx-b", None, "spindle"]
    sheet.path.unlink()
    assert "no mention that workshop.kb knows and has no label for" in sheet.write().err


def test_a_sheet_that_was_saved_as_a_workbook(sheet, workshop):
    sheet.row("SUM", "rx-b")["meant"] = 1
    book = openpyxl.Workbook()
    for cells in [list(sheet.rows[0]), *[list(row.values()) for row in sheet.rows]]:
        book.active.append(cells)
    book.save(path := sheet.path.with_suffix(".xlsx"))
    workshop.build(mentions=path)
    assert workshop.counts() == {"rx-a": 0, "rx-b": 1}


def test_a_sheet_is_replaced_only_while_it_has_no_marks(sheet):
    assert sheet.write("--limit", 1).status == 0
    sheet.read()
    assert len(sheet.rows) == 2
    sheet.rows[0]["meant"] = "x"
    sheet.save()
    assert "holds a mark" in sheet.write().err


@pytest.mark.parametrize(
    ("changes", "message"),
    [({"meant": "x"}, "another mark in row"), ({"review_key": "m1:abc"}, "damaged"), ({"mention": "9"}, "were sorted")],
)
def test_a_spoiled_sheet_is_refused_with_its_row(sheet, workshop, changes, message):
    sheet.rows[0]["meant"] = "x"
    sheet.rows["meant" in changes].update(changes)
    with pytest.raises(PrimalError, match=rf"(?s)sheet.csv, row \d.*{message}"):
        workshop.build(mentions=sheet.save())


def test_a_sheet_of_primal_senses_is_sent_to_labels(sheet, workshop, primal):
    primal("review", workshop.kb, "-o", sheet.path)
    assert "goes to --labels" in primal("build", workshop.source, "-o", workshop.kb, "--mentions", sheet.path).err


@given(
    st.builds(MentionKey, st.integers(1, 10**6), st.text(), st.text(), st.text(), *[st.integers(0, 999)] * 2, st.none())
)
def test_a_key_is_plain_ascii_and_reads_back(key):
    assert str(key).isascii() and str(key).isprintable()
    assert MentionKey.parse(str(key), "here") == key
