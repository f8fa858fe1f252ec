"""The trained weights, which `bundle.linking` writes."""

from hashlib import sha256
from pathlib import Path
from typing import NamedTuple

import numpy as np
import safetensors
from numpy.typing import NDArray

from spacy_primal._compute.arrays import FloatArray
from spacy_primal._files.paths import PACKAGE_DATA
from spacy_primal.embeddings.pieces import BUNDLED_PIECES, PieceEmbeddings, bundled_pieces
from spacy_primal.errors import PrimalError, check_format_version

BUNDLED_NETWORKS = PACKAGE_DATA / "linking.safetensors"
FORMAT_VERSION = 2

_REMAKE = "install spacy-primal again, or run `python -m bundle.linking`"


class WordWeights(NamedTuple):
    """The words that have vectors of their own, and how the others get theirs."""

    forms: NDArray[np.uint8]
    """A MARISA trie of `vocabulary_form`s. A form's id is its row in the next arrays."""
    codes: NDArray[np.int8]
    """(words, TOPIC + ROLE)"""
    scales: FloatArray
    """What each row of codes is multiplied by."""
    rarities: FloatArray
    """From 0 for the commonest word to 1 for one that the training text lacks."""
    counts: FloatArray
    """How often the commonest word stands in the training text, and how many words that has."""
    piece_scale: FloatArray
    """What the piece embeddings of any other word are multiplied by."""
    hidden: FloatArray
    """`hidden` and `outputs`, with their biases, are two layers that turn those embeddings into a correction."""
    hidden_bias: FloatArray
    outputs: FloatArray
    outputs_bias: FloatArray
    capital: FloatArray
    """What a capital letter adds to a word's role."""
    distance: FloatArray
    """A layer that says from a word's role how far it puts the words on its two sides apart."""
    distance_bias: FloatArray


class DescriptionWeights(NamedTuple):
    """The layers of `training.towers.DescriptionTower`, each of the shape (inputs, outputs)."""

    filters: FloatArray
    positions: FloatArray
    gates: FloatArray
    gates_bias: FloatArray
    hidden: FloatArray
    hidden_bias: FloatArray
    outputs: FloatArray
    """Side by side: the topic, the fit, the usage and the odds of a name."""
    outputs_bias: FloatArray
    common_topics: FloatArray
    """(directions, TOPIC): what the topics of ordinary words share. The first is the direction of their mean."""


class ContextWeights(NamedTuple):
    """The layers of `training.towers.ContextTower`, each of the shape (inputs, outputs)."""

    hidden: FloatArray
    """From the neighbours' roles and then the near topic."""
    cases: FloatArray
    fit: FloatArray
    fit_bias: FloatArray
    near_scale: FloatArray
    """What the near topic counts for, beside the fit."""


class Networks(NamedTuple):
    """All that the `fast` model knows beside the KB."""

    pieces: PieceEmbeddings
    words: WordWeights
    description: DescriptionWeights
    context: ContextWeights
    fingerprint: str
    """Senses' vectors that were made under another fingerprint are of no use to these networks."""


def pieces_fingerprint(content: bytes) -> str:
    """What ties the networks to the file of piece embeddings that they were trained with."""
    return sha256(content).hexdigest()[:16]


def load_networks(path: Path, pieces_path: Path = BUNDLED_PIECES) -> Networks:
    """Read the networks at `path`, which must have been trained with the piece embeddings at `pieces_path`."""
    pieces = pieces_path.read_bytes()
    with safetensors.safe_open(path, "numpy") as file:
        about = file.metadata() or {}
        check_format_version(path, int(about.get("format_version", 1)), FORMAT_VERSION, _REMAKE)
        if about["pieces"] != pieces_fingerprint(pieces):
            raise PrimalError(f"{path} was not trained with {pieces_path}.\nTo repair it, {_REMAKE}.")

        def arrays(part: str, names: tuple[str, ...]) -> list[np.ndarray]:
            return [file.get_tensor(f"{part}.{name}") for name in names]

        return Networks(
            bundled_pieces() if pieces_path == BUNDLED_PIECES else PieceEmbeddings.from_bytes(pieces),
            WordWeights(*arrays("words", WordWeights._fields)),
            DescriptionWeights(*arrays("description", DescriptionWeights._fields)),
            ContextWeights(*arrays("context", ContextWeights._fields)),
            about["fingerprint"],
        )


def networks_fingerprint(path: Path) -> str:
    """`Networks.fingerprint`, from the file's header alone."""
    with safetensors.safe_open(path, "numpy") as file:
        return str((file.metadata() or {}).get("fingerprint"))
