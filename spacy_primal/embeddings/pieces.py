"""Static multilingual embeddings of word pieces. They need numpy and SentencePiece, and not torch."""

from array import array
from collections.abc import Sequence
from functools import cache
from typing import Self

import numpy as np
import safetensors.numpy
from numpy.typing import NDArray
from sentencepiece import SentencePieceProcessor

from spacy_primal._compute.arrays import FloatArray, IntArray
from spacy_primal._files.paths import PACKAGE_DATA

BUNDLED_PIECES = PACKAGE_DATA / "model" / "pieces.safetensors"


def quantize(vectors: FloatArray) -> tuple[NDArray[np.int8], FloatArray]:
    """Quantize each row to int8, and return the codes with the scale of each row that restores it."""
    scales = (np.abs(vectors).max(axis=1) / 127).astype(np.float32)
    return np.rint(vectors / scales.clip(min=1e-12)[:, None]).astype(np.int8), scales


class PieceEmbeddings:
    """A SentencePiece model over folded text, and a vector for each piece.

    The sum of a text's vectors approximates the direction of a sentence encoder's embedding of it, so a
    vector's length is its piece's weight. Columns stand in order of falling variance.
    """

    def __init__(self, tokenizer: bytes, codes: NDArray[np.int8], scales: FloatArray) -> None:
        self.tokenizer = SentencePieceProcessor(model_proto=tokenizer)
        self.codes = codes
        self.scales = scales

    @classmethod
    def quantized(cls, tokenizer: bytes, vectors: FloatArray) -> Self:
        """Make the embeddings from a serialized SentencePiece model and float vectors, which are stored as int8."""
        return cls(tokenizer, *quantize(vectors))

    @classmethod
    def from_bytes(cls, content: bytes) -> Self:
        """Read what `to_bytes` gave."""
        arrays = safetensors.numpy.load(content)
        return cls(arrays["tokenizer"].tobytes(), arrays["codes"], arrays["scales"])

    def to_bytes(self) -> bytes:
        """The tokenizer and the vectors, as a safetensors file."""
        tokenizer = np.frombuffer(self.tokenizer.serialized_model_proto(), np.uint8)
        return safetensors.numpy.save({"tokenizer": tokenizer, "codes": self.codes, "scales": self.scales})

    def split(self, folded_texts: Sequence[str], most: int | None = None) -> tuple[IntArray, IntArray]:
        """Tokenize texts. Returns the ids of each one's first `most` pieces in one array, and each one's count."""
        ids, lengths = array("q"), array("q")
        for text in folded_texts:  # given a list, the tokenizer starts a thread
            own = self.tokenizer.encode(text)[:most]
            ids.fromlist(own)
            lengths.append(len(own))
        return np.asarray(ids), np.asarray(lengths)

    def vectors(self, ids: IntArray | slice = slice(None)) -> FloatArray:
        """The float vectors of the pieces with these ids, or of all pieces, of shape (pieces, width)."""
        return self.codes[ids] * self.scales[ids, None]


@cache
def bundled_pieces() -> PieceEmbeddings:
    """Those of the bundled model, which all linkers in a process share."""
    return PieceEmbeddings.from_bytes(BUNDLED_PIECES.read_bytes())
