"""What the model reads from a word's spelling. Training and linking share it."""

import re
from enum import IntEnum
from zlib import crc32

import numpy as np

from spacy_primal._compute.arrays import FloatArray
from spacy_primal.embeddings.pieces import PieceEmbeddings
from spacy_primal.text import fold, has_han, without_surrogates

EDGE = ""
"""The word that stands before the start of a text and after its end."""

MASK = "<name>"
"""The word that stands for the expression in a description, so that no name can be learned by heart."""

TERM_COUNT = 2**20
"""How many values `term_hash` has."""

_LONGEST_WORD = 40
_STEM_LETTERS = 7
_DIGIT = re.compile(r"\d")


class Case(IntEnum):
    """What a mention's first letter says."""

    UNKNOWN = 0
    """Nothing: it opens a sentence, or its text or its script has no capitals."""
    LOWER = 1
    CAPITAL = 2


def folded_word(word: str) -> str:
    """As much of a word as is read, with case, width and Chinese script folded."""
    return without_surrogates(fold(word[:_LONGEST_WORD]))


def vocabulary_form(folded: str) -> str:
    """The form under which a folded word has a vector: with every digit as a zero."""
    return folded if folded.isalpha() else _DIGIT.sub("0", folded)


def term_hash(folded: str) -> int:
    """A number that the folded forms of one word mostly share, by which words are matched exactly. `EDGE` has 0."""
    stem = folded.removesuffix("s")[:_STEM_LETTERS]
    return 1 + crc32(stem.encode()) % (TERM_COUNT - 1) if folded else 0


def spelled_vector(pieces: PieceEmbeddings, form: str) -> FloatArray:
    """The sum of a word's piece embeddings, which stands for a word that has no vector of its own."""
    # The mark of a word's start is a piece of its own before Chinese, and running Chinese does not have it.
    ids = pieces.tokenizer.encode("|" + form)[2:] if has_han(form) else pieces.tokenizer.encode(form)
    vector: FloatArray = (
        pieces.scales.take(ids) @ pieces.codes.take(ids, axis=0) if ids else pieces.vectors(np.array(0))
    )
    return vector
