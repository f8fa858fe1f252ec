"""The default sentence encoder, with its vectors kept on disk between runs."""

import sqlite3
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path

import numpy as np
import torch

from spacy_primal._compute.arrays import FloatArray
from spacy_primal.embeddings.sentence_encoder import DEFAULT_ENCODER, SentenceEncoder

DEFAULT_CACHE = Path("output/encoder-cache.sqlite")
_TEXTS_IN_A_COMMIT = 4096


class Teacher(SentenceEncoder):
    """The encoder that the bundled weights are distilled from, with an SQLite cache of its vectors.

    It encodes in bfloat16, which is nearly three times as fast where the processor supports it.
    """

    def __init__(self, cache: Path) -> None:
        self.name = DEFAULT_ENCODER
        cache.parent.mkdir(parents=True, exist_ok=True)
        self._db = sqlite3.connect(cache, timeout=60)
        self._db.execute("CREATE TABLE IF NOT EXISTS vectors (text TEXT PRIMARY KEY, vector BLOB)")

    @cached_property
    def encoder(self) -> SentenceEncoder:
        """The real encoder, which is loaded only when a text is not in the cache."""
        encoder = SentenceEncoder()
        encoder.model.to(torch.bfloat16)
        return encoder

    def _cached(self, text: str) -> bytes:
        row = self._db.execute("SELECT vector FROM vectors WHERE text = ?", (text,)).fetchone()
        return b"" if row is None else bytes(row[0])

    def encode(self, texts: Sequence[str]) -> FloatArray:
        """The vector of each text, of shape (texts, width)."""
        missing = [text for text in dict.fromkeys(texts) if not self._cached(text)]
        for start in range(0, len(missing), _TEXTS_IN_A_COMMIT):
            part = missing[start : start + _TEXTS_IN_A_COMMIT]
            vectors = self.encoder.encode(part).astype(np.float16)
            with self._db:
                self._db.executemany("REPLACE INTO vectors VALUES (?, ?)", zip(part, map(bytes, vectors), strict=True))
        return np.frombuffer(b"".join(map(self._cached, texts)), np.float16).reshape(len(texts), -1).astype(np.float32)
