"""Train the bundled model."""

import shutil
from itertools import chain
from pathlib import Path

import torch
import typer

from bundle.augmentation import augmented
from bundle.data import WIKI_SETS, permitted_corpus, permitted_examples
from bundle.presence import fit_presence
from bundle.teacher import DEFAULT_CACHE, Teacher
from kb_builder.cli.console import console_progress
from spacy_primal.embeddings.pieces import BUNDLED_PIECES, PieceEmbeddings
from spacy_primal.ranking.layers.vocabulary import SPECIAL_UNITS, Vocabulary
from spacy_primal.ranking.model import Calibration, Model
from spacy_primal.ranking.model_folder import BUNDLED, save_model
from spacy_primal.ranking.presets import COMPACT
from spacy_primal.ranking.training.card import model_card
from spacy_primal.ranking.training.data import TrainingData
from spacy_primal.ranking.training.loop import Trainer
from spacy_primal.ranking.training.run import Settings, train_model

SETS = (*WIKI_SETS, "assets")

_FACTS = {
    "Data": "the train parts of `en-wiki`, `ko-wiki` and `zh-wiki` (by Wikipedia's editors, CC BY-SA) and the "
    "project's model-written sample (MIT), less every expression that stands in a dev or test set. Labelled "
    "Chinese entries are also used recombined and without punctuation. Only the sample has derivations. "
    "`has_primal` reads a missing label in `en-wiki` and `ko-wiki` as none, and takes common nouns of WordNet 3.0 to "
    "have a primal meaning",
    "Corpus": "Simple English and Chinese Wikipedia (by Wikipedia's editors, CC BY-SA), and the descriptions",
    "Piece embeddings": "distilled from sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2 (Apache-2.0), "
    "whose tokenizer they use in part, on the same text and on glosses of Princeton University's WordNet 3.0 "
    "(WordNet licence)",
    "Terms": "the weights hold no text of the sources. If you count weights as an adaptation of their data, "
    "CC BY-SA applies to them",
    "Dev figures": "in the project's docs/results.md",
}


def untrained_model() -> Model:
    """What the bundled model starts from: the piece embeddings, and seeded random weights."""
    torch.manual_seed(0)
    pieces = PieceEmbeddings.from_bytes(BUNDLED_PIECES.read_bytes())
    return Model(COMPACT, Vocabulary(SPECIAL_UNITS, COMPACT.max_length), pieces, Calibration())


def main(data: Path, cache: Path = DEFAULT_CACHE, output: Path = BUNDLED) -> None:
    """Write the model folder."""
    examples = [example for name in SETS for example in permitted_examples(data, name)]
    training_data = TrainingData(augmented(examples), None)
    corpus = chain(permitted_corpus(data), ("\n".join(example.query.descriptions) for example in examples))
    checkpoints = cache.with_name("bundle-checkpoints")
    with console_progress() as progress:
        base, settings, teacher = untrained_model(), Settings(warm=False), Teacher(cache)
        model = train_model(
            training_data, base, settings, checkpoints, corpus=corpus, encoder=teacher, progress=progress
        )
        model.presence.load_state_dict(base.presence.state_dict())  # the sample alone has taught it too little
        fit_presence(model, data, Trainer(settings.seed, checkpoints / "presence", progress))
    save_model(
        model, output, model_card(model, training_data.validation, {"Entries": training_data.describe(), **_FACTS})
    )
    shutil.rmtree(checkpoints)


if __name__ == "__main__":
    typer.run(main)
