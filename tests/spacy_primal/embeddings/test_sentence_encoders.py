"""Ranking and linking with tiny encoders of each kind, whose weights are random."""

import numpy as np
import pytest
import spacy
import torch

from kb_builder import build
from spacy_primal import Ranker
from spacy_primal._compute.arrays import unit
from spacy_primal.embeddings.sentence_encoder import SentenceEncoder
from spacy_primal.embeddings.token_vectors import TokenVectors

transformers = pytest.importorskip("transformers")
sentence_transformers = pytest.importorskip("sentence_transformers")

PROMPT = "read this : "
WORDS = ["[PAD]", "[UNK]", "[CLS]", "read", "this", ":", "the", "quince", "fruit", "film", "was", "ripe"]


def tokenizer():
    from tokenizers import Tokenizer, models, pre_tokenizers, processors

    made = Tokenizer(models.WordLevel({word: id_ for id_, word in enumerate(WORDS)}, unk_token="[UNK]"))
    made.pre_tokenizer = pre_tokenizers.Whitespace()
    made.post_processor = processors.TemplateProcessing(single="[CLS] $A", special_tokens=[("[CLS]", 2)])
    return made


@pytest.fixture(
    scope="module",
    params=["static", "static, prompt", "transformer", "transformer, prompt", "transformer, prompt left out"],
)
def encoder(request, tmp_path_factory):
    from sentence_transformers.models import Pooling, StaticEmbedding, Transformer

    torch.manual_seed(0)
    if "static" in request.param:
        modules = [StaticEmbedding(tokenizer(), embedding_dim=16)]
    else:
        folder = tmp_path_factory.mktemp("bert")
        transformers.PreTrainedTokenizerFast(tokenizer_object=tokenizer(), pad_token="[PAD]").save_pretrained(folder)
        sizes = {"hidden_size": 16, "num_hidden_layers": 1, "num_attention_heads": 2, "intermediate_size": 16}
        transformers.BertModel(transformers.BertConfig(vocab_size=len(WORDS), **sizes)).save_pretrained(folder)
        modules = [Transformer(str(folder)), Pooling(16, include_prompt="left out" not in request.param)]
    prompts = {"prompts": {"query": PROMPT}, "default_prompt_name": "query"} if "prompt" in request.param else {}
    path = str(tmp_path_factory.mktemp("encoder"))
    sentence_transformers.SentenceTransformer(modules=modules, device="cpu", **prompts).save(
        path, create_model_card=False
    )
    return path


def test_linking_reads_a_text_as_the_encoder_itself_does(encoder):
    loaded, texts = SentenceEncoder(encoder, "cpu"), ["the quince was ripe", "film"]
    means = [tokens.vectors.mean(axis=0) for tokens in TokenVectors(loaded)(texts)]
    assert unit(np.array(means)) == pytest.approx(loaded.encode(texts), abs=1e-5)


def test_offsets_are_those_of_the_text_and_a_prompt_takes_none_of_its_room(encoder):
    text = "the " * 62 + "quince"
    tokens, nothing = TokenVectors(SentenceEncoder(encoder, "cpu"))([text, ""])
    spans = [text[start:end] for start, end in zip(tokens.starts, tokens.ends, strict=True) if end > 0]
    assert spans == text.split()
    assert not (nothing.ends > 0).any()


def test_it_ranks(encoder):
    ranker = Ranker.load(scorer="sentence-transformers", encoder=encoder, device="cpu")
    assert ranker.rank("quince", ["the film was ripe", "quince"]).senses[0].description == "quince"


def test_it_links(encoder, jsonl, tmp_path):
    senses = [{"id": id_, "description": f"{id_} {id_} {id_}"} for id_ in ("fruit", "film")]
    build(jsonl([{"expression": "quince", "lang": "en", "senses": senses, "primal": None}]), tmp_path / "q.kb")
    nlp = spacy.blank("en")
    config = {"kb": str(tmp_path / "q.kb"), "context": "sentence-transformers", "encoder": encoder, "device": "cpu"}
    nlp.add_pipe("primal_meaning", config=config)
    for id_ in ("fruit", "film"):
        doc = nlp(f"the {id_} quince was the {id_}")
        (spans,) = doc.spans.values()
        assert [(span.text, span.kb_id_) for span in spans] == [("quince", id_)]
