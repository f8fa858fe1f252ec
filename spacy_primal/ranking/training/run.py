"""Runs all the steps of training a ranking model, in order."""

import shutil
from collections import Counter
from collections.abc import Container, Iterable
from dataclasses import dataclass
from hashlib import blake2b
from pathlib import Path

import msgspec
import torch

from spacy_primal._compute.devices import choose_device
from spacy_primal._compute.progress import SILENT, Progress
from spacy_primal.embeddings.sentence_encoder import SentenceEncoder
from spacy_primal.ranking.model import Model
from spacy_primal.ranking.presets import COMPACT, Preset
from spacy_primal.ranking.training import supervised
from spacy_primal.ranking.training.calibration import calibrate
from spacy_primal.ranking.training.corpus import Corpus, count_units, frequent_units, sample_documents
from spacy_primal.ranking.training.data import TrainingData
from spacy_primal.ranking.training.embeddings import learn_embeddings
from spacy_primal.ranking.training.heads import fit_head
from spacy_primal.ranking.training.initialisation import shrink_overconfident_scorers, starting_model
from spacy_primal.ranking.training.loop import Trainer, repeatable
from spacy_primal.ranking.training.skip_thought import skip_thought_task
from spacy_primal.text import standardize

_MOST_UNKNOWN_TO_BASE = 0.25
"""With a larger share of units that the base model never saw, its unsupervised models are learned afresh."""
_MOST_UNKNOWN_TO_CORPUS = 0.5
"""A corpus that lacks a larger share of the descriptions' units gets a warning."""


@dataclass(frozen=True, kw_only=True)
class Settings:
    """The settings that decide a run's result, besides its data."""

    preset: Preset = COMPACT
    epochs: int | None = None
    """If given, every supervised network trains for this many epochs in place of its default."""
    seed: int = 0
    warm: bool = True
    """Whether the scorers start from the base model's weights, and not from random ones."""


def train_model(
    data: TrainingData,
    base: Model,
    settings: Settings,
    checkpoints: Path,
    *,
    corpus: Iterable[str] | None = None,
    encoder: SentenceEncoder | None = None,
    device: str | None = None,
    progress: Progress = SILENT,
) -> Model:
    """Train every network, calibrate the model, and return it in evaluation mode.

    Args:
        data: The training and held-out examples.
        base: The model to start from. See `starting_model` for what is taken from it.
        settings: The preset, epochs and seed.
        checkpoints: A folder from which the same call resumes. The caller removes it once the model is saved.
        corpus: Documents of running text for the unsupervised models. The default is the descriptions.
        encoder: A sentence encoder to train a head for.
        device: Where to train. The default is a GPU if there is one.
        progress: Receives the steps and the held-out figures.
    """
    preset = msgspec.structs.replace(settings.preset, epochs=settings.epochs or settings.preset.epochs)
    with repeatable():
        trainer = Trainer(settings.seed, checkpoints, progress)
        entries = ("\n".join(example.query.descriptions) for example in data.examples)
        descriptions = sample_documents(entries, trainer.random("descriptions"))
        text = [] if corpus is None else list(map(standardize, sample_documents(corpus, trainer.random("corpus"))))
        inputs = (settings, data.examples.digest, base.fingerprint, encoder and encoder.name)
        _clear_other_runs(checkpoints, [repr(inputs), *text])

        described, in_corpus = count_units(descriptions), count_units(text)
        if text and (lacking := _share_unknown(described, in_corpus)) > _MOST_UNKNOWN_TO_CORPUS:
            progress.note(
                f"Warning: the corpus lacks {lacking:.0%} of the descriptions' words, so umfs-we and skip-thought "
                "will know little. Give more text in the entries' language, or leave out `corpus=`."
            )
        counts = described + in_corpus
        trainer.random("weights")
        model = starting_model(base, preset, frequent_units(counts), warm=settings.warm).to(choose_device(device))
        progress.note(f"Training on {model.device} with {len(model.vocabulary):,} units.")
        if text or not settings.warm or _share_unknown(counts, base.vocabulary) > _MOST_UNKNOWN_TO_BASE:
            pretrain(model, Corpus(text or descriptions, model.vocabulary), trainer, warm=settings.warm)
        del descriptions, text, described, in_corpus, counts
        if settings.warm:
            shrink_overconfident_scorers(model, data)

        for task in supervised.tasks(model, data, settings.epochs, warm=settings.warm):
            trainer.fit(task)

        calibrate(model, data)
        if encoder is not None:
            fit_head(model, encoder, supervised.feature_network_schedule(settings.epochs), data, trainer)
    return model.eval()


def _share_unknown(counts: Counter[str], known: Container[str]) -> float:
    return sum(count for unit, count in counts.items() if unit not in known) / counts.total()


def pretrain(model: Model, corpus: Corpus, trainer: Trainer, *, warm: bool) -> None:
    """Learn the unit embeddings and Skip-Thought. New Pattern and Relation models start from those embeddings."""
    preset = model.preset
    learned = learn_embeddings(corpus, model.vocabulary.units, preset.embedding_size, trainer.random("embeddings"))
    with torch.no_grad():
        embeddings = model.skip_thought.space.embeddings.copy_(torch.from_numpy(learned))
        for member in () if warm else (model.pattern, model.relation):
            member.encoder.embeddings.copy_(embeddings)
    task = skip_thought_task(model.skip_thought, corpus, preset, trainer.random("decoders"))
    if task is None:
        trainer.progress.note("skip-thought: not trained, since the corpus has no documents of several sentences.")
    else:
        trainer.fit(task)


def _clear_other_runs(checkpoints: Path, inputs: Iterable[str]) -> None:
    """Remove checkpoints that were made from other data or settings."""
    digest = blake2b(digest_size=8)
    for part in inputs:
        digest.update(part.encode(errors="replace"))
    marker = checkpoints / f"run-{digest.hexdigest()}"
    if not marker.exists():
        shutil.rmtree(checkpoints, ignore_errors=True)
        checkpoints.mkdir(parents=True)
        marker.touch()
