"""The bundled weights of the `fast` model, which `bundle/linking.py` trains."""

from functools import cache
from hashlib import blake2b
from pathlib import Path
from zlib import crc32

import numpy as np
import safetensors.numpy
from numpy.typing import NDArray

from spacy_primal._compute.arrays import FloatArray
from spacy_primal._files.paths import PACKAGE_DATA
from spacy_primal.embeddings.pieces import BUNDLED_PIECES, PieceEmbeddings, quantize
from spacy_primal.errors import PrimalError, check_format_version
from spacy_primal.linking.fast.units import word_rows
from spacy_primal.linking.mentions.grammar import is_common_chinese
from spacy_primal.text import has_han

BUNDLED_TABLES = PACKAGE_DATA / "linking.safetensors"
FORMAT_VERSION = 1

MEANING, TOPIC = 128, 64
"""The widths of a vector's two parts: the ranker's piece embeddings, and ones trained to match passages."""

RARITY_BITS = 18
"""How many of a term's top bits index its rarity."""

_WORDS_AT_ONCE = 1000
_REMAKE = "install spacy-primal again, or run `python -m bundle.linking`"


def fingerprint(pieces: bytes) -> np.ndarray:
    """What ties the tables to the piece embeddings that they were trained with."""
    return np.frombuffer(blake2b(pieces, digest_size=8).digest(), np.uint8)


def packed(name: str, vectors: FloatArray) -> dict[str, np.ndarray]:
    """The vectors in four bits a number, with a scale for each."""
    scales = (np.abs(vectors).max(axis=1, keepdims=True) / 8).clip(min=1e-6).astype(np.float16)
    low, high = np.split(np.floor(vectors / scales + 8).clip(0, 15).astype(np.uint8), 2, axis=1)
    return {f"{name}_codes": low | high << 4, f"{name}_scales": scales}


def unpacked(name: str, arrays: dict[str, np.ndarray]) -> tuple[NDArray[np.int8], FloatArray]:
    """Bytes, and a scale for each row. Their product is nearly what `packed` was given."""
    halves = arrays[f"{name}_codes"]
    codes = np.concatenate([halves & 15, halves >> 4], axis=1).view(np.int8)
    return 2 * codes - 15, arrays[f"{name}_scales"].astype(np.float32) / 2


class Tables:
    """Everything that `fast` knows beside the KB. Its ids are those of pieces, and then of whole words."""

    def __init__(self, pieces_path: Path, tables_path: Path) -> None:
        arrays = safetensors.numpy.load_file(tables_path)
        check_format_version(tables_path, int(arrays["format_version"][0]), FORMAT_VERSION, _REMAKE)
        content = pieces_path.read_bytes()
        if not np.array_equal(arrays["pieces"], fingerprint(content)):
            raise PrimalError(f"{tables_path} was not trained with {pieces_path}.\nTo repair it, {_REMAKE}.")
        pieces = PieceEmbeddings.from_bytes(content)
        count, spelled = len(pieces.codes), arrays["word_pieces"]
        self.rows = word_rows(pieces.tokenizer, spelled)

        # Vectors stay bytes, with a scale for each block of TOPIC columns. Only those that a text needs become floats.
        self._codes = codes = np.zeros((count + len(spelled), MEANING + TOPIC), np.int8)
        self._scales = scales = np.empty((len(codes), (MEANING + TOPIC) // TOPIC), np.float32)
        codes[:count, :MEANING], codes[:count, MEANING:] = pieces.codes, pieces.codes[:, :TOPIC]
        scales[:count] = (pieces.scales / arrays["rows"])[:, None]  # a piece that stands in two rows has half in each
        codes[arrays["topic_ids"], MEANING:], scales[arrays["topic_ids"], -1:] = unpacked("topic", arrays)
        meanings, scales[count:] = unpacked("word", arrays)
        codes[count:, : meanings.shape[1]] = meanings
        sizes = np.count_nonzero(spelled, axis=1)
        for start in range(0, len(spelled), _WORDS_AT_ONCE):
            some = slice(start, start + _WORDS_AT_ONCE)
            self._fill_topics(codes[count:][some], scales[count:][some], spelled[some], sizes[some])

        self.slots: FloatArray = np.multiply(*unpacked("slot", arrays))
        """Kinds of meaning. `after[id]` indexes the one that tends to follow, and `before[id]` the one to precede."""
        slot_of, half = arrays["slot_of"].astype(np.intp), len(self.slots) // 2
        self.after = np.concatenate([slot_of, slot_of[spelled[np.arange(len(sizes)), sizes - 1]]])
        self.before = np.concatenate([slot_of, slot_of[spelled[:, 0]]]) + half
        self.slots[[self.after[0], self.before[0]]] = 0  # the edge of a text says nothing

        self.rarity = arrays["rarity"]
        """From 0 to 255, by a term's top bits."""
        self.namehood = arrays["namehood"]
        """A logistic regression for being a proper name: on a description's meaning, on its `name_cues`, and a bias."""
        self._everyday = frozenset(arrays["everyday"].tolist())

    def _fill_topics(self, codes: np.ndarray, scales: np.ndarray, spelled: np.ndarray, sizes: np.ndarray) -> None:
        """A whole word's topic is half its pieces', which may mislead ("park" in "parked"), and half its own."""
        shares = self._scales[spelled, -1] / sizes[:, None].astype(np.float32)
        topics = (shares[:, None] @ self._codes[spelled, MEANING:])[:, 0] + codes[:, :TOPIC] * scales[:, :1]
        codes[:, MEANING:], scales[:, -1] = quantize(topics / 2)

    def embed(self, ids: np.ndarray) -> FloatArray:
        """(ids, MEANING + TOPIC)"""
        vectors: FloatArray = self._codes.take(ids, axis=0).astype(np.float32)
        blocks = vectors.reshape(-1, TOPIC)
        blocks *= self._scales.take(ids, axis=0).reshape(-1, 1)
        return vectors

    def is_everyday(self, key: str) -> bool:
        """Whether a folded word is often written in lower case in English, or is no name in jieba's dictionary."""
        return is_common_chinese(key) if has_han(key) else crc32(key.encode()) in self._everyday


@cache
def bundled_tables() -> Tables:
    """The tables, which all linkers in a process share."""
    return Tables(BUNDLED_PIECES, BUNDLED_TABLES)
