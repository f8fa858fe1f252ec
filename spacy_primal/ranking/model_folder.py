"""Saves and loads a model folder: config, weights, piece embeddings, vocabulary and model card."""

from pathlib import Path

import msgspec
import safetensors.torch
import torch

from spacy_primal._files.fingerprints import model_fingerprint
from spacy_primal._files.folders import MODEL_FOLDER
from spacy_primal._files.paths import StrPath
from spacy_primal.embeddings.pieces import BUNDLED_PIECES, PieceEmbeddings, quantize
from spacy_primal.ranking.layers.features import FORMAT_1_SCALARS, SCALAR_FEATURES
from spacy_primal.ranking.layers.vocabulary import Vocabulary
from spacy_primal.ranking.model import Calibration, Model
from spacy_primal.ranking.presets import Preset

BUNDLED = BUNDLED_PIECES.parent

_WEIGHTS, _PIECES, _UNITS, _CARD = "model.safetensors", BUNDLED_PIECES.name, "units.txt", "README.md"
_SCALES = ".scales"


class _Config(msgspec.Struct):
    preset: Preset
    calibration: Calibration


def _stored(model: Model) -> dict[str, torch.Tensor]:
    """The weights as they are saved: embedding tables as int8 with a scale for each row, and the rest as float16."""
    stored = {}
    for name, weights in model.state_dict().items():
        if name.endswith(".embeddings"):
            stored[name], stored[name + _SCALES] = map(torch.from_numpy, quantize(weights.cpu().numpy()))
            stored[name + _SCALES] = stored[name + _SCALES].half()
        else:
            stored[name] = weights.half().cpu()
    return stored


def _restore(model: Model, stored: dict[str, torch.Tensor]) -> None:
    for name in [name for name in stored if name + _SCALES in stored]:
        stored[name] = stored[name] * stored.pop(name + _SCALES).float()[:, None]
    model.load_state_dict(stored)


def _from_format_1(stored: dict[str, torch.Tensor], model: Model) -> dict[str, torch.Tensor]:
    """The weights of a folder of format 1, with zeros for `fame` and the later features, so that no score moves."""
    for name in [name for name in stored if name.endswith(".facts.weight")]:
        known, following = stored[name].tensor_split([FORMAT_1_SCALARS], dim=1)
        later = known.new_zeros(len(known), SCALAR_FEATURES - FORMAT_1_SCALARS)
        stored[name] = torch.cat([known, later, following], dim=1)
    return stored | {f"fame.{name}": torch.zeros_like(weights) for name, weights in model.fame.state_dict().items()}


def round_as_saved(model: Model) -> None:
    """Round the model's weights in place as saving would, so that calibration sees the weights that users load."""
    _restore(model, _stored(model))


def save_model(model: Model, path: StrPath, card: str) -> None:
    """Write a model folder with `card` as its README. It appears at `path` only once it is complete."""
    with MODEL_FOLDER.writing(path, _Config(model.preset, model.calibration)) as folder:
        (folder / _WEIGHTS).write_bytes(safetensors.torch.save(_stored(model)))
        (folder / _PIECES).write_bytes(model.extractor.pieces.to_bytes())
        (folder / _UNITS).write_bytes("\n".join(model.vocabulary.units).encode())
        (folder / _CARD).write_bytes(card.encode())


def load_model(path: StrPath | None = None) -> Model:
    """Load the model in a folder, or with no path the bundled one, on the CPU and in evaluation mode."""
    folder = BUNDLED if path is None else Path(path)
    with MODEL_FOLDER.reading(folder) as marked:
        config = msgspec.convert(marked, _Config)
        weights, pieces = (folder / _WEIGHTS).read_bytes(), (folder / _PIECES).read_bytes()
        vocabulary = Vocabulary((folder / _UNITS).read_text("utf-8").split("\n"), config.preset.max_length)
        with torch.random.fork_rng(devices=[]):  # loading leaves the caller's random numbers alone
            model = Model(config.preset, vocabulary, PieceEmbeddings.from_bytes(pieces), config.calibration)
        stored = safetensors.torch.load(weights)
        _restore(model, _from_format_1(stored, model) if marked["format_version"] == 1 else stored)
    model.fingerprint = model_fingerprint(folder)
    return model.eval()
