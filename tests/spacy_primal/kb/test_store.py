import pickle
import sqlite3
from contextlib import closing

import pytest

from spacy_primal import KnowledgeBase, PrimalError
from spacy_primal.kb.format import KbInfo
from spacy_primal.kb.writer import write_kb


def test_entries_come_back_as_they_were_written(kb_of, ranked):
    full = {
        "id": "Q89",
        "name": "Apple",
        "title": "Apple",
        "types": ("fruit",),
        "broader": ("Q3314483",),
        "aliases": ("apples",),
        "iri": "urn:a",
        "count": 3,
        "votes": {"pattern": 0.5},
    }
    entries = [
        ranked("apple", full, {"id": "Q312", "name": "Apple Inc."}, lang="en"),
        ranked("007", {"id": "bond", "name": "007"}),
        ranked("蘋果", {"id": "果", "name": "蘋果"}, lang="zh-TW"),
    ]
    kb = pickle.loads(pickle.dumps(KnowledgeBase.open(kb_of(*entries))))
    assert list(kb) == entries
    assert [kb.lookup(name) for name in ("ＡＰＰＬＥ", "007", "苹果", "7")] == [*entries, None]
    assert [kb.lookup("apple", "zh"), kb.lookup("007", "zh")] == [None, entries[1]]


def test_a_failed_write_leaves_the_kb_that_was_there(kb_of, ranked):
    def fail(kb):
        raise PrimalError("no corpus")

    path = kb_of("apple")
    with pytest.raises(PrimalError):
        write_kb(path, [ranked("pear", "pear")], KbInfo(), new_priors=fail)
    assert [entry.expression for entry in KnowledgeBase.open(path)] == ["apple"]
    assert not list(path.parent.glob(".*"))


def test_a_file_that_is_no_kb_is_neither_opened_nor_replaced(tmp_path):
    (path := tmp_path / "notes.kb").write_text("mine")
    with pytest.raises(PrimalError, match="not a spacy-primal KB"):
        KnowledgeBase.open(path)
    with pytest.raises(PrimalError, match="is not a KB"):
        write_kb(path, [], KbInfo())
    assert path.read_text() == "mine"


def test_a_newer_kb_and_a_truncated_one_are_refused(kb_of):
    newer, truncated = kb_of("apple"), kb_of("apple")
    with closing(sqlite3.connect(newer)) as db:
        db.execute("PRAGMA user_version = 99")
    truncated.write_bytes(truncated.read_bytes()[:5000])
    for path, message in ((newer, "Upgrade"), (truncated, "damaged")):
        with pytest.raises(PrimalError, match=message):
            KnowledgeBase.open(path).lookup("apple")
