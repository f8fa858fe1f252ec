"""The default context model: static embeddings and shared terms, on numpy alone."""

from collections import defaultdict
from collections.abc import Sequence
from functools import partial
from itertools import accumulate
from math import ceil
from typing import NamedTuple

import numpy as np

from spacy_primal._compute.arrays import FloatArray, IntArray
from spacy_primal._compute.memo import Memo
from spacy_primal.kb.store import KnowledgeBase
from spacy_primal.linking.context import ContextModel, ContextOptions
from spacy_primal.linking.entry_cache import EntryCache
from spacy_primal.linking.fast.profiles import PROFILE, VECTOR_SCALE, profile
from spacy_primal.linking.fast.tables import MEANING, TOPIC, bundled_tables
from spacy_primal.linking.fast.units import EDGE, ROW_BYTES, Codes, unpack
from spacy_primal.linking.mentions.passage import Mention, Passage
from spacy_primal.linking.space.model import SpaceModel, WithSpace
from spacy_primal.text import has_han

NEAR_WORDS = 4
"""How many words on each side of a mention are near it."""

STRETCH_WORDS = 1000
"""A longer text is read in equal stretches of at most this many words, each as a document of its own."""

ONLY_NAMES = -3.5
"""The evidence against senses that are all proper names, where the text has an everyday word. It is set by hand."""

SPECIAL_WORD = 1.0
"""The evidence for the senses of a term or name that is no everyday word, and seldom means more. Also set by hand."""


class Weights(NamedTuple):
    """What each signal counts for. `python -m benchmarks.linking_weights` fits them."""

    near: float
    """The cosines of the description with the words near the mention, by meaning and by topic."""
    wide: float
    """The same with the whole text. The other mentions are part of that text."""
    neighbours: float
    """How well it fits between the word before and the word after."""
    host: float
    """Its cosine with the rest of a Chinese word of which the mention is a part."""
    terms: float
    """The rare words, characters and pairs of them that it shares with the text."""
    phrase: float
    """Whether it has the units right beside the mention, or the same pairs of them with the expression."""
    typical: float
    """Its cosine with the expression itself."""
    bias: float
    """What the signals come to for a sense that the KB lacks, negated."""


WEIGHTS = Weights(0.5, 2.15, 1.3, 2.95, 7.77, 2.12, 1.98, -1.81)

# In blocks of TOPIC columns: the whole text's meaning (two blocks) and topic, then the near words'.
_SAME_PART = np.equal.outer(*2 * [np.array([0, 0, 1, 2, 2, 3])]).astype(np.float32)
_WEAK = 0.5
"""Added to a squared length, so that a few light words ("this is the") do not count as a whole context."""
_FLOOR = 0.003
_PROBED_EDGES, _PROBED_ROWS = np.array([4, 4, 4, 5, 5, 5]), np.array([[-2], [-1], [0], [1], [2], [3]])
"""The three rows before a mention and the three after it, as rows of `_places` and distances from them."""
_IN_HOST = 2


def strength(other_words: int) -> float:
    """How much the signals that are not about particular words count. With no other words, the prior decides."""
    return other_words / (other_words + 1)


class FastContext:
    """A `ContextModel`. A text's scores do not depend on the other texts in its batch."""

    def __init__(self, weights: Weights = WEIGHTS) -> None:
        self._weights = weights
        self._tables = bundled_tables()
        self._profiles = EntryCache(partial(profile, self._tables))
        self._hosts: Memo[str, FloatArray] = Memo(self._host, 20_000)
        # The weights of a profile's traits, by `Candidates.capital`. Those about case are log-likelihoods already.
        self._traits = np.array(
            [
                [0, 0, 0, ONLY_NAMES, weights.typical, SPECIAL_WORD],
                [1, 0, 0, 0, weights.typical, SPECIAL_WORD],
                [0, 0, 0, ONLY_NAMES, 0, SPECIAL_WORD],  # _IN_HOST: a part of a word need not mean what it does alone
                [0, 1, ONLY_NAMES, 0, weights.typical, SPECIAL_WORD],
            ],
            np.float32,
        )
        self._lengths = np.array(3 * [weights.wide] + 3 * [weights.near], np.float32)

    def evidence(self, passages: Sequence[Passage]) -> FloatArray:
        """See `ContextModel`."""
        profiles = self._profiles.of([mention.candidates for passage in passages for mention in passage.mentions])
        scores = []
        end = 0
        for passage in passages:
            own = profiles[end : (end := end + len(passage.mentions))]
            if len(passage.words) > STRETCH_WORDS:
                scores += self._score_stretches(passage, own)
            elif own:
                scores.append(self._score(passage, 0, len(passage.words), passage.mentions, own))
        return scores[0] if len(scores) == 1 else np.concatenate(scores)

    def _score_stretches(self, passage: Passage, profiles: list[bytes]) -> list[FloatArray]:
        """The scores of each mention of a long text."""
        total = len(passage.words)
        size = ceil(total / ceil(total / STRETCH_WORDS))
        stretches = defaultdict(list)
        for number, mention in enumerate(passage.mentions):
            stretches[mention.first // size].append(number)
        scores = {}
        for stretch, numbers in stretches.items():
            mentions = [passage.mentions[number] for number in numbers]
            start = max(stretch * size - NEAR_WORDS, 0)
            stop = min(max((stretch + 1) * size, *(mention.stop for mention in mentions)) + NEAR_WORDS, total)
            flat = self._score(passage, start, stop, mentions, [profiles[number] for number in numbers])
            end = 0
            for number, mention in zip(numbers, mentions, strict=True):
                scores[number] = flat[end : (end := end + len(mention.candidates.priors))]
        return [scores[number] for number in range(len(profiles))]

    def _score(
        self, passage: Passage, start: int, stop: int, mentions: list[Mention], profiles: list[bytes]
    ) -> FloatArray:
        """The scores of the senses of mentions that lie in a range of words."""
        rows = list(map(self._tables.rows.__getitem__, passage.words[start:stop]))
        pieces, units, pairs = unpack([EDGE, *rows, EDGE])
        places, hosts = _places(passage, start, rows, mentions)
        queries = self._queries(pieces, places)
        for number, rest in hosts:
            queries[number, :MEANING] += self._hosts[rest]

        senses = np.frombuffer(b"".join(profiles), PROFILE)
        owners = np.arange(len(mentions)).repeat(places[6])
        scores = np.vecdot(senses["vector"].astype(np.float32), queries.take(owners, axis=0))
        beside = units.take(places[_PROBED_EDGES] + _PROBED_ROWS, mode="clip")
        probes = np.concatenate([pairs.take(places[4:6]), beside])
        scores += self._term_scores(senses, np.concatenate([units, pairs]), probes.take(owners, axis=1))
        others = len(rows) - min(mention.stop - mention.first for mention in mentions)
        traits = np.vecdot(senses["traits"], self._traits.take(places[7].take(owners), axis=0))
        result: FloatArray = scores + (traits + self._weights.bias) * strength(others)
        return result

    def _queries(self, pieces: Codes, places: IntArray) -> FloatArray:
        """(mentions, MEANING + TOPIC): the weighted sum of all that a sense's vector is compared with."""
        tables = self._tables
        # numpy adds down the rows one number at a time, so pairs of numbers take half as long.
        sums = tables.embed(pieces).view(np.complex64).cumsum(axis=0).view(np.float32)
        far_left, left, right, far_right = sums.take(places[:4], axis=0)
        own = right - left
        blocks = np.concatenate([sums[-1] - own, far_right - far_left - own], axis=1).reshape(len(own), 6, TOPIC)
        blocks *= (self._lengths / np.sqrt(np.vecdot(blocks, blocks) @ _SAME_PART + _WEAK))[:, :, None]
        queries, near = blocks.reshape(len(own), 2, -1).transpose(1, 0, 2)
        between = tables.slots.take(tables.after.take(pieces.take(places[1])), axis=0)
        between += tables.slots.take(tables.before.take(pieces[1:].take(places[2])), axis=0)
        queries += near
        queries[:, :MEANING] += self._weights.neighbours * between
        result: FloatArray = queries / VECTOR_SCALE
        return result

    def _host(self, rest: str) -> FloatArray:
        vector = self._tables.embed(unpack([self._tables.rows[rest]])[0]).sum(axis=0)[:MEANING]
        result: FloatArray = vector * (self._weights.host / VECTOR_SCALE / np.sqrt(vector @ vector + 0.01))
        return result

    def _term_scores(self, senses: np.ndarray, in_text: Codes, probes: Codes) -> FloatArray:
        """`probes` is (any, senses): the terms right beside each sense's mention."""
        terms, strengths = senses["terms"], senses["strengths"].astype(np.float32)
        present = np.zeros(1 << 16, np.bool_)
        present[in_text >> 16] = True
        shared = np.vecdot(present.take(terms), strengths) / (255 * len(in_text) ** 0.45)
        phrases = np.vecdot((terms == (probes >> 16).astype(np.uint16)[:, :, None]).any(axis=0), strengths)
        # The root lets the first shared term count most.
        overlap = np.sqrt(_FLOOR + shared) - _FLOOR**0.5
        result: FloatArray = self._weights.terms * overlap + self._weights.phrase / 255 * phrases
        return result


def _places(
    passage: Passage, start: int, rows: list[bytes], mentions: list[Mention]
) -> tuple[IntArray, list[tuple[int, str]]]:
    """(8, mentions), and the rest of the word for each mention that is only a part of one.

    The first six are counts of rows: up to the near words, the mention's words, their end, the near words' end,
    and the mention's own start and end. Then come the number of senses, and `Candidates.capital` or _IN_HOST.
    """
    words, starts = passage.words, passage.starts
    counts = [0] * NEAR_WORDS + [size // ROW_BYTES for size in accumulate(map(len, rows), initial=0)]
    counts += counts[-1:] * NEAR_WORDS
    places: list[int] = []
    hosts = []
    for number, mention in enumerate(mentions):
        first, stop, candidates = mention.first, mention.stop, mention.candidates
        left = inner_left = counts[first - start + NEAR_WORDS]
        right = inner_right = counts[stop - start + NEAR_WORDS]
        kind = candidates.capital
        lead, end = mention.start - starts[first], mention.end - starts[stop - 1]
        if lead > 0 or end < len(words[stop - 1]):
            head, tail = words[first][: max(lead, 0)], words[stop - 1][end:]
            if has_han(head + tail):  # only Chinese has a row for each character
                inner_left, inner_right = min(left + len(head), right), max(right - len(tail), left)
                hosts.append((number, head + tail))
                kind = _IN_HOST
        far_left, far_right = counts[first - start], counts[stop - start + 2 * NEAR_WORDS]
        places += (far_left, left, right, far_right, inner_left, inner_right, len(candidates.priors), kind)
    return np.array(places).reshape(-1, 8).T, hosts


def load(kb: KnowledgeBase, options: ContextOptions) -> ContextModel:
    """The model, for the registry. A semantic space, if there is one, is a further signal."""
    if options.space is None:
        return FastContext()
    return WithSpace(FastContext(), SpaceModel(kb, options))
