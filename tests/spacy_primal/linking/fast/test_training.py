import numpy as np
import pytest
import torch

from spacy_primal import KnowledgeBase, Linker, PrimalError
from spacy_primal.embeddings.pieces import BUNDLED_PIECES, PieceEmbeddings
from spacy_primal.linking.fast.descriptions import describe
from spacy_primal.linking.fast.networks import load_networks
from spacy_primal.linking.fast.spelling import EDGE, MASK, Case
from spacy_primal.linking.fast.surroundings import Stretch, read_surroundings
from spacy_primal.linking.fast.training import loop, vocabulary
from spacy_primal.linking.fast.training.corpus import CorpusBuilder, Link
from spacy_primal.linking.fast.training.examples import Examples
from spacy_primal.linking.fast.training.export import save_networks
from spacy_primal.linking.fast.training.towers import WordTable
from spacy_primal.linking.fast.word_vectors import WordVectors
from spacy_primal.linking.mentions.passage import Passage

DESCRIPTIONS = {"lender": "A bank keeps money", "shore": "land beside a river"}
TEXTS = {
    "lender": "Then the old bank lent Ann money , at last .",
    "shore": "We fished from the bank of a wide stream .",
}
STEPS = 12


@pytest.fixture(scope="module")
def corpus():
    builder = CorpusBuilder()
    for sense, text in TEXTS.items():
        builder.describe(sense, DESCRIPTIONS[sense])
        builder.add_text("toy", text, [Link(text.index("bank"), text.index("bank") + 4, "bank", sense)])
    return builder.build()


@pytest.fixture(scope="module")
def words(corpus):
    """Only the commonest words have vectors of their own, so that the others are spelled."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(vocabulary, "WORDS_OF_A_SCRIPT", 10)
        pieces = PieceEmbeddings.from_bytes(BUNDLED_PIECES.read_bytes())
        return vocabulary.make_vocabulary(corpus, pieces, lambda forms: np.eye(len(forms), dtype=np.float32))


@pytest.fixture(scope="module")
def tasks(corpus, words):
    examples = Examples(corpus, words)
    return {
        "links": (examples.linked(corpus.mentions["toy"], 0, (8,)), 1),
        "words": (examples.missing_words(["toy"]), 1),
    }


@pytest.fixture(scope="module")
def trained(words, tasks, tmp_path_factory):
    trainer, folder = loop.Trainer(words), tmp_path_factory.mktemp("networks")
    trainer.train(tasks, STEPS, folder / "checkpoint")
    save_networks(trainer, BUNDLED_PIECES.read_bytes(), folder / "networks")
    return trainer, folder / "networks"


def table_of(trainer):
    """A row for each of the corpus's spellings, as in a batch that has them all."""
    forms, capitals = (torch.from_numpy(a) for a in (trainer.vocabulary.form_of, trainer.vocabulary.capital_of))
    shared = trainer.shared(forms)
    roles = trainer.roles[forms] + shared.roles + capitals[:, None] * trainer.towers.capital
    return WordTable(trainer.topics[forms] + shared.topics, roles)


def test_a_batch_masks_the_name_and_gives_the_other_sense_as_rival(corpus, tasks):
    batch = tasks["links"][0](np.random.default_rng(0))
    described = {corpus.spellings[word] for word in batch.descriptions.ravel()}
    assert MASK in described and "bank" not in described
    assert len(batch.rival_of) and (batch.labels[batch.rival_of] != batch.labels[-len(batch.rival_of) :]).all()


def test_numpy_reads_a_description_as_torch_does(corpus, trained):
    trainer, path = trained
    networks, text = load_networks(path), ["A", MASK, "keeps", "money", "beside", "stream", EDGE, EDGE]
    with torch.no_grad(), torch.autocast("cpu", torch.bfloat16):
        numbers = torch.tensor([[corpus.spellings.index(word) for word in text]])
        topics, fits, usage, name_logits = trainer.towers.description(table_of(trainer), numbers)
    described = describe(networks.description, WordVectors(networks)([EDGE, *text, EDGE])[None])
    for ours, theirs in zip(described, (topics, fits, usage, name_logits.sigmoid()), strict=True):
        assert ours == pytest.approx(theirs.float().numpy(), abs=0.01)


def test_numpy_reads_a_mentions_surroundings_as_torch_does(corpus, trained, apple_kb):
    trainer, path = trained
    networks, passage = load_networks(path), Passage.of(TEXTS["lender"])
    (mention,) = Linker(KnowledgeBase.open(apple_kb), context="prior").finder.find(passage)
    around = read_surroundings(networks.context, WordVectors(networks), Stretch(passage, 0, 11, [mention]))
    numbers = [corpus.spellings.index(word) for word in passage.words]
    window = torch.tensor([[numbers[2::-1] + [0] * 4, numbers[4:]]])
    with torch.no_grad():
        table, tower, scales = table_of(trainer), trainer.towers.context, trainer.towers.log_scales.exp()
        near = tower.near_topic(table, window, window > 0)
        local = torch.cat([scales[1] * near, scales[0] * tower(table, window, near, torch.tensor([Case.LOWER]))], dim=1)
    assert around.local == pytest.approx(local.numpy(), abs=0.02)


def test_an_interrupted_run_ends_as_a_whole_one_does(words, tasks, trained, tmp_path, monkeypatch):
    monkeypatch.setattr(loop, "STEPS_IN_A_CHECKPOINT", 5)
    first = loop.Trainer(words)

    def save_and_stop(path):
        loop.Trainer.save(first, path)
        raise KeyboardInterrupt

    first.save = save_and_stop
    with pytest.raises(KeyboardInterrupt):
        first.train(tasks, STEPS, tmp_path / "checkpoint")
    second = loop.Trainer(words)
    second.load(tmp_path / "checkpoint")
    second.train(tasks, STEPS, tmp_path / "checkpoint")
    assert not torch.equal(first.topics, second.topics)
    assert torch.equal(second.topics, trained[0].topics)


def test_networks_refuse_other_piece_embeddings(trained, tmp_path):
    (tmp_path / "pieces").write_bytes(b"other")
    with pytest.raises(PrimalError, match="was not trained with"):
        load_networks(trained[1], tmp_path / "pieces")
