"""A model on disk: config, weights, vocabulary and a model card."""

from hashlib import blake2b
from pathlib import Path
from typing import Any

import msgspec
import safetensors.torch
import torch
from safetensors import SafetensorError

from spacy_primal.errors import PrimalError, check_format_version
from spacy_primal.model import Calibration, Model
from spacy_primal.outputs import StrPath, replacing_folder
from spacy_primal.scorers.config import Preset
from spacy_primal.scorers.units import Vocabulary

FORMAT = "spacy-primal-model"
FORMAT_VERSION = 1
BUNDLED = Path(__file__).parent / "data" / "model"

_CONFIG, _WEIGHTS, _UNITS, _CARD = "config.json", "model.safetensors", "units.txt", "README.md"
_RETRAIN = "train it again with `primal train`"


class _Config(msgspec.Struct, kw_only=True):
    format: str = FORMAT
    format_version: int = FORMAT_VERSION
    preset: Preset
    calibration: Calibration


def _marked_config(folder: Path) -> dict[str, Any] | None:
    """The folder's config if it is one of ours, of any version."""
    try:
        config = msgspec.json.decode((folder / _CONFIG).read_bytes(), type=dict[str, Any])
    except (OSError, msgspec.DecodeError):
        return None
    return config if config.get("format") == FORMAT else None


def refuse_foreign_folder(path: StrPath) -> None:
    """Refuse to put a model where something else stands."""
    folder = Path(path)
    if folder.exists() and (not folder.is_dir() or (any(folder.iterdir()) and _marked_config(folder) is None)):
        raise PrimalError(f"{path} exists and is not a model folder.\nChoose another output path, or remove it first.")


def stored_weights(model: Model) -> dict[str, torch.Tensor]:
    """The weights as they are saved: in half precision, which halves the size and changes no figure."""
    return {name: (t.half() if t.is_floating_point() else t).cpu() for name, t in model.state_dict().items()}


def save_model(model: Model, path: StrPath, card: str) -> None:
    """Write the folder, and put it in place once it is whole."""
    refuse_foreign_folder(path)
    config = msgspec.json.encode(_Config(preset=model.preset, calibration=model.calibration))
    with replacing_folder(path) as folder:
        (folder / _CONFIG).write_bytes(msgspec.json.format(config) + b"\n")
        (folder / _WEIGHTS).write_bytes(safetensors.torch.save(stored_weights(model)))
        (folder / _UNITS).write_bytes("\n".join(model.vocabulary.units).encode())
        (folder / _CARD).write_bytes(card.encode())


def load_model(path: StrPath | None = None) -> Model:
    """The model in a folder, or the bundled one, on the CPU and ready to score."""
    folder = BUNDLED if path is None else Path(path)
    if not folder.exists():
        raise PrimalError(f"There is no model at {folder}.\nTrain one with `primal train SOURCE -o {folder}`.")
    marked = _marked_config(folder)
    if marked is None:
        raise PrimalError(f"{folder} is not a spacy-primal model.\nGive a folder that `primal train` wrote.")
    check_format_version(folder, marked.get("format_version"), FORMAT_VERSION, _RETRAIN)
    try:
        config = msgspec.convert(marked, _Config)
        weights = (folder / _WEIGHTS).read_bytes()
        vocabulary = Vocabulary((folder / _UNITS).read_text("utf-8").split("\n"), config.preset.max_length)
        with torch.random.fork_rng(devices=[]):  # loading leaves the caller's random numbers alone
            model = Model(config.preset, vocabulary, config.calibration)
        model.load_state_dict(safetensors.torch.load(weights))
    except (OSError, ValueError, RuntimeError, SafetensorError) as error:
        cause = str(error).splitlines()[0].rstrip(":.")
        raise PrimalError(f"The model at {folder} is damaged: {cause}.\nCopy it again, or {_RETRAIN}.") from error
    model.fingerprint = blake2b(msgspec.json.encode(config) + weights, digest_size=8).hexdigest()
    return model.eval()
