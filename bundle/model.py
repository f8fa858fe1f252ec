"""Train the bundled model."""

import shutil
from collections.abc import Iterator
from itertools import chain
from pathlib import Path

import torch
import typer
from msgspec.structs import replace

from bundle.data import WIKI_SETS, permitted_corpus, permitted_entries
from bundle.teacher import Teacher
from kb_builder.cli.console import console_progress
from spacy_primal.model import Calibration, Model
from spacy_primal.model_folder import BUNDLED, save_model
from spacy_primal.pieces import BUNDLED_PIECES, PieceEmbeddings
from spacy_primal.scorers.config import COMPACT
from spacy_primal.scorers.units import SPECIAL_UNITS, Vocabulary
from spacy_primal.training.card import model_card
from spacy_primal.training.examples import Example, make_example
from spacy_primal.training.loop import repeatable
from spacy_primal.training.material import Material
from spacy_primal.training.run import Settings, train_model

NO_LABEL_MEANS_NONE = ("en-wiki", "ko-wiki")
"""In these sets, an entry has no label because no article stands at its bare title."""


def permitted_examples(data: Path, name: str) -> Iterator[Example]:
    """One set's examples."""
    for entry in permitted_entries(data, name):
        if (example := make_example(entry, weak=False)) is not None:
            yield replace(example, has_primal=False) if name in NO_LABEL_MEANS_NONE and not example.known else example


def untrained_model() -> Model:
    """What the bundled model starts from: the piece embeddings, and seeded random weights."""
    with repeatable():
        torch.manual_seed(0)
        pieces = PieceEmbeddings.from_bytes(BUNDLED_PIECES.read_bytes())
        return Model(COMPACT, Vocabulary(SPECIAL_UNITS, COMPACT.max_length), pieces, Calibration())


def main(data: Path, cache: Path = Path("output/encoder-cache.sqlite"), output: Path = BUNDLED) -> None:
    """Write the model folder."""
    examples = [example for name in (*WIKI_SETS, "assets") for example in permitted_examples(data, name)]
    material = Material(examples, None)
    corpus = chain(permitted_corpus(data), ("\n".join(example.query.descriptions) for example in examples))
    checkpoints = cache.with_name("bundle-checkpoints")
    with console_progress() as progress:
        model = train_model(
            material,
            untrained_model(),
            Settings(warm=False),
            checkpoints,
            corpus=corpus,
            encoder=Teacher(cache),
            progress=progress,
        )
    save_model(model, output, model_card(model, material.ranking, {"Entries": material.describe()}))
    shutil.rmtree(checkpoints)


if __name__ == "__main__":
    typer.run(main)
