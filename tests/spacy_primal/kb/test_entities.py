import sqlite3
from contextlib import closing

import pytest
from hypothesis import given
from hypothesis import strategies as st
from msgspec.structs import replace

from kb_builder import build
from spacy_primal import Entity, KnowledgeBase, PrimalError
from spacy_primal.kb import format_1
from spacy_primal.kb.entities import _merged
from spacy_primal.kb.format import KbInfo
from spacy_primal.kb.rows import as_rows
from spacy_primal.kb.writer import drafting

GERMANY = "A country in central Europe."


@pytest.fixture
def countries(jsonl, tmp_path, ranker):
    germany = {"id": "Q183", "description": GERMANY, "aliases": ["FRG"], "iri": "urn:Q183"}
    records = [
        {"expression": "Germany", "lang": "en", "senses": [germany]},
        {"expression": "德国", "lang": "zh-Hans", "senses": [{"id": "Q183", "description": "中欧的国家。"}]},
        {
            "expression": "apple",
            "lang": "en",
            "senses": [{"id": "Q312", "description": "A firm.", "title": "Apple Inc."}],
        },
        *({"expression": name, "senses": [{"id": "Q30", "description": "A country."}]} for name in ("US", "America")),
    ]
    build(jsonl(records), path := tmp_path / "countries.kb", ranker=ranker)
    return path


@pytest.mark.parametrize("released", [False, True])
def test_an_entity_has_a_name_and_aliases_in_each_language(countries, released, as_format_1):
    kb = KnowledgeBase.open(as_format_1(countries) if released else countries)
    english = Entity(id="Q183", lang="en", name="Germany", description=GERMANY, aliases=("FRG",), iri="urn:Q183")
    assert (kb.entity("Q183"), kb.entity("Q183", "en-GB"), kb.entity("Q183", "de")) == (english, english, None)
    assert kb.entity("Q183", lang="zh").name == "德国"
    named = [kb.entity("Q312"), kb.entity("Q30", "en")]
    assert [(entity.name, entity.aliases) for entity in named] == [("Apple Inc.", ("apple",)), ("America", ("US",))]
    assert kb.entity("Q1") is None and kb.lookup("frg").senses[0].name == "Germany"
    assert {s.name for entry in kb for s in entry.senses} == {"Germany", "德国", "Apple Inc.", "America"}


def test_a_description_is_stored_once_however_many_names_it_has(countries):
    assert countries.read_bytes().count(GERMANY.encode()) == 1


@pytest.mark.parametrize("released", [False, True])
def test_a_span_gives_the_entity_that_it_was_linked_to(countries, released, as_format_1, pipeline):
    path = as_format_1(countries) if released else countries
    doc = pipeline(path, context="prior")("FRG or Germany or FRG")
    assert [span._.entity for span in doc.spans["primal"]] == 3 * [KnowledgeBase.open(path).entity("Q183").to_dict()]
    assert [span._.senses[0]["name"] for span in doc.spans["primal"]] == 3 * ["Germany"]


def test_a_span_with_no_link_has_no_entity(pipeline, apple_kb):
    doc = pipeline(apple_kb, threshold=0.999)("apple pie")
    assert [span._.entity for span in (*doc.spans["primal"], doc[1:])] == [None, None]


def test_linking_waits_for_the_ids_of_a_large_released_kb_only_to_name_an_alias(
    countries, as_format_1, pipeline, monkeypatch
):
    monkeypatch.setattr(format_1, "SENSES_INDEXED_AT_ONCE", 1)
    nlp = pipeline(as_format_1(countries), context="prior")
    kb = nlp.get_pipe("primal_meaning").kb
    for text, temporary_tables in (("Germany", []), ("FRG", [("ids",)])):
        doc = nlp(text)
        assert [span._.entity for span in doc.spans["primal"]] == [KnowledgeBase.open(kb.path).entity("Q183").to_dict()]
        assert kb.connection.query("SELECT name FROM temp.sqlite_schema WHERE type = 'table'") == temporary_tables


def test_an_entity_of_a_released_kb_is_found_without_a_scan(kb_of, as_format_1):
    steps = []
    for size in (100, 1000):
        kb = KnowledgeBase.open(as_format_1(kb_of(*(f"w{n}" for n in range(size)))))
        kb.entity("w0")
        counted = []
        kb.connection._db.set_progress_handler(lambda counted=counted: counted.append(1), 1)
        assert kb.entity("w7").name == "w7"
        steps.append(len(counted))
    assert steps[1] < 2 * steps[0]


def test_a_table_names_entities_and_their_parents_by_any_name(tmp_path, ranker):
    rows = ["id,expression,name,description,aliases,parent", "1,FRG,Germany,a country,,", "1,BRD,Germany,a country,,"]
    rows += ["2,animal,,a being,beast,", "3,dog,,a pet,,beast", "4,Bonn,,a city,,Germany"]
    (source := tmp_path / "table.csv").write_text("\n".join(rows))
    build(source, tmp_path / "table.kb", ranker=ranker)
    kb = KnowledgeBase.open(tmp_path / "table.kb")
    assert (kb.entity(1).name, kb.entity("3").broader, kb.entity("4").broader) == ("Germany", ("2",), ("1",))


def test_a_released_kb_gives_each_of_two_codes_for_a_language_its_own_entry(kb_of, ranked, as_format_1):
    path = as_format_1(kb_of(ranked("apple", "A", lang="en"), ranked("apple", "B", "C", lang="de")))
    with closing(sqlite3.connect(path)) as db, db:
        db.execute("UPDATE entries SET language = 'eng', lang = 'eng' WHERE lang = 'de'")
    kb = KnowledgeBase.open(path)
    assert [kb.lookup("apple", lang).senses[0].id for lang in ("en", "eng", None)] == ["A", "B", "A"]


WORDS = st.sampled_from(["a", "b", "c"])
LISTS = st.lists(WORDS, max_size=2, unique=True).map(tuple)
SENSES = st.fixed_dictionaries(
    {"id": st.sampled_from(["Q1", "Q2"]), "description": st.sampled_from(["", "one", "two"])},
    optional={
        **dict.fromkeys(("name", "title", "iri"), WORDS),
        **dict.fromkeys(("aliases", "types", "broader"), LISTS),
        "by_alias": st.booleans(),
    },
)
ENTRIES = st.lists(
    st.lists(SENSES, min_size=1, max_size=2, unique_by=lambda sense: sense["id"]), min_size=1, max_size=4
)


def contents(path):
    with KnowledgeBase.open(path) as kb:
        return list(kb), kb.entity("Q1"), kb.entity("Q2")


def own_texts(entries):
    return [replace(sense, name=None, types=(), broader=()) for entry in entries for sense in entry.senses]


@given(ENTRIES, st.data())
def test_senses_keep_their_own_texts_and_a_finished_draft_can_lose_entries(kb_of, ranked, listed, data):
    entries = [ranked("w" * number, *senses) for number, senses in enumerate(listed, 1)]
    kept = data.draw(st.integers(1, len(entries)))
    path = kb_of(*entries)
    stored, *entities = contents(path)
    assert own_texts(stored) == own_texts(entries)
    for entity in filter(None, entities):
        senses = [sense for entry in entries for sense in entry.senses if sense.id == entity.id]
        assert set(entity.types) == {type_ for sense in senses for type_ in sense.types}
        assert {entity.name, *entity.aliases} >= {alias for sense in senses for alias in sense.aliases}
    with closing(sqlite3.connect(path)) as db:
        assert db.execute("SELECT count(*) FROM entities").fetchone() == (sum(map(bool, entities)),)

    def interrupt(kb):
        raise PrimalError("after the entities were merged")

    with pytest.raises(PrimalError), drafting(path) as draft:
        draft.add(as_rows((number, None, entry) for number, entry in enumerate(entries, 1)))
        draft.saved = True
        draft.finish(KbInfo(), interrupt)
    with drafting(path, resume=True) as draft:
        draft.drop_after(kept)
        draft.finish(KbInfo())
    assert contents(path) == contents(kb_of(*entries[:kept]))


def test_an_update_gives_the_entities_of_a_fresh_build(jsonl, tmp_path, ranker):
    def record(expression, **fields):
        return {"expression": expression, "senses": [{"id": "Q183", "description": GERMANY} | fields]}

    short, long = record("FRG", aliases=["BRD"]), record("Federal Republic", description="A state.", iri="urn:Q183")
    path = tmp_path / "a.kb"
    for records in ([short, long], [short], [short, record("Germany", title="Germany")], [long, short]):
        source = jsonl(records)
        unchanged = build(source, path, ranker=ranker, update=True).unchanged
        build(source, tmp_path / "fresh.kb", ranker=ranker)
        updated, fresh = KnowledgeBase.open(path), KnowledgeBase.open(tmp_path / "fresh.kb")
        assert (list(updated), updated.entity("Q183")) == (list(fresh), fresh.entity("Q183"))
    assert unchanged == 2 and updated.entity("Q183").name == "Federal Republic"


def test_an_update_merges_again_only_the_entities_whose_senses_changed(jsonl, tmp_path, monkeypatch):
    def records(**aliases):
        senses = {id_: {"id": id_, "description": id_, "aliases": names.split()} for id_, names in aliases.items()}
        return [{"expression": f"the {id_}", "senses": [sense]} for id_, sense in senses.items()]

    def tables(path):
        with closing(sqlite3.connect(path)) as db:
            return [db.execute(f"SELECT * FROM {table}").fetchall() for table in ("entities", "senses")]

    more = [
        {"expression": "second name", "senses": [{"id": id_, "description": "other"}]} for id_ in ("loses", "gains")
    ]
    build(jsonl([*records(same="m z", edited="n", loses="o", gains="p"), more[0]]), tmp_path / "a.kb")
    source = jsonl([*records(same="m z", edited="a", loses="o", gains="p", new="b"), more[1]])
    build(source, tmp_path / "fresh.kb")
    merged, merge = [], _merged
    monkeypatch.setattr("spacy_primal.kb.entities._merged", lambda rows: merged.append(rows[0].id) or merge(rows))
    build(source, tmp_path / "a.kb", update=True)
    assert merged == ["edited", "gains", "loses", "new"]
    assert tables(tmp_path / "a.kb") == tables(tmp_path / "fresh.kb")
