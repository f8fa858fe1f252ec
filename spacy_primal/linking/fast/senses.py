"""What the model keeps of each sense. A build stores these records in the KB, and a linker makes any it lacks."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Sequence
from functools import cache
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from msgspec import Struct

from spacy_primal._compute.arrays import FloatArray, unit
from spacy_primal._compute.blas import one_blas_thread
from spacy_primal.entries import RankedEntry, Sense
from spacy_primal.linking.fast.descriptions import describe
from spacy_primal.linking.fast.networks import BUNDLED_NETWORKS, Networks, load_networks, networks_fingerprint
from spacy_primal.linking.fast.shapes import DESCRIPTION_WORDS, FIT, NAME_WORDS, TOPIC
from spacy_primal.linking.fast.spelling import EDGE, MASK
from spacy_primal.linking.fast.word_vectors import WordVectors
from spacy_primal.linking.mentions.words import words_in
from spacy_primal.text import expression_key, has_han

TERMS = 24
"""How many of a description's terms are kept, to be matched with a text's words."""
SHORT_TERM_COUNT = 2**16
"""A kept term is its `term_hash` modulo this, which fits in two bytes."""
VECTOR_SCALE = 200
"""A vector of length 1 is multiplied by this and kept as bytes."""


class Traits(NamedTuple):
    """The single numbers of a description."""

    usage: float
    """The log of how often such a sense is meant, beside the other senses of its expression."""
    is_name: float
    """The probability that it is of a proper name."""
    typical: float
    """The cosine of its topic with that of the bare expression, apart from what all ordinary words share."""
    generality: float
    """How much of that shared topic it has: much for a general concept, little for a particular thing."""
    rarity: float
    """The rarity of its rarest word."""
    word_count: float
    term_count: float
    """How many different words it has, without the expression's own."""


_TRAITS = np.dtype([(name, "<f2") for name in Traits._fields])

SENSE = np.dtype([("vector", np.int8, TOPIC + FIT), ("terms", "<u2", TERMS), ("traits", _TRAITS)])
"""The topic and then the fit, the description's rarest terms, and its `Traits`.

An entry's first record is of its bare expression, which stands for the word's everyday meaning. Its senses follow.
"""

_LAYOUT = 1
"""Raise it when a change to this file changes the records, so that KBs' stored ones are made again."""

_LENGTHS = (4, 12, 24, DESCRIPTION_WORDS)
"""A description is filled up to the next of these, so that it is read with others and always in the same way."""

_WORDS_AT_ONCE = 1536
"""So many words of descriptions are read together, since their features then fit in a processor's cache."""


def sense_text(sense: Sense) -> str:
    """The start of the description, after the title if it does not say that itself."""
    description = sense.description[: 7 * DESCRIPTION_WORDS]
    text = f"{sense.title}: {description}" if sense.title and sense.title not in description else description
    return text[: 3 * DESCRIPTION_WORDS] if has_han(text[:DESCRIPTION_WORDS]) else text


def topics_of(records: np.ndarray) -> FloatArray:
    """The topics of some `SENSE` records, at length 1."""
    topics: FloatArray = records["vector"][:, :TOPIC] / np.float32(VECTOR_SCALE)
    return topics


class _Text(Struct, gc=False):
    """A description or an expression to read."""

    words: tuple[str, ...]
    name: tuple[str, ...]
    """The words that are masked in it, filled up with edges."""


def _first_words(text: str) -> tuple[str, ...]:
    return tuple(words_in(text)[:DESCRIPTION_WORDS])


class SenseReader:
    """Makes entries' `SENSE` records. A record depends on its sense and its expression alone."""

    def __init__(self, networks: Networks) -> None:
        self.networks = networks
        self.words = WordVectors(networks)
        self.fingerprint = _fingerprint(networks.fingerprint)
        """Stored records are of use only if they were made under the same."""

    @one_blas_thread()
    def __call__(self, entries: Sequence[RankedEntry]) -> list[bytes]:
        """The packed records of each entry."""
        if not entries:
            return []
        texts, starts = [], [0]
        for entry in entries:
            name = _first_words(expression_key(entry.expression))
            masked = (name + (EDGE,) * NAME_WORDS)[:NAME_WORDS]
            texts.append(_Text(name, masked))
            texts += [_Text(_first_words(sense_text(sense)) or name, masked) for sense in entry.senses]
            starts.append(len(texts))
        by_length = defaultdict(list)
        for number, text in enumerate(texts):
            by_length[_LENGTHS[bisect_left(_LENGTHS, len(text.words))]].append(number)
        records = np.zeros(len(texts), SENSE)
        for length, numbers in by_length.items():
            for start in range(0, len(numbers), _WORDS_AT_ONCE // length):
                some = numbers[start : start + _WORDS_AT_ONCE // length]
                records[some] = self._records([texts[number] for number in some], length)
        topics = topics_of(records)
        particular = self.particular(topics)
        of_expressions = particular[np.repeat(starts[:-1], np.diff(starts))]
        records["traits"]["typical"] = np.vecdot(particular, of_expressions)
        records["traits"]["generality"] = self._common_parts(topics)[:, 0, 0]
        return [records[start:stop].tobytes() for start, stop in pairwise(starts)]

    def particular(self, topics: FloatArray) -> FloatArray:
        """Topics without what those of all ordinary words share, at length 1."""
        return unit(topics - (self._common_parts(topics) @ self.networks.description.common_topics)[:, 0])

    def _common_parts(self, topics: FloatArray) -> FloatArray:
        """(topics, 1, common topics). Each product is taken alone, so that no batch changes how it is rounded."""
        return topics[:, None] @ self.networks.description.common_topics.T

    def _records(self, texts: list[_Text], length: int) -> np.ndarray:
        padded: list[str] = []
        for text in texts:
            padded += [EDGE, *text.words, *[EDGE] * (length + 1 - len(text.words))]
        words = self.words(padded).reshape(len(texts), -1)
        names = self.words([word for text in texts for word in text.name])["term"].reshape(len(texts), -1, 1)
        terms, rarities = words["term"].copy(), words["rarity"].copy()  # numpy is far quicker where they lie together
        is_word = terms > 0
        is_masked = (terms[:, None] == names).any(axis=1) & is_word
        is_kept = is_word & ~is_masked

        # Each term once, rarest first. The expression's own are left out, since every mention has them.
        first_places = (terms[:, :, None] == terms[:, None]).argmax(axis=2)
        is_term = is_kept & (first_places == np.arange(length + 2))
        rarest = np.argsort(np.where(is_term, -rarities, 1), axis=1, kind="stable")[:, :TERMS]
        records = np.zeros(len(texts), SENSE)
        records["terms"][:, : rarest.shape[1]] = np.take_along_axis(terms % SHORT_TERM_COUNT * is_term, rarest, axis=1)
        traits = records["traits"]
        traits["rarity"] = rarities.max(axis=1)
        traits["word_count"], traits["term_count"] = is_word.sum(axis=1), is_term.sum(axis=1)

        words[is_masked & is_kept.any(axis=1, keepdims=True)] = self.words([MASK])
        described = describe(self.networks.description, words)
        vectors = np.concatenate([described.topics, described.fits], axis=1)
        records["vector"] = np.rint(vectors * VECTOR_SCALE).clip(-127, 127)
        traits["usage"], traits["is_name"] = described.usage, described.is_name
        return records


def _fingerprint(of_networks: str) -> str:
    return f"{of_networks}-{_LAYOUT}"


def bundled_fingerprint() -> str:
    """That of `bundled_reader`, without loading it."""
    return _fingerprint(networks_fingerprint(BUNDLED_NETWORKS))


@cache
def bundled_reader() -> SenseReader:
    """The reader that all linkers and builds in a process share."""
    return SenseReader(load_networks(BUNDLED_NETWORKS))
