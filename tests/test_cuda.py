"""All that takes `--device`, on a GPU beside the CPU. Nothing here needs the network."""

import json
import string

import pytest
import torch

import kb_builder
from spacy_primal import KnowledgeBase, Ranker
from spacy_primal.ranking.model_folder import load_model

pytestmark = pytest.mark.skipif(not torch.cuda.is_available(), reason="there is no GPU")

SCORERS = ["hybrid", "paper-hybrid", "pattern", "relation", "skip-thought", "umfs-we"]


def scores(entries):
    return {(entry.expression, sense.id): sense.score for entry in entries for sense in entry.senses}


def uses_gpu(job):
    torch.cuda.reset_peak_memory_stats()
    before = torch.cuda.memory_allocated()
    job()
    return torch.cuda.max_memory_allocated() > before


@pytest.fixture
def sample(root):
    return root / "assets/entries/test.jsonl"


@pytest.fixture(scope="module")
def encoder(tmp_path_factory):
    """A small BERT with random weights, which reads letters."""
    from tokenizers import Tokenizer, models, pre_tokenizers
    from transformers import BertConfig, BertModel, PreTrainedTokenizerFast

    folder = tmp_path_factory.mktemp("encoder")
    pieces = ["[PAD]", "[UNK]", *string.ascii_letters, *(f"##{letter}" for letter in string.ascii_letters)]
    tokenizer = Tokenizer(models.WordPiece({piece: id_ for id_, piece in enumerate(pieces)}, unk_token="[UNK]"))
    tokenizer.pre_tokenizer = pre_tokenizers.Whitespace()
    PreTrainedTokenizerFast(tokenizer_object=tokenizer, pad_token="[PAD]", unk_token="[UNK]").save_pretrained(folder)
    torch.manual_seed(0)
    sizes = {"hidden_size": 32, "num_hidden_layers": 2, "num_attention_heads": 2, "intermediate_size": 64}
    BertModel(BertConfig(vocab_size=len(pieces), **sizes)).save_pretrained(folder)
    return str(folder)


@pytest.mark.parametrize("scorer", SCORERS)
def test_ranking_agrees_with_the_cpu(sample, scorer):
    gpu, cpu = (Ranker.load(scorer=scorer, device=device) for device in ("cuda", "cpu"))
    assert gpu.model.device.type == "cuda"
    on_gpu, on_cpu = (scores(ranker.rank_entries(kb_builder.read(sample))) for ranker in (gpu, cpu))
    assert on_gpu == pytest.approx(on_cpu, abs=1e-4)


def test_the_gpu_is_the_default_and_can_be_declined(primal, sample):
    assert uses_gpu(lambda: primal("rank", sample))
    assert not uses_gpu(lambda: primal("rank", sample, "--device", "cpu"))


def test_a_build_with_the_compact_model_leaves_the_gpu_alone_unless_told(sample, tmp_path):
    assert not uses_gpu(lambda: kb_builder.build(sample, tmp_path / "a.kb"))
    assert uses_gpu(lambda: kb_builder.build(sample, tmp_path / "a.kb", device="cuda"))


@pytest.mark.parametrize("options", [{}, {"from_scratch": True}, {"preset": "paper"}], ids=["warm", "scratch", "paper"])
def test_training_is_repeatable_and_its_model_serves_a_cpu(jsonl, toy_entries, tmp_path, options):
    def enriched(number, entry):
        others = [sense["id"] for sense in entry["senses"] if sense["id"] != entry["primal"]]
        return entry | ({"derivations": [[entry["primal"], id_] for id_ in others]} if number % 4 else {"primal": None})

    source = jsonl([enriched(*pair) for pair in enumerate(toy_entries[:120])], "train.jsonl")
    for name in "ab":
        assert uses_gpu(lambda name=name: kb_builder.train(source, tmp_path / name, epochs=6, device="cuda", **options))
    assert load_model(tmp_path / "a").fingerprint == load_model(tmp_path / "b").fingerprint
    figures = kb_builder.evaluate(jsonl(toy_entries[120:]), model=tmp_path / "a", device="cpu").figures()
    assert figures["hybrid"]["p_at_1"] > 0.9


def test_a_build_is_the_same_for_any_jobs_and_agrees_with_the_cpu(root, tmp_path):
    for name, options in {
        "one": {"device": "cuda"},
        "two": {"device": "cuda", "jobs": 2},
        "cpu": {"device": "cpu"},
    }.items():
        kb_builder.build(root / "assets/entries", tmp_path / name, **options)
    assert (tmp_path / "one").read_bytes() == (tmp_path / "two").read_bytes()
    with KnowledgeBase.open(tmp_path / "one") as gpu, KnowledgeBase.open(tmp_path / "cpu") as cpu:
        assert scores(gpu) == pytest.approx(scores(cpu), abs=1e-4)


def test_the_encoder_trains_a_head_and_ranks_as_on_the_cpu(jsonl, toy_entries, encoder, tmp_path):
    source, options = jsonl(toy_entries), {"scorer": "sentence-transformers", "encoder": encoder}
    kb_builder.train(source, tmp_path / "m", epochs=2, device="cuda", **options)
    for model in (None, tmp_path / "m"):
        on_gpu, on_cpu = (
            scores(Ranker.load(model, device=device, **options).rank_entries(kb_builder.read(source)))
            for device in ("cuda", "cpu")
        )
        assert on_gpu == pytest.approx(on_cpu, abs=1e-4)


def test_the_encoder_links_as_on_the_cpu(primal, root, encoder):
    kb, texts = root / "spacy_primal/data/starter.kb", root / "assets/documents/everyday-en.jsonl"
    spans = {}

    def link(device):
        done = primal("link", kb, texts, "--context", "sentence-transformers", "--encoder", encoder, "--device", device)
        spans[device] = [span for line in done.out.splitlines() for span in json.loads(line)["spans"]]

    assert uses_gpu(lambda: link("cuda"))
    assert not uses_gpu(lambda: link("cpu"))
    assert len(spans["cuda"]) > 100
    assert spans["cuda"] == [
        span | {"confidence": pytest.approx(span["confidence"], abs=1e-3)} for span in spans["cpu"]
    ]
