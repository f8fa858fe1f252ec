"""Train the networks of the `fast` context model. An interrupted run goes on from its last checkpoint."""

from pathlib import Path

import torch
import typer

from bundle.linking_data import training_corpus
from bundle.linking_tasks import tasks
from bundle.teacher import DEFAULT_CACHE, Teacher
from spacy_primal.embeddings.pieces import BUNDLED_PIECES, PieceEmbeddings
from spacy_primal.linking.fast.networks import BUNDLED_NETWORKS
from spacy_primal.linking.fast.training.export import save_networks
from spacy_primal.linking.fast.training.loop import Trainer
from spacy_primal.linking.fast.training.vocabulary import make_vocabulary

STEPS = 36_000
CHECKPOINT = Path("output/linking-checkpoint.pt")


def main(
    data: Path,
    cache: Path = DEFAULT_CACHE,
    output: Path = BUNDLED_NETWORKS,
    checkpoint: Path = CHECKPOINT,
    steps: int = STEPS,
) -> None:
    """Write the networks. `data` is the folder of public sets."""
    torch.set_flush_denormal(True)  # the weights of distant words are tiny, and slow to multiply
    pieces = BUNDLED_PIECES.read_bytes()
    corpus = training_corpus(data)
    vocabulary = make_vocabulary(corpus, PieceEmbeddings.from_bytes(pieces), Teacher(cache).encode)
    trainer = Trainer(vocabulary)
    checkpoint.parent.mkdir(parents=True, exist_ok=True)
    if checkpoint.exists():
        trainer.load(checkpoint)
        print(f"Going on from step {trainer.step:,} of {checkpoint}.")
    trainer.train(tasks(corpus, vocabulary), steps, checkpoint)
    save_networks(trainer, pieces, output)
    checkpoint.unlink()


if __name__ == "__main__":
    typer.run(main)
