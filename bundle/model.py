"""Train the bundled model."""

import shutil
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import torch
import typer

from bundle import pages
from bundle.data import WIKI_SETS, permitted_corpus
from bundle.fame import fit_fame, fit_fame_in_priors
from bundle.mixture import kinds, weighted_examples
from bundle.presence import fit_presence
from bundle.teacher import DEFAULT_CACHE, Teacher
from kb_builder.cli.console import console_progress
from spacy_primal.embeddings.pieces import BUNDLED_PIECES, PieceEmbeddings
from spacy_primal.ranking.layers.vocabulary import SPECIAL_UNITS, Vocabulary
from spacy_primal.ranking.model import Calibration, Model
from spacy_primal.ranking.model_folder import BUNDLED, save_model
from spacy_primal.ranking.presets import COMPACT
from spacy_primal.ranking.training import supervised
from spacy_primal.ranking.training.calibration import calibrate
from spacy_primal.ranking.training.card import model_card
from spacy_primal.ranking.training.corpus import Corpus, count_units, frequent_units
from spacy_primal.ranking.training.data import TrainingData
from spacy_primal.ranking.training.heads import fit_head
from spacy_primal.ranking.training.loop import Trainer, repeatable
from spacy_primal.ranking.training.run import pretrain
from spacy_primal.text import standardize

_LSTM_EPOCHS = 3
_ONE_ENCODED_IN = 12
"""Encoding is slow, so the head of `sentence-transformers` learns from this share of the labelled examples."""

_FACTS = {
    "Labelled data": "the train parts of `en-wiki`, `ko-wiki` and `zh-wiki` (by Wikipedia's editors, CC BY-SA); the "
    "project's model-written sample, and its model-written Chinese sense labels and glosses (MIT); and 355 nouns of "
    "Princeton University's WordNet 3.0 (WordNet licence), model-labelled. Only the sample has derivations",
    "Entries made by script": "from the titles, leads and links of English and Chinese Wikipedia (CC BY-SA), the sense "
    "counts of Princeton University's SemCor 3.0 (under its licence), and the order of senses in English Wiktionary "
    "(by its editors, CC BY-SA). There are also copies that are shortened to a few words, recombined, without "
    "punctuation, or translated into German by google-t5/t5-small (Apache-2.0). No real German or Baike text was used",
    "Left out": "every entry and page whose expression stands in a dev or test set. The corpus is not filtered so",
    "`fame`": "learned from the links to 72,000 English pages, the mentions of Chinese titles, and SemCor's counts",
    "`has_primal`": "reads a missing label in `en-wiki` and `ko-wiki` as none, and takes common nouns of WordNet to "
    "have a primal meaning. An entry less its primal sense is taken to have none",
    "Corpus": "Simple English, English and Chinese Wikipedia (by Wikipedia's editors, CC BY-SA), and the descriptions",
    "Piece embeddings": "distilled from sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2 (Apache-2.0), "
    "whose tokenizer they use in part, on text of the same wikis and on glosses of Princeton University's WordNet 3.0 "
    "(WordNet licence)",
    "Terms": "the weights hold no text of the sources. If you count weights as an adaptation of their data, "
    "CC BY-SA applies to them",
    "Dev figures": "in the project's docs/results.md",
}


def _documents(data: Path) -> Iterator[str]:
    """The running text. Korean has only the descriptions, so each entry's are a document too."""
    yield from map(standardize, permitted_corpus(data))
    yield from (page.lead for page in pages.english_pages(data))
    yield from (article.text for article in pages.chinese_articles(data)[::2])
    yield from ("\n".join(e.query.descriptions) for kind in (*WIKI_SETS, "sample") for e in kinds(data)[kind])


def pretrained_model(data: Path, trainer: Trainer) -> Model:
    """A model that has learned all that needs no label: the unit embeddings, Skip-Thought and `fame`."""
    documents = list(_documents(data))
    units = [*SPECIAL_UNITS, *frequent_units(count_units(documents[::3]))[: COMPACT.vocabulary_size]]
    torch.manual_seed(trainer.seed)
    pieces = PieceEmbeddings.from_bytes(BUNDLED_PIECES.read_bytes())
    model = Model(COMPACT, Vocabulary(units, COMPACT.max_length), pieces, Calibration())
    pretrain(model, Corpus(documents, model.vocabulary), trainer, warm=False)
    fit_fame(model, data, trainer)
    return model


def main(data: Path, cache: Path = DEFAULT_CACHE, output: Path = BUNDLED) -> None:
    """Write the model folder. After an interruption it goes on from the checkpoints beside the cache."""
    examples = list(weighted_examples(kinds(data)))
    training_data = TrainingData(examples, None)
    checkpoints = cache.with_name("bundle-checkpoints")
    checkpoints.mkdir(parents=True, exist_ok=True)
    with console_progress() as progress, repeatable():
        trainer = Trainer(0, checkpoints, progress)
        model = pretrained_model(data, trainer)
        for task in supervised.tasks(model, training_data, None, warm=False):
            if task.name in ("pattern", "relation"):
                trainer.fit(replace(task, schedule=replace(task.schedule, epochs=_LSTM_EPOCHS, anneal=True)))
            elif task.name != "has-primal":  # it learns from other examples, below
                trainer.fit(task)
        calibrate(model, training_data)
        fit_presence(model, data, trainer)
        fit_fame_in_priors(model, data)
        encoded = TrainingData([example for example in examples if example.has_label][::_ONE_ENCODED_IN], None)
        fit_head(model, Teacher(cache), supervised.feature_network_schedule(None), encoded, trainer)
    facts = {"Entries": training_data.describe(), **_FACTS}
    save_model(model, output, model_card(model, training_data.validation, facts))
    shutil.rmtree(checkpoints)


if __name__ == "__main__":
    typer.run(main)
