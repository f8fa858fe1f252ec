import json
import sys

import pytest
import torch

import kb_builder
from spacy_primal import Ranker
from spacy_primal._compute.progress import Progress
from spacy_primal.ranking.model_folder import load_model


def p_at_1(source, model, *scorers, **options):
    figures = kb_builder.evaluate(source, model=model, scorers=scorers, **options).figures()
    return {name: own["p_at_1"] for name, own in figures.items()}


def same_weights(a, b):
    return all(torch.equal(x, y) for x, y in zip(a.state_dict().values(), b.state_dict().values(), strict=True))


def unlabelled(entries, *, primal_first):
    def senses(entry):
        return sorted(entry["senses"], key=lambda s: s["id"] != entry["primal"]) if primal_first else entry["senses"]

    return [{"expression": entry["expression"], "lang": "en", "senses": senses(entry)} for entry in entries]


@pytest.fixture
def train_file(jsonl, toy_entries):
    return jsonl(toy_entries[:120], "train.jsonl")


@pytest.fixture
def test_file(jsonl, toy_entries):
    return jsonl(toy_entries[120:], "test.jsonl")


def test_every_supervised_scorer_learns_from_scratch(primal, train_file, test_file, tmp_path):
    done = primal("train", train_file, "-o", tmp_path / "m", "--from-scratch", "--epochs", 12)
    assert (done.status, done.out) == (0, "")
    assert "pattern, epoch 12 of 12" in done.err
    assert all(
        p > 0.9 for name, p in p_at_1(test_file, tmp_path / "m").items() if name in ("hybrid", "pattern", "relation")
    )
    assert "train.jsonl" in (tmp_path / "m" / "README.md").read_text("utf-8")
    assert sorted(path.name for path in tmp_path.iterdir()) == ["m", "test.jsonl", "train.jsonl"]


def test_a_few_labels_improve_the_bundled_model_and_keep_its_judgement(ranker, train_file, test_file, tmp_path):
    summary = kb_builder.train(train_file, tmp_path / "m")
    assert p_at_1(test_file, None, "hybrid")["hybrid"] < 0.8 < 0.95 < p_at_1(test_file, tmp_path / "m")["hybrid"]
    tuned = Ranker.load(tmp_path / "m", device="cpu")
    assert (summary.fingerprint, summary.sources.entries) == (tuned.fingerprint, 120)
    assert summary.card == (tmp_path / "m/README.md").read_text("utf-8")
    assert same_weights(tuned.model.presence, ranker.model.presence)
    assert (
        tuned.rank("枇杷", ["2012年上映的剧情片。", "蔷薇科的一种常绿乔木。"]).senses[0].description.startswith("蔷薇")
    )


def test_weak_training_uses_the_first_sense_and_no_label(jsonl, toy_entries, test_file, tmp_path):
    misled = [
        entry | {"primal": entry["senses"][-1]["id"]} for entry in unlabelled(toy_entries[:120], primal_first=True)
    ]
    kb_builder.train(jsonl(misled), tmp_path / "m", weak=True)
    assert p_at_1(test_file, tmp_path / "m")["hybrid"] > 0.9


def test_null_entries_teach_has_primal(jsonl, toy_entries, tmp_path):
    def without_lantern(entry):
        senses = [
            sense | {"description": sense["description"].replace("lantern", "spoon")} for sense in entry["senses"]
        ]
        return entry | {"senses": senses, "primal": None}

    entries = [without_lantern(entry) if number % 2 else entry for number, entry in enumerate(toy_entries)]
    kb_builder.train(jsonl(entries[:140]), tmp_path / "m")
    ranked = Ranker.load(tmp_path / "m").rank_entries(kb_builder.read(jsonl(entries[140:])))
    assert [entry.primal is None for entry in ranked] == [entry["primal"] is None for entry in entries[140:]]


def test_derivations_teach_the_tree(jsonl, toy_entries, tmp_path):
    def chained(entry):
        ids = {sense["id"].split("-")[1]: sense["id"] for sense in entry["senses"]}
        parent = {"basket": "lantern", "anvil": "lantern", "kettle": "basket" if "basket" in ids else "lantern"}
        return entry | {"derivations": [[ids[parent[mark]], id_] for mark, id_ in ids.items() if mark in parent]}

    kb_builder.train(jsonl(list(map(chained, toy_entries))), tmp_path / "m", epochs=12)
    model = Ranker.load(tmp_path / "m")
    senses = [
        {"id": mark, "description": f"A {mark} of comet. It is {mark}."} for mark in ("lantern", "basket", "kettle")
    ]
    (entry,) = kb_builder.read(jsonl([{"expression": "new", "senses": senses, "primal": "lantern"}]))
    parents = {s.id: s.derived_from for s in next(model.rank_entries([entry], use_evidence=True)).senses}
    assert parents == {"lantern": None, "basket": "lantern", "kettle": "basket"}


def test_no_derivation_is_claimed_where_half_of_the_same_edges_are_between_mere_namesakes(jsonl, toy_entries, tmp_path):
    def derived(entry):
        return entry | {
            "derivations": [[entry["primal"], s["id"]] for s in entry["senses"] if s["id"] != entry["primal"]]
        }

    kb_builder.train(jsonl([*map(derived, toy_entries[::2]), *toy_entries[1::2]]), tmp_path / "m")
    ranked = list(Ranker.load(tmp_path / "m").rank_entries(kb_builder.read(jsonl(toy_entries))))
    assert any(entry.primal for entry in ranked)
    assert {sense.derived_from for entry in ranked for sense in entry.senses} == {None}


class Interrupting(Progress):
    def __init__(self, at=None):
        self.at, self.lines = at, []

    def note(self, message):
        self.lines.append(message)
        if self.at and message.startswith(self.at):
            raise KeyboardInterrupt


def test_training_is_repeatable_and_resumes_to_the_same_model(train_file, tmp_path):
    def train(name, progress=None, **settings):
        kb_builder.train(
            train_file, tmp_path / name, from_scratch=True, epochs=3, progress=progress or Progress(), **settings
        )
        return load_model(tmp_path / name).fingerprint

    with pytest.raises(KeyboardInterrupt):
        train("resumed", Interrupting("relation, epoch 1"))
    assert not (tmp_path / "resumed").exists()
    second = Interrupting()
    assert train("resumed", second) == train("straight")
    assert "relation: resuming after epoch 1" in second.lines
    assert not any(line.startswith("pattern, epoch") for line in second.lines)

    with pytest.raises(KeyboardInterrupt):
        train("reseeded", Interrupting("relation, epoch 1"))
    other = Interrupting()
    assert train("reseeded", other, seed=1) != load_model(tmp_path / "straight").fingerprint
    assert not any("resuming" in line for line in other.lines)


def test_the_paper_preset_trains_with_a_corpus_and_a_dev_file(primal, jsonl, toy_entries, tmp_path):
    (tmp_path / "corpus.txt").write_text("The lantern glows. A kettle boils. The anvil rings.\n" * 3)
    sources = (
        jsonl(toy_entries[:8]),
        "--dev",
        jsonl(toy_entries[8:12], "dev.jsonl"),
        "--corpus",
        tmp_path / "corpus.txt",
    )
    done = primal("train", *sources, "-o", tmp_path / "m", "--preset", "paper", "--epochs", 1)
    assert "8 with a label" in done.err
    model = load_model(tmp_path / "m")
    assert (model.preset.hidden_size, "glows" in model.vocabulary) == (200, True)


def test_two_entries_are_enough(jsonl, toy_entries, tmp_path):
    kb_builder.train(jsonl(toy_entries[:2]), tmp_path / "m", epochs=1)
    assert sum(s.score for s in Ranker.load(tmp_path / "m").rank("a", ["b", "c"]).senses) == pytest.approx(1)


@pytest.mark.parametrize(
    ("change", "options", "message"),
    [
        (lambda entries: unlabelled(entries, primal_first=False), [], "--weak"),
        (lambda entries: entries[:1], [], "at least 2"),
        (lambda entries: [*entries[:2], entries[2] | {"primal": "Q98"}], [], "line 3"),
        (
            lambda entries: [e | {"senses": sorted(e["senses"], key=lambda s: s["description"])} for e in entries],
            ["--weak"],
            "alphabetical",
        ),
        (lambda entries: [entry | {"primal": None} for entry in entries], [], "other than null"),
        (lambda entries: [], ["--weak"], "Give a source that has some"),
        (list, ["--preset", "huge"], "Set --preset to compact or paper"),
        (list, ["--device", "cuda:63"], "no GPU"),
        (list, ["--encoder", "x"], "--scorer sentence-transformers"),
    ],
)
def test_what_cannot_be_trained_gets_one_error(primal, jsonl, toy_entries, tmp_path, change, options, message):
    done = primal("train", jsonl(change(toy_entries)), "-o", tmp_path / "m", *options)
    assert (done.status, message in done.err) == (1, True)
    assert [path.name for path in tmp_path.iterdir()] == ["entries.jsonl"]


@pytest.mark.parametrize(
    ("options", "message"), [(["--dev"], "or leave out --dev"), (["--weak", "--labels"], "would have no effect")]
)
def test_a_second_file_that_is_of_no_use_is_refused(primal, train_file, jsonl, toy_entries, options, message):
    second = jsonl(unlabelled(toy_entries[120:], primal_first=False))
    done = primal("train", train_file, "-o", train_file.with_name("m"), *options, second)
    assert (done.status, message in done.err) == (1, True)


@pytest.mark.parametrize(("text", "warned"), [("café", True), ("It is a café of lantern, basket or kettle.", False)])
def test_a_corpus_is_read_in_the_named_encoding_and_a_poor_one_gets_a_warning(
    primal, jsonl, toy_entries, tmp_path, text, warned
):
    (tmp_path / "corpus.txt").write_text(text, "cp1252")
    options = ("--corpus", tmp_path / "corpus.txt", "--encoding", "cp1252", "--epochs", 1)
    done = primal("train", jsonl(toy_entries[:4]), "-o", tmp_path / "m", *options)
    assert (done.status, "the corpus lacks" in done.err) == (0, warned)


def test_the_folder_of_the_sources_is_not_overwritten(primal, train_file):
    assert "would destroy the input" in primal("train", train_file, "-o", train_file.parent).err


def test_the_missing_extra_gives_the_install_command(primal, test_file, monkeypatch):
    monkeypatch.setitem(sys.modules, "sentence_transformers", None)
    done = primal("rank", test_file, "--scorer", "sentence-transformers")
    assert (done.status, "pip install" in done.err, "[transformers]" in done.err) == (1, True, True)


def test_the_default_encoder_uses_the_bundled_head():
    ranker = Ranker.load(scorer="sentence-transformers")
    assert ranker.scorer.weights.keys() == {"hybrid", "head"}
    assert ranker.rank("Birne", ["Ein Spielfilm von 1983.", "Die essbare Frucht des Birnbaums."]).senses[0].score > 0.8


def test_another_encoder_works_at_once_and_better_with_a_head(primal, train_file, test_file, tmp_path):
    options = ("--scorer", "sentence-transformers", "--encoder", "all-MiniLM-L6-v2")
    plain = Ranker.load(scorer="sentence-transformers", encoder="all-MiniLM-L6-v2")
    assert plain.rank("pear", ["A 1983 film.", "A sweet green fruit."]).senses[0].description.endswith("fruit.")
    assert primal("train", train_file, "-o", tmp_path / "m", *options).status == 0
    before, after = (
        json.loads(primal("evaluate", test_file, "--json", *arguments).out)["sentence-transformers"]["p_at_1"]
        for arguments in (options, ("--model", tmp_path / "m", *options[:2]))
    )
    assert before < 0.8 < 0.95 < after
