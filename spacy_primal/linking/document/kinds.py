"""Telling people, places and organizations from other things, by their descriptions and their types."""

import re
from functools import cache
from typing import NamedTuple

import numpy as np
import safetensors.numpy

from spacy_primal._compute.arrays import FloatArray
from spacy_primal._compute.blas import one_blas_thread
from spacy_primal._compute.memo import Memo
from spacy_primal.embeddings.pieces import PieceEmbeddings, bundled_pieces
from spacy_primal.entries import Sense
from spacy_primal.kb.related import EntitiesById
from spacy_primal.kb.store import KnowledgeBase
from spacy_primal.linking.mentions.name_words import BUNDLED_KINDS
from spacy_primal.text import expression_key, without_surrogates

READ_PIECES = 40

_CACHED_SENSES = 30_000
_READ_CHARACTERS = 300
_READ_TYPES = 8
_BRACKETS = re.compile(r"[(（][^()（）]*[)）]")
_CAMEL_HUMP = re.compile(r"(?<=[a-z])(?=[A-Z])|_")


class Kind(NamedTuple):
    """A number for each kind of thing, such as the probability that an entity is one."""

    person: float
    place: float
    organization: float
    other: float


class KindWeights(NamedTuple):
    """A convolution over a text's piece embeddings, pooled by attention."""

    filters: FloatArray
    positions: FloatArray
    attention: FloatArray
    outputs: FloatArray


@cache
def _bundled_weights() -> KindWeights:
    arrays = safetensors.numpy.load_file(BUNDLED_KINDS)
    return KindWeights(*(arrays[name] for name in KindWeights._fields))


def read_pieces(pieces: PieceEmbeddings, text: str) -> list[int]:
    """The pieces that the network reads. Brackets after a name hold dates and sounds, and would fill them up."""
    start = without_surrogates(_BRACKETS.sub("", text[:_READ_CHARACTERS]))
    ids: list[int] = pieces.tokenizer.encode(expression_key(start))
    return ids[:READ_PIECES]


@one_blas_thread()
def _scores(text: str) -> FloatArray:
    """The log-odds of each kind. They are all 0 for an empty text."""
    pieces, weights = bundled_pieces(), _bundled_weights()
    if not (ids := read_pieces(pieces, text)):
        return np.zeros(len(Kind._fields), np.float32)
    vectors = np.zeros((len(ids) + 2, pieces.codes.shape[1]), np.float32)
    vectors[1:-1] = pieces.vectors(np.array(ids))
    triples = np.concatenate([vectors[:-2], vectors[1:-1], vectors[2:]], axis=1)
    features = np.maximum(triples @ weights.filters + weights.positions[: len(ids)], 0)
    scores: FloatArray = _softmax(features @ weights.attention) @ features @ weights.outputs
    return scores


def _softmax(scores: FloatArray) -> FloatArray:
    odds = np.exp(scores - scores.max())
    shares: FloatArray = odds / odds.sum()
    return shares


def kind_of_text(text: str) -> Kind:
    """What a description or a single noun describes."""
    return Kind(*_softmax(_scores(text)).tolist())


def type_words(type_: str) -> str:
    """A type in plain lower-case words: `http://dbpedia.org/ontology/SoccerClub` is "soccer club"."""
    return expression_key(_CAMEL_HUMP.sub(" ", re.split("[/#:]", type_)[-1]))


class Kinds:
    """The kinds of a KB's senses."""

    def __init__(self, kb: KnowledgeBase) -> None:
        self._kb = kb
        self._known: Memo[tuple[str, tuple[str, ...]], Kind] = Memo(self._kind, _CACHED_SENSES)
        self._type_names: Memo[str, str] = Memo(self._type_name, _CACHED_SENSES)

    def __call__(self, sense: Sense) -> Kind:
        """The probability of each kind. They are equal where the KB says nothing of the sense."""
        return self._known[sense.description, sense.types]

    def type_names(self, sense: Sense) -> list[str]:
        """The sense's types in plain words, less those that are only a code such as Q5."""
        return list(filter(None, map(self._type_names.__getitem__, sense.types)))

    def _type_name(self, type_: str) -> str:
        if entity := EntitiesById(self._kb, [type_]).get(type_, "en"):
            return expression_key(entity.name)
        words = type_words(type_)
        return "" if any(map(str.isdigit, words)) else words

    def _kind(self, stated: tuple[str, tuple[str, ...]]) -> Kind:
        description, types = stated
        scores = _scores(description)
        if names := list(filter(None, map(self._type_names.__getitem__, types[:_READ_TYPES]))):
            # A description still has a say, since a type may be a topic or as vague as "agent".
            scores = scores / 2 + 2 * np.mean([_scores(name) for name in names], axis=0)
        return Kind(*_softmax(scores).tolist())
