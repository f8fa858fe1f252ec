"""Reading in workers gives what reading in one process does."""

import pytest

from kb_builder.io import spreading
from kb_builder.workers.process_pool import ProcessPool
from spacy_primal.errors import PrimalError


@pytest.fixture
def both(grouped, monkeypatch, tmp_path):
    """Group files with one job and with two, in which each file is a task, and compare all that comes out."""
    monkeypatch.setattr(spreading, "BYTES_IN_A_TASK", 1)
    submitted = []
    submit = ProcessPool.submit
    monkeypatch.setattr(ProcessPool, "submit", lambda pool, task: submitted.append(task) or submit(pool, task))

    def run(*sources, **options):
        rejects = tmp_path / "rejects.jsonl"
        alone = grouped(*sources, **options)
        rejected = rejects.exists() and rejects.read_bytes()
        spread = grouped(*sources, jobs=2, **options)
        assert len(submitted) == len(sources)
        assert spread == alone and (rejects.exists() and rejects.read_bytes()) == rejected
        return spread

    return run


def test_the_parts_of_dumps_are_joined_across_workers(both, dump):
    found = both(
        dump([(1, "Mast (ship)", "A '''mast''' is a spar."), (2, "Sail", "On a [[Mainmast|pole]].")], name="1"),
        dump([(5, "Mast", "Ein '''Mast''' ist hoch.")], lang="de", name="2"),
        dump([(3, "Mainmast", "#REDIRECT [[Mast (ship)]]"), (4, "Flag", "On a [[Mast (ship)|pole]].")], name="3"),
    )
    assert [(sense.id, sense.count) for sense in found.entry("pole").senses] == [("Mast_(ship)", 2)]
    assert found.senses("Mast", "id", lang="de") == ["Mast"]


def test_rdf_is_joined_across_workers(both, file):
    skos = "<urn:a> <http://www.w3.org/2004/02/skos/core#{}> {} .\n".format
    found = both(file(skos("definition", '"A pole"'), "1"), file(skos("prefLabel", '"oar"'), "2"))
    assert found.senses("oar") == ["A pole"]


def test_tables_keep_their_order_rejects_and_sense_numbers(both, file):
    # Only beside the other files does a file's 7 show itself as a sense number.
    paths = [
        file(f"term,id,gloss,note\n{word},7,An {word}\n,1,no term\nbow,,{word}\n", word) for word in ("oar", "eye")
    ]
    found = both(*paths, file("- term: bow\n  gloss: knot", "yaml"), skip_bad=True)
    assert found.senses("bow") == ["oar", "eye", "knot"] and found.senses("eye", "id") == ["eye#7"]
    assert found.summary.rejected == 2


def test_the_first_bad_record_stops_the_run(grouped, file, monkeypatch):
    monkeypatch.setattr(spreading, "BYTES_IN_A_TASK", 1)
    with pytest.raises(PrimalError, match="first, row 2: the expression"):
        grouped(*(file("term,gloss\n,no term\n", name) for name in ("first", "second")), jobs=2)
