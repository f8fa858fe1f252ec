"""`kb_builder.train`."""

import shutil
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

from kb_builder.grouping.entries import group
from kb_builder.io.corpora import read_corpus
from kb_builder.io.files import Sources, source_files
from kb_builder.io.options import ReadOptions
from kb_builder.io.summary import SourceSummary
from kb_builder.overwriting import check_output
from kb_builder.review.marks import Marks
from spacy_primal._compute.progress import SILENT, Progress
from spacy_primal._files.fingerprints import model_fingerprint
from spacy_primal._files.folders import MODEL_FOLDER
from spacy_primal._files.paths import StrPath
from spacy_primal.embeddings.sentence_encoder import ENCODER_SCORER, SentenceEncoder
from spacy_primal.entries import Entry
from spacy_primal.errors import PrimalError
from spacy_primal.ranking.presets import COMPACT, PRESETS
from spacy_primal.ranking.training.data import TrainingData
from spacy_primal.ranking.training.examples import make_example

if TYPE_CHECKING:
    from spacy_primal.ranking.training.examples import Example

_NO_ACCIDENT = 1e-3


@dataclass(frozen=True)
class TrainSummary:
    """What `train` read and wrote.

    Attributes:
        sources: What became of the records of `sources` and `dev`.
        fingerprint: Identifies the new weights. A KB that they rank has it as `info.model`.
        card: The model card in Markdown, with the held-out figures. The folder has it as `README.md`.
    """

    sources: SourceSummary
    fingerprint: str
    card: str


def train(
    sources: Sources,
    output: StrPath,
    *,
    dev: Sources = (),
    corpus: Sources = (),
    labels: Sources = (),
    preset: str = "compact",
    weak: bool = False,
    from_scratch: bool = False,
    epochs: int | None = None,
    seed: int = 0,
    scorer: str = "hybrid",
    encoder: str | None = None,
    device: str | None = None,
    progress: Progress = SILENT,
    **read_options: Any,
) -> TrainSummary:
    """Train a model on entries, as `primal train` does. After an interruption, the same call goes on from there.

    Args:
        sources: Files or folders of entries that have labels, or whose order of senses means something.
        output: The model folder to write, which `Ranker.load` and `model=` then take.
        dev: Labelled entries that choose the best epochs, the fusion and the calibration, and are not trained on.
            The default is 15% of the sources.
        corpus: Running text for the unsupervised models. The default is the descriptions.
        labels: Marked review sheets, which outrank the sources' labels. The last one wins.
        preset: `compact`, or `paper` for the paper's sizes.
        weak: Take the first-listed sense as primal, and ignore the sources' labels.
        from_scratch: Do not start from the bundled model. `weak` and the paper preset imply it.
        epochs: The passes over the entries. The default is the preset's.
        seed: The same data, seed and machine give the same model.
        scorer: `sentence-transformers` also fits a head on the encoder. The other built-in scorers are always trained.
        encoder: The hub name or folder of that encoder.
        device: `cpu`, `cuda` or `cuda:N`. The default is a GPU if there is one.
        progress: Is told of each step and epoch.
        **read_options: Fields of `ReadOptions`.

    Returns:
        What was read, and the new model's fingerprint and card.

    Raises:
        PrimalError: An argument or a record is wrong, or no entry shows which of its senses is primal.
    """
    from spacy_primal._compute.devices import choose_device
    from spacy_primal.ranking.model_folder import load_model, save_model
    from spacy_primal.ranking.ranker import check_encoder_is_used
    from spacy_primal.ranking.training.card import model_card
    from spacy_primal.ranking.training.run import Settings, train_model

    options = ReadOptions(**read_options)
    files, dev_files, corpus_files = map(source_files, (sources, dev, corpus))
    marks = Marks(labels, options.lang, among=files)
    inputs = [*files, *dev_files, *corpus_files, *marks.files]
    check_output(output, MODEL_FOLDER, inputs, options=options, encoder=encoder)
    if epochs is not None and epochs < 1:
        raise PrimalError(f"`epochs=` is {epochs}.\nGive 1 or more, or leave it out for the preset's number.")
    if seed < 0:
        raise PrimalError(f"`seed=` is {seed}.\nGive 0 or more.")
    base = load_model()
    if preset not in PRESETS:
        raise PrimalError(f'There is no preset "{preset}".\nSet `preset=` to {" or ".join(PRESETS)}.')
    if scorer not in (*base.scorers, ENCODER_SCORER):
        raise PrimalError(
            f'"{scorer}" cannot be trained.\nLeave out `scorer=`, or set it to {ENCODER_SCORER} to fit a head.'
        )
    if weak and labels:
        raise PrimalError(
            "`weak=True` learns from no label, so `labels=` would have no effect.\nLeave out one of them."
        )
    check_encoder_is_used(encoder, [scorer])
    device = str(choose_device(device))
    sentence_encoder = SentenceEncoder(encoder, device) if scorer == ENCODER_SCORER else None

    summary = SourceSummary()
    entries = marks.apply(group(files, options, summary, aliases=False, progress=progress))
    held_out = group(dev_files, options, summary, aliases=False)
    training_data = TrainingData(
        _examples(entries, files, "pass `weak=True` if the first-listed sense tends to be the primal one", weak=weak),
        _examples(held_out, dev_files, "leave out `dev=`") if dev_files else None,
    )
    warm = not (from_scratch or weak) and PRESETS[preset] == COMPACT
    facts = {
        "Sources": _names(files),
        "Entries": training_data.describe(),
        "Held out": _names(dev_files) or "part of the sources, by a hash of the expression",
        "Corpus": _names(corpus_files) or "the descriptions",
        "Started from": f"the bundled model {base.fingerprint}" if warm else "scratch",
        "Seed": seed,
        "Terms": "those of the sources, and of the bundled model, whose card names its data",
    }
    for line in (*summary.lines(), *marks.lines(), f"Entries: {facts['Entries']}."):
        progress.note(line)
    target = Path(output).resolve()
    checkpoints = target.with_name(f".{target.name}.checkpoints")
    model = train_model(
        training_data,
        base,
        Settings(preset=PRESETS[preset], epochs=epochs, seed=seed, warm=warm),
        checkpoints,
        corpus=_documents(corpus_files, options.encoding) if corpus_files else None,
        encoder=sentence_encoder,
        device=device,
        progress=progress,
    )
    card = model_card(model, training_data.validation, facts)
    save_model(model, output, card)
    shutil.rmtree(checkpoints)
    return TrainSummary(summary, model_fingerprint(target), card)


def _names(files: Iterable[Path]) -> str:
    return ", ".join(file.name for file in files)


def _documents(files: list[Path], encoding: str | None) -> Iterator[str]:
    empty = True
    for document in read_corpus(files, encoding):
        empty = empty and not document.strip()
        yield document
    if empty:
        raise PrimalError(f"The corpus {_names(files)} holds no text.\nGive running text, or leave out `corpus=`.")


def _examples(entries: Iterable[Entry], files: list[Path], way_out: str, *, weak: bool = False) -> "Iterator[Example]":
    """The entries that teach something. It is an error if none says which sense is primal.

    `way_out` is what that error offers in place of labelling.
    """
    names = ", ".join(map(str, files))
    found, taught, alphabetical, chance = False, False, True, 1.0
    for entry in entries:
        if (example := make_example(entry, weak=weak)) is not None:
            found, taught = True, taught or bool(example.gold)
            if weak and alphabetical:
                texts = [sense.description.casefold() for sense in entry.senses]
                alphabetical, chance = texts == sorted(texts), chance / 2
            yield example
    if not found:
        raise PrimalError(f"No entry in {names} has two or more described senses.\nGive a source that has some.")
    if not taught:
        raise PrimalError(
            f"No entry in {names} names a primal sense among two or more described ones, and nothing shows that the "
            f'order of senses means something.\nGive entries a "primal" other than null, or {way_out}.'
        )
    if alphabetical and chance < _NO_ACCIDENT:
        raise PrimalError(
            f"The senses in {names} stand in alphabetical order, so the first says nothing about which is primal.\n"
            'Give entries a "primal" and leave out `weak=True`, or use the source in its original order.'
        )
