import json
import sqlite3
from contextlib import closing

import pytest

from kb_builder import build
from spacy_primal import KnowledgeBase, Linker
from spacy_primal._compute.batching import SENSES_IN_A_BATCH
from spacy_primal.linking.fast.senses import SenseReader, bundled_reader
from spacy_primal.linking.pipe.resources import STARTER_KB

ROWS = "term,definition,id\nbank,Land beside a river,shore\nbank,A firm that lends money,lender\nreed,A grass,reed\n"
TEXT = "A reed grew on the bank of the river."


@pytest.fixture
def built(tmp_path):
    (tmp_path / "terms.csv").write_text(ROWS)
    build(tmp_path / "terms.csv", tmp_path / "terms.kb", jobs=1)
    return tmp_path / "terms.kb"


@pytest.fixture
def described(monkeypatch):
    """The expressions whose senses' vectors were computed, and not read from the KB, to link a text."""
    computed, compute = [], SenseReader.__call__

    def link(path):
        linker = Linker(KnowledgeBase.open(path))
        linker("A reed")  # the KB's field is read for the first text
        with monkeypatch.context() as patch:
            patch.setattr(SenseReader, "__call__", lambda *call: computed.extend(call[1]) or compute(*call))
            computed.clear()
            links = [(mention.sense.id, mention.confidence) for mention in linker(TEXT)]
        return [entry.expression for entry in computed], links

    return link


@pytest.mark.parametrize(
    "change",
    [
        "UPDATE learned_kinds SET fingerprint = 'other'; UPDATE learned SET value = zeroblob(length(value))",
        "DELETE FROM learned",
        "UPDATE learned SET value = substr(value, 2)",
    ],
)
def test_stored_vectors_are_used_and_others_are_made_again_with_the_same_result(built, described, change):
    computed, links = described(built)
    assert (computed, [id_ for id_, _ in links]) == ([], ["reed", "shore"])
    with closing(sqlite3.connect(built)) as db:
        db.executescript(change)
    assert described(built) == (["bank"], links)


def test_the_vectors_of_a_mere_alias_are_made_when_a_text_uses_it(tmp_path, described):
    rows = "term,definition,id,aliases\nreed,A grass,reed,\nshore,Land beside a river,shore,bank\n"
    (tmp_path / "terms.csv").write_text(rows)
    build(tmp_path / "terms.csv", tmp_path / "terms.kb", jobs=1)
    computed, links = described(tmp_path / "terms.kb")
    assert (computed, [id_ for id_, _ in links]) == (["bank"], ["reed", "shore"])


def test_a_build_takes_more_aliases_in_a_row_than_one_task_holds(tmp_path):
    aliases = [f"reed {number}" for number in range(2 * SENSES_IN_A_BATCH)]
    sense = {"id": "reed", "description": "A grass", "aliases": aliases}
    (tmp_path / "terms.jsonl").write_text(json.dumps({"expression": "reed", "senses": [sense]}))
    build(tmp_path / "terms.jsonl", tmp_path / "terms.kb", jobs=1)
    assert [mention.sense.id for mention in Linker(tmp_path / "terms.kb")("reed 7")] == ["reed"]


def test_an_update_keeps_the_vectors_of_entries_that_it_moves(built, described):
    built.with_suffix(".csv").write_text(ROWS + "alder,A tree,alder\n")
    assert build(built.with_suffix(".csv"), built, update=True, jobs=1).unchanged == 2
    with KnowledgeBase.open(built) as kb:
        assert [kb.tables.sense_vectors(entry.expression, "") for entry in kb] == bundled_reader()(list(kb))


def test_a_senses_vectors_do_not_depend_on_what_is_read_beside_it():
    entries = KnowledgeBase.open(STARTER_KB).tables.entries_between(1, 150)
    assert bundled_reader()(entries) == [bundled_reader()([entry])[0] for entry in entries]


def test_the_starter_kb_has_the_vectors_of_the_bundled_networks():
    assert KnowledgeBase.open(STARTER_KB).tables.sense_vectors_fingerprint() == bundled_reader().fingerprint
