"""Saves and loads a space's folder: its settings, words and arrays."""

from pathlib import Path
from typing import Any

import msgspec
import numpy as np
import safetensors.numpy
from msgspec.structs import asdict

from spacy_primal._files.folders import SPACE_FOLDER
from spacy_primal._files.paths import StrPath
from spacy_primal.linking.space.codes import Codebook
from spacy_primal.linking.space.forms import Form
from spacy_primal.linking.space.space import Space

_WORDS, _ARRAYS = "words.json", "space.safetensors"


class _Config(msgspec.Struct):
    form: Form
    lang: str | None
    threshold: float


class _Words(msgspec.Struct):
    words: list[str]
    codebook: Codebook


def save_space(space: Space, path: StrPath) -> None:
    """Write a space's folder. It appears at `path` only once it is complete."""
    arrays = {name: value for name, value in asdict(space).items() if isinstance(value, np.ndarray)}
    with SPACE_FOLDER.writing(path, _Config(space.form, space.lang, space.threshold)) as folder:
        (folder / _WORDS).write_bytes(msgspec.json.encode(_Words(space.words, space.codebook)))
        (folder / _ARRAYS).write_bytes(safetensors.numpy.save(arrays))


def load_space(path: StrPath) -> Space:
    """Load the space in a folder."""
    with SPACE_FOLDER.reading(folder := Path(path)) as config:
        words = msgspec.json.decode((folder / _WORDS).read_bytes(), type=_Words)
        arrays: dict[str, Any] = safetensors.numpy.load((folder / _ARRAYS).read_bytes())
        return Space(**asdict(msgspec.convert(config, _Config)), **asdict(words), **arrays)
