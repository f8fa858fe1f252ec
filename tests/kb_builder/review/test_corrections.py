import json

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from msgspec import UNSET

from kb_builder.io.documents import read_documents
from kb_builder.review.corrections import CorrectionsFile
from spacy_primal import KnowledgeBase, Linker, PrimalError, Sense

MOLE = [{"id": "spot", "description": "A dark spot on the skin."}, {"id": "animal", "description": "A digging mammal."}]


@pytest.fixture
def path(tmp_path):
    return tmp_path / "corrections.jsonl"


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture], max_examples=15)
@given(
    st.text(min_size=2), st.lists(st.tuples(st.integers(0, 1), st.text(min_size=1) | st.sampled_from([None, UNSET])))
)
def test_the_last_correction_of_each_place_is_read_back_as_a_labelled_document(path, text, corrections):
    path.unlink(missing_ok=True)
    file = CorrectionsFile(path)
    for start, id_ in corrections[:5]:
        file.save_link(text, "en", start, start + 1, "word", id_)
    wanted = {(start, start + 1): id_ for start, id_ in dict(corrections[:5]).items() if id_ is not UNSET}
    assert file.links(text) == wanted
    read = [(each.text, {(span.start, span.end): span.id for span in each.spans}) for each in read_documents(path)]
    assert read == ([(text, wanted)] if wanted else [])


def test_lines_that_the_user_wrote_stay_as_they_are(path):
    own = '{"id": 1,  "spans": [{"start": "0", "end": 4.0}], "text": "Mine"}'
    path.write_text(f'{own}\r\n\r\n{{"text": "A mole", "spans": [], "by": "me"}}', "utf-8-sig")
    CorrectionsFile(path).save_link("A mole", None, 2, 6, "mole", None)
    first, second = path.read_text("utf-8").splitlines()
    assert first == own and json.loads(second)["by"] == "me"


def test_a_file_that_holds_something_else_is_left_alone(jsonl):
    source = jsonl([{"expression": "mole", "senses": MOLE}])
    before = source.read_bytes()
    with pytest.raises(PrimalError, match="line 1: Object missing required field `text`"):
        CorrectionsFile(source)
    assert source.read_bytes() == before


def test_a_build_takes_the_marks_as_labels(primal, jsonl, path, tmp_path):
    source = jsonl([{"expression": name, "lang": "en", "senses": MOLE, "primal": "spot"} for name in ("mole", "Talpa")])
    file, build = CorrectionsFile(path), ("build", source, "-o", tmp_path / "a.kb", "--labels", path)
    assert "has no labels" in primal(*build).err
    file.save_link("A mole" + " digs" * 100_000, None, 2, 6, "mole", "animal")
    file.save_primal("mole", "en", Sense(**MOLE[0]))
    file.save_primal("MOLE", "en", Sense(**MOLE[1]))
    file.save_primal("Talpa", "en", None)
    assert "Applied 2 of 2 marks from corrections.jsonl" in primal(*build).err
    with KnowledgeBase.open(tmp_path / "a.kb") as kb:
        assert (kb.lookup("mole").primal.id, kb.lookup("talpa").primal) == ("animal", None)
    assert primal("link", tmp_path / "a.kb", jsonl([{"text": "a"}], "in.jsonl"), "-o", path).status == 1


def test_one_file_teaches_a_build_both_links_and_marks(primal, jsonl, path, tmp_path):
    source = jsonl([{"expression": "mole", "lang": "en", "senses": MOLE}])
    texts = {"A dark mole on the skin of the lawn": "animal", "The mole sold secrets": None}
    file, kb = CorrectionsFile(path), tmp_path / "a.kb"
    for text, id_ in texts.items():
        file.save_link(text, None, text.index("mole"), text.index("mole") + 4, "mole", id_)
    file.save_primal("mole", "en", Sense(**MOLE[0]))
    done = primal("build", source, "-o", kb, "--mentions", path, "--labels", path)
    assert done.status == 0 and "Applied 1 of 1 mark" in done.err
    linker = Linker(kb)
    assert [(sense := linker(text)[0].sense) and sense.id for text in texts] == list(texts.values())
    assert linker.kb.lookup("mole").primal.id == "spot"
