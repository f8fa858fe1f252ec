"""Words as rows of numbers, from which the `fast` model takes both embeddings and terms."""

from collections.abc import Iterable
from itertools import count
from operator import lshift
from struct import Struct
from zlib import crc32

import numpy as np
from numpy.typing import NDArray
from sentencepiece import SentencePieceProcessor

from spacy_primal._compute.memo import Memo
from spacy_primal.linking.mentions.grammar import function_words
from spacy_primal.text import fold, has_han

Codes = NDArray[np.uint32]

_ROW = Struct("=3I")
ROW_BYTES = _ROW.size
EDGE = bytes(ROW_BYTES)
"""The row that stands between texts. It has no vector and is in no term."""

WHOLE_WORD_ROWS = 4

_STEM_LETTERS = 5
_LONGEST_WORD = 40
_CACHED_WORDS = 200_000


def word_rows(tokenizer: SentencePieceProcessor, whole_words: NDArray[np.uint16] | None = None) -> Memo[str, bytes]:
    """Each word's packed rows: an id, and two hashes of the unit (a Chinese character, or a word's stem).

    A Chinese word has a row for each character, so a piece of two characters stands twice. Any other word
    has a row for each piece. Punctuation and English function words have no unit: their hashes are 0.
    `whole_words` is (words, WHOLE_WORD_ROWS): the pieces of words that have ids of their own, after the pieces'.
    """
    space, grammar = tokenizer.piece_to_id("▁"), function_words("")
    keys = [] if whole_words is None else whole_words.astype("<u2").view("<u8").ravel().tolist()
    own_ids = dict(zip(keys, count(len(tokenizer))))

    def rows(word: str) -> bytes:
        if has_han(word):
            # The bar takes the mark of a word's start, which running Chinese does not have.
            pieces = tokenizer.encode("|" + word, out_type=str)
            ids = [id_ for piece in pieces for id_ in [tokenizer.piece_to_id(piece)] * len(piece)][-len(word) :]
            hashes = list(map(_hashes, word))
        else:
            folded = fold(word[:_LONGEST_WORD])
            ids = [id_ for id_ in tokenizer.encode(folded) if id_ != space] or [0]
            is_unit = word[0].isalnum() and folded not in grammar
            hashes = [_hashes(folded[:_STEM_LETTERS]) if is_unit else (0, 0)] * len(ids)
        if 1 < len(ids) <= WHOLE_WORD_ROWS and (own := own_ids.get(sum(map(lshift, ids, (0, 16, 32, 48))))):
            ids = [own] * len(ids)
        return b"".join([_ROW.pack(id_, *pair) for id_, pair in zip(ids, hashes, strict=False)])

    return Memo(rows, _CACHED_WORDS)


def _hashes(unit: str) -> tuple[int, int]:
    code = crc32(unit.encode())
    return code | 1, (code * 0x9E3779B1 >> 16) & 0xFFFFFFFF | 1


def unpack(rows: Iterable[bytes]) -> tuple[Codes, Codes, Codes]:
    """For each row its id and its unit's hash; and the hash of each pair of neighbouring units."""
    table = np.frombuffer(b"".join(rows), np.uint32).reshape(-1, 3)
    units = table[:, 1]
    return table[:, 0], units, units[:-1] * table[1:, 2]
