import sqlite3
from contextlib import closing

import pytest
from hypothesis import given
from hypothesis import strategies as st

from spacy_primal import KnowledgeBase, PrimalError, RankedEntry, RankedSense
from spacy_primal.kb.format import FORMAT_VERSION, KbInfo
from spacy_primal.kb.writer import write_kb

SHARES = st.floats(0, 1)
SENSES = st.fixed_dictionaries(
    {"id": st.text(), "name": st.text(min_size=1), "description": st.text(), "score": SHARES, "prior": SHARES},
    optional={
        **dict.fromkeys(("title", "iri", "spelling", "derived_from"), st.text()),
        **dict.fromkeys(("aliases", "types", "broader"), st.lists(st.text(), max_size=3).map(tuple)),
        "count": st.integers(0, 2**53),
        "by_alias": st.booleans(),
        "votes": st.dictionaries(st.text(), SHARES, max_size=3),
    },
)


def entry(expression, lang=None):
    sense = RankedSense(id=expression, name=expression, description="a thing " * 50, rank=1, score=1, prior=1)
    return RankedEntry(expression=expression, lang=lang, has_primal=1, senses=(sense,))


@pytest.fixture
def kb(tmp_path):
    write_kb(tmp_path / "a.kb", [entry(f"w{n}") for n in range(100)], KbInfo())
    return tmp_path / "a.kb"


@given(st.text(min_size=1), st.lists(SENSES, min_size=1, max_size=3, unique_by=lambda s: s["id"]), SHARES)
def test_any_entry_reads_back(tmp_path_factory, expression, fields, has_primal):
    senses = tuple(RankedSense(rank=rank, **own) for rank, own in enumerate(fields, 1))
    written = RankedEntry(expression=expression, has_primal=has_primal, senses=senses)
    write_kb(path := tmp_path_factory.getbasetemp() / "any.kb", [written], KbInfo())
    with KnowledgeBase.open(path) as kb:
        assert kb.lookup(expression) == written


def test_the_info_gets_the_totals(tmp_path):
    entries = [entry("007"), entry("null", "en"), entry("null", "zh-Hant"), entry("NA", "zh")]
    info = write_kb(tmp_path / "new" / "a.kb", entries, KbInfo(scorer="mine"))
    assert (info.scorer, info.entries, info.senses, info.languages) == ("mine", 4, 4, {"": 1, "en": 1, "zh": 2})
    opened = KnowledgeBase.open(tmp_path / "new" / "a.kb")
    assert (opened.info, list(opened)) == (info, entries)


def test_a_failing_stream_leaves_the_old_kb(kb):
    def entries():
        yield entry("new")
        raise KeyboardInterrupt

    before = kb.read_bytes()
    with pytest.raises(KeyboardInterrupt):
        write_kb(kb, entries(), KbInfo())
    assert (kb.read_bytes(), list(kb.parent.iterdir())) == (before, [kb])


def test_a_file_that_appears_during_the_build_is_not_replaced(tmp_path):
    def entries():
        (tmp_path / "a.kb").write_text("my notes")
        yield entry("new")

    with pytest.raises(PrimalError, match="not a KB"):
        write_kb(tmp_path / "a.kb", entries(), KbInfo())
    assert (tmp_path / "a.kb").read_text() == "my notes"


def run_sql(path, statement):
    with closing(sqlite3.connect(path)) as db:
        db.execute(statement)


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda kb: kb.unlink(), "There is no KB"),
        (lambda kb: kb.write_text("expression,description\n"), "not a spacy-primal KB"),
        (lambda kb: kb.write_bytes(b""), "not a spacy-primal KB"),
        (lambda kb: run_sql(kb, "PRAGMA application_id = 0"), "not a spacy-primal KB"),
        (lambda kb: run_sql(kb, f"PRAGMA user_version = {FORMAT_VERSION + 1}"), "Upgrade spacy-primal"),
        (lambda kb: kb.write_bytes(kb.read_bytes()[:100]), "damaged"),
        (lambda kb: kb.write_bytes(kb.read_bytes()[:-100]), "cut short"),
        (lambda kb: kb.write_bytes(kb.read_bytes()[:-8192]), "damaged"),
    ],
)
def test_a_bad_kb_file_is_one_error_that_names_it(kb, primal, spoil, message):
    spoil(kb)
    status, out, error = primal("lookup", kb, "w1")
    assert (status, out) == (1, "")
    assert message in error and str(kb) in error
