import csv

import pytest

from spacy_primal.entries import Entry, RankedEntry, RankedSense, Sense
from spacy_primal.kb.format import KbInfo
from spacy_primal.kb.writer import write_kb

# The expression, its language, the first sense's score, and the senses best first.
ENTRIES = [
    ("apple", "en", 0.9, {"Q312": "A computer maker.", "Q89": 'The "fruit", of a tree;\nit is round.'}),
    ("007", "en", 0.7, {"7": "=1+1", "007": "A spy's number.", "12e45": "1/2"}),
    ("苹果", "zh", 0.6, {"公司": "一家科技公司。", "水果": "一种常见的水果。"}),
    ("@home", None, 0.8, {"-1": "+A network.", "TRUE": "A film."}),
    ("lone", "en", 1.0, {"L": "The only sense."}),
]


@pytest.fixture
def entries():
    """The source's entries. Each has its first sense as label."""
    return [
        Entry(
            expression=expression,
            lang=lang,
            senses=tuple(Sense(id=id_, description=text) for id_, text in senses.items()),
            labels=(next(iter(senses)),),
        )
        for expression, lang, _, senses in ENTRIES
    ]


@pytest.fixture
def kb(tmp_path):
    def ranked(expression, lang, score, senses):
        scores = [score] + [(1 - score) / (len(senses) - 1) for _ in range(len(senses) - 1)]
        made = tuple(
            RankedSense(id=id_, description=text, rank=rank, score=scores[rank - 1], prior=scores[rank - 1])
            for rank, (id_, text) in enumerate(senses.items(), 1)
        )
        return RankedEntry(expression=expression, lang=lang, has_primal=1.0, senses=made)

    write_kb(tmp_path / "test.kb", [ranked(*entry) for entry in ENTRIES], KbInfo())
    return tmp_path / "test.kb"


class Sheet:
    """A review sheet, as a person edits it."""

    def __init__(self, path):
        self.path = path
        with path.open(encoding="utf-8-sig", newline="") as file:
            self.rows = list(csv.DictReader(file))

    def row(self, id_):
        return next(row for row in self.rows if row["id"] in (id_, f"'{id_}"))

    def mark(self, marks):
        for id_, word in marks.items():
            self.row(id_)["primal"] = word
        return self

    def save(self, encoding="utf-8-sig", **dialect):
        with self.path.open("w", encoding=encoding, errors="replace", newline="") as file:
            writer = csv.DictWriter(file, list(self.rows[0]), **dialect)
            writer.writeheader()
            writer.writerows(self.rows)
        return self.path


@pytest.fixture
def new_sheet(primal, tmp_path):
    def write(kb, name="review.csv", *options):
        outcome = primal("review", kb, "-o", tmp_path / name, *options)
        assert outcome.status == 0, outcome.err
        return Sheet(tmp_path / name)

    return write


@pytest.fixture
def sheet(new_sheet, kb):
    return new_sheet(kb)
