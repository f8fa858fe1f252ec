"""Each word as a record of all that the networks read of it."""

from collections.abc import Iterable
from math import exp, log1p
from struct import Struct

import numpy as np
from marisa_trie import Trie

from spacy_primal._compute.arrays import FloatArray
from spacy_primal._compute.memo import Memo
from spacy_primal.linking.fast.networks import Networks
from spacy_primal.linking.fast.shapes import LEAST_DISTANCE, ROLE, TOPIC
from spacy_primal.linking.fast.spelling import folded_word, spelled_vector, term_hash, vocabulary_form

WORD = np.dtype(
    [
        ("topic", np.float32, TOPIC),
        ("role", np.float32, ROLE),
        ("distance", np.float32),
        ("rarity", np.float32),
        ("term", np.uint32),
    ]
)
"""`distance` is how far the word puts its two sides apart: much for a full stop, little for an article."""

_pack_numbers = Struct("=ffI").pack
"""Packs the fields of a `WORD` that follow its two vectors."""

CACHED_WORDS = 60_000


class WordVectors:
    """Gives words their records, and keeps those of the words that it has met."""

    def __init__(self, networks: Networks) -> None:
        self._weights, self._pieces = networks.words, networks.pieces
        self._forms = Trie().frombytes(networks.words.forms.tobytes())
        self.cache: Memo[str, bytes] = Memo(self._record, CACHED_WORDS)
        """The records as bytes, which join many times faster than arrays with named fields."""

    def __call__(self, words: Iterable[str]) -> np.ndarray:
        """A `WORD` record for each word."""
        return np.frombuffer(bytearray().join(map(self.cache.__getitem__, words)), WORD)

    def shares(self, rarities: FloatArray) -> FloatArray:
        """How much of the training text a word of each rarity makes up."""
        commonest, total = self._weights.counts
        shares: FloatArray = commonest ** (1 - rarities) / total
        return shares

    def _record(self, word: str) -> bytes:
        """A word's `WORD` record. One that has no trained vector gets one from its piece embeddings."""
        weights, folded = self._weights, folded_word(word)
        row = self._forms.get(form := vocabulary_form(folded))
        if row is None:
            spelled = spelled_vector(self._pieces, form) * weights.piece_scale
            hidden = np.maximum(spelled.dot(weights.hidden) + weights.hidden_bias, 0)
            vector, rarity = hidden.dot(weights.outputs) + weights.outputs_bias, 1.0
            vector += np.concatenate([spelled, spelled[:ROLE]])
        else:
            vector, rarity = weights.codes[row].astype(np.float32), weights.rarities.item(row)
            vector *= weights.scales.item(row)
        role = vector[TOPIC:]
        if word[:1].isupper():
            role += weights.capital
        distance = LEAST_DISTANCE + log1p(exp(float(role.dot(weights.distance)) + weights.distance_bias.item()))
        return b"".join([vector.tobytes(), _pack_numbers(distance, rarity, term_hash(folded))])
