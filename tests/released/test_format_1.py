"""Everything that the first release stored opens whole."""

import json
import shutil
from pathlib import Path

import pytest
import spacy
from msgspec.structs import asdict
from spacy.tokens import DocBin

from kb_builder import build
from spacy_primal import KnowledgeBase, Ranker
from spacy_primal.linking.annotation import register_extensions
from spacy_primal.linking.linker import Linker

SAMPLES = Path(__file__).with_name("format-1")
ENTRIES, LINKS, RANKINGS = (
    json.loads((SAMPLES / f"{name}.json").read_bytes()) for name in ("entries", "links", "rankings")
)
MARKS = {"mole": "animal", "Springfield": None, "杜鹃": "花", "crane": "A tall wading bird with a long neck."}


def holds(found, stored):
    """Whether `found` has every value of `stored`. Later releases may add keys."""
    if isinstance(stored, dict):
        return all(key in found and holds(found[key], value) for key, value in stored.items())
    if isinstance(stored, list):
        return len(found) == len(stored) and all(map(holds, found, stored))
    return found == (pytest.approx(stored, abs=1e-5) if isinstance(stored, float) else stored)


def entries_of(path):
    with KnowledgeBase.open(path) as kb:
        return [asdict(entry) | {"senses": list(map(asdict, entry.senses))} for entry in kb]


def links_of(doc):
    return [
        {"text": s.text, "id": s.kb_id_, "confidence": s._.confidence, "primal": s._.primal, "senses": s._.senses}
        for s in doc.spans["primal"]
    ]


def without(entry, *keys):
    return {key: value for key, value in entry.items() if key not in keys}


def test_the_kb_holds_every_entry_as_it_was_written():
    assert holds(entries_of(SAMPLES / "glossary.kb"), ENTRIES)
    info = KnowledgeBase.open(SAMPLES / "glossary.kb").info
    assert (info.sources, info.scorer, info.entries, info.senses) == (("glossary.jsonl",), "hybrid", 15, 24)


@pytest.mark.parametrize(
    ("lang", "text", "found"),
    [
        ("en", "The United States, a golden pear and two cranes", ["United States", "golden pear", "cranes"]),
        ("zh", "苹果、杜鹃和熊猫", ["苹果", "杜鹃", "熊猫"]),
    ],
)
def test_the_kb_links_also_the_entries_with_a_wrong_language_code(lang, text, found):
    linker = Linker(KnowledgeBase.open(SAMPLES / "glossary.kb"), lang=lang, context="prior")
    assert [text[mention.start : mention.end] for mention in linker(text) if mention.sense] == found


def test_the_kb_gives_entities_from_a_read_only_folder(tmp_path):
    path = shutil.copy(SAMPLES / "glossary.kb", tmp_path)
    tmp_path.chmod(0o555)
    quince = KnowledgeBase.open(path).entity("Q1", "en")
    tmp_path.chmod(0o755)
    assert (quince.name, quince.aliases, quince.iri) == (
        "Quince (fruit)",
        ("golden pear", "quince"),
        "https://kb.test/Q1",
    )
    assert [file.read_bytes() for file in tmp_path.iterdir()] == [(SAMPLES / "glossary.kb").read_bytes()]


def test_the_model_ranks_as_it_did():
    for scorer, stored in RANKINGS.items():
        descriptions = [sense["description"] for sense in stored["senses"]]
        ranked = Ranker.load(SAMPLES / "model", scorer=scorer, device="cpu").rank("lamp", descriptions, "en")
        # Its derivations were never checked against namesakes, so they are no longer claimed.
        unclaimed = stored | {"senses": [sense | {"derived_from": None} for sense in stored["senses"]]}
        assert holds(ranked.to_dict(explain=True), unclaimed)


def assert_links_as_it_did(nlp):
    """A later linker may be more or less sure."""
    for text, stored in LINKS.items():
        assert holds(links_of(nlp(text)), [without(link, "confidence") for link in stored])


def test_the_space_links_as_it_did():
    nlp = spacy.blank("en")
    config = {"kb": str(SAMPLES / "glossary.kb"), "space": str(SAMPLES / "space"), "context": "semantic-space"}
    nlp.add_pipe("primal_meaning", config=config)
    assert_links_as_it_did(nlp)


def test_the_pipeline_links_with_its_own_copies_and_can_be_saved_again(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("glossary.kb").write_text("The path that the pipeline was made with.")
    nlp = spacy.load(SAMPLES / "pipeline")
    assert_links_as_it_did(nlp)
    assert holds(entries_of(nlp.get_pipe("primal_meaning").kb.path), ENTRIES)
    nlp.to_disk("again")
    assert_links_as_it_did(spacy.load("again"))


def test_the_pipes_bytes_link_as_they_did():
    nlp = spacy.blank("en")
    nlp.add_pipe("primal_meaning", config={"context": "semantic-space"}).from_bytes((SAMPLES / "pipe.bin").read_bytes())
    assert_links_as_it_did(nlp)


def test_the_docbin_gives_every_value():
    register_extensions()
    docs = DocBin().from_disk(SAMPLES / "docs.spacy").get_docs(spacy.blank("en").vocab)
    assert holds({doc.text: links_of(doc) for doc in docs}, LINKS)


@pytest.fixture
def source(tmp_path):
    """The source, with the one code corrected that is now refused."""
    (path := tmp_path / "glossary.jsonl").write_bytes((SAMPLES / path.name).read_bytes().replace(b'"CN"', b'"zh"'))
    return path


def assert_marked(path):
    with KnowledgeBase.open(path) as kb:
        for expression, marked in MARKS.items():
            entry = kb.lookup(expression)
            assert entry.label_source == "review.csv"
            assert marked in ((entry.primal.id, entry.primal.description) if entry.primal else (None,))


def test_every_mark_of_the_sheet_is_applied(source, ranker, tmp_path):
    build(source, tmp_path / "new.kb", labels=SAMPLES / "review.csv", ranker=ranker)
    assert_marked(tmp_path / "new.kb")


def test_an_update_of_the_kb_keeps_every_mark(source, ranker, tmp_path):
    build(source, shutil.copy(SAMPLES / "glossary.kb", tmp_path), update=True, ranker=ranker)
    assert_marked(tmp_path / "glossary.kb")


@pytest.mark.parametrize("suffix", ["ttl", "nt", "nq", "jsonld", "rdf", "jsonl", "csv"])
def test_each_export_builds_the_kb_again(suffix, ranker, tmp_path):
    build(SAMPLES / f"export.{suffix}", tmp_path / "new.kb", ranker=ranker)
    built = {entry["expression"]: entry for entry in entries_of(tmp_path / "new.kb")}
    assert len(built) == len(ENTRIES)
    for entry in ENTRIES:
        stored = without(entry, "lang") | {"senses": [without(sense, "votes") for sense in entry["senses"]]}
        assert holds(built[entry["expression"]], stored), built[entry["expression"]]
