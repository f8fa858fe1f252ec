"""The optional sentence-transformers encoder."""

import math
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from spacy_primal._compute.arrays import FloatArray
from spacy_primal.errors import PrimalError

ENCODER_SCORER = "sentence-transformers"
DEFAULT_ENCODER = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
_MOST_TOKENS = 64
"""A description says what its sense is at the start, and time grows with length."""


def encoder_name(name: str | None) -> str:
    """The canonical name of an encoder: a folder's absolute path, or a hub name with its owner."""
    if name is None:
        return DEFAULT_ENCODER
    if Path(name).is_dir():
        return str(Path(name).resolve())
    return name if "/" in name else f"sentence-transformers/{name}"


class SentenceEncoder:
    """Encodes texts as vectors of unit length, with a model from the Hugging Face hub or a folder."""

    def __init__(self, name: str | None = None, device: str | None = None) -> None:
        self.name = encoder_name(name)
        try:
            from sentence_transformers import SentenceTransformer
            from transformers.utils import logging
        except ImportError as error:
            raise PrimalError(
                "sentence-transformers is not installed.\n"
                'Install the extra `transformers`: pip install "spacy-primal[transformers]", '
                'or pip install ".[transformers]" in a clone.'
            ) from error
        from spacy_primal._compute.devices import choose_device

        device = str(choose_device(device))
        logging.disable_progress_bar()  # type: ignore[no-untyped-call]
        try:
            self.model = SentenceTransformer(self.name, device=device)
        except (OSError, ValueError) as error:
            raise PrimalError(
                f'Cannot load the encoder "{name or self.name}": {str(error).splitlines()[0]}\n'
                "Give the name of a sentence-transformers model on the Hugging Face hub, or a folder that holds one."
            ) from error
        self.token_limit: float = self.model.max_seq_length or _MOST_TOKENS
        """The most tokens that the model can take. Static embeddings have no limit, and read the whole text."""
        if math.isfinite(self.token_limit):
            self.model.max_seq_length = min(self.token_limit, _MOST_TOKENS)

    def encode(self, texts: Sequence[str]) -> FloatArray:
        """The vector of each text, of shape (texts, width). A repeated text is encoded once."""
        rows = {text: row for row, text in enumerate(dict.fromkeys(texts))}
        vectors = self.model.encode(list(rows), batch_size=64, normalize_embeddings=True, show_progress_bar=False)
        return np.asarray(vectors, dtype=np.float32)[[rows[text] for text in texts]]
