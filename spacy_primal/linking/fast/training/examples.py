"""Drawing batches of examples: a place in a text, and a description of what stands there."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from spacy_primal._compute.arrays import FloatArray, IntArray
from spacy_primal.linking.fast.spelling import Case
from spacy_primal.linking.fast.training.corpus import Corpus
from spacy_primal.linking.fast.training.vocabulary import Vocabulary

BATCH = 512
WINDOW = 20
"""How many words on each side of a mention are near it."""
WIDE_SAMPLE, WIDE_REACH = 40, 150
"""So many words, drawn from so far on each side, stand for the whole text."""

_DROPOUT = 0.1
"""The share of words that are left out, so that no example is learned by heart."""
_RIVALS_ROUNDED = 16
"""torch compiles a kernel for each shape that it meets, so batches come in few sizes."""
_EDGE, _MASK = 0, 1
_SIDES = np.array([-1, 1])[:, None]
_STEPS = np.arange(WINDOW)

Flags = NDArray[np.bool_]


class Batch(NamedTuple):
    """Examples, with words as numbers of the corpus's spellings."""

    window: IntArray
    """(examples, 2, WINDOW): the words to the left and to the right, nearest first."""
    wide: IntArray
    """(examples, WIDE_SAMPLE)"""
    own_terms: IntArray
    """The term of each mention's first word. Its repeats say nothing of its sense, and are not read."""
    case: IntArray | None
    """Each mention's `Case`. None where the place is no mention, and only the text's topic bears on the description."""
    descriptions: IntArray
    """(examples + rivals, words): each example's own description, and then the rivals'."""
    labels: IntArray
    """A number for each description, which is the same for two descriptions of one thing."""
    rival_of: IntArray
    """For each rival, the example whose expression has it as another sense."""


Task = Callable[[np.random.Generator], Batch]


class Examples:
    """Makes tasks, each of which draws batches of one kind from a corpus."""

    def __init__(self, corpus: Corpus, vocabulary: Vocabulary) -> None:
        self._corpus, self._vocabulary = corpus, vocabulary
        self._text_edges = np.flatnonzero(corpus.words == _EDGE)
        spellings = corpus.spellings
        self._is_word = np.array([word[:1].isalpha() for word in spellings])
        self._is_lower = np.array([word[:1].islower() for word in spellings])
        self._ends_sentence = np.array([word in ("", *".!?。！？") for word in spellings])
        self._ends_clause = self._ends_sentence | np.array([word in (*",;，；",) for word in spellings])
        lower = {word: number for number, word in enumerate(spellings) if word.islower()}
        self._lowered = np.array([lower.get(word.lower(), number) for number, word in enumerate(spellings)])
        self._place_of = np.full(len(corpus.descriptions), -1)
        """For each sense, a mention of it, or -1."""
        for mentions in corpus.mentions.values():
            self._place_of[mentions["sense"]] = mentions["first"]

    def linked(self, mentions: np.ndarray, evenness: float, sizes: tuple[int, ...]) -> Task:
        """Labelled mentions, against the other senses of their expressions.

        A sense with n mentions is drawn n ** (1 - evenness) times as often as a sense with one. In each batch the
        descriptions are cut to one of `sizes` words.
        """
        corpus = self._corpus
        draw = _drawing(np.bincount(mentions["sense"])[mentions["sense"]] ** -evenness)

        def task(random: np.random.Generator) -> Batch:
            drawn = mentions[draw(random)]
            entries, senses = drawn["entry"], drawn["sense"]
            starts = corpus.sense_starts[entries]
            others = corpus.sense_starts[entries + 1] - starts - 1
            place = starts + random.integers(others.clip(min=1))
            rivals = corpus.senses[np.where(corpus.senses[place] == senses, starts + others, place)]
            rival_of = np.flatnonzero(others)
            rival_of = rival_of[: len(rival_of) - len(rival_of) % _RIVALS_ROUNDED]
            labels = np.concatenate([senses, rivals[rival_of]])
            names = corpus.names[np.concatenate([entries, entries[rival_of]])]
            descriptions = self._described(random, labels, names, sizes)
            context = self._context(random, drawn["first"], drawn["stop"], self._place_of[rivals])
            return Batch(*context, descriptions, labels, rival_of)

        return task

    def missing_words(self, sources: list[str]) -> Task:
        """A word or a short phrase of unlabelled text, as its own description. Common words are drawn less often."""
        corpus = self._corpus
        places = np.concatenate(
            [np.arange(first, stop) for name in sources for first, stop, _ in corpus.texts[name].tolist()]
        )
        places = places[self._is_word[corpus.words[places]]]
        counts = self._vocabulary.counts[self._vocabulary.form_of].clip(min=100)
        draw = _drawing(counts[corpus.words[places]] ** -0.5)

        def task(random: np.random.Generator) -> Batch:
            first = places[draw(random)]
            phrases = corpus.words.take(first[:, None] + np.arange(3), mode="clip")
            longest = self._is_word[phrases].cumprod(axis=1).sum(axis=1)
            sizes = np.minimum(longest, random.choice([1, 2, 3], BATCH, p=[0.8, 0.12, 0.08]))
            phrases = np.where(np.arange(3) < sizes[:, None], self._lowered[phrases], _EDGE)
            labels = self._vocabulary.term_of[phrases[:, 0]]
            return Batch(*self._context(random, first, first + sizes), phrases, labels, first[:0])

        return task

    def subjects(self, source: str, skipped: int) -> Task:
        """Any place in an article after the first `skipped` words, with the description of the article's subject."""
        texts = self._corpus.texts[source]
        texts = texts[(texts["subject"] >= 0) & (texts["stop"] - texts["first"] > skipped + WINDOW)]
        draw = _drawing(np.sqrt(texts["stop"] - texts["first"]))

        def task(random: np.random.Generator) -> Batch:
            drawn = texts[draw(random)]
            earliest, subjects = drawn["first"] + skipped, drawn["subject"]
            first = random.integers(earliest, drawn["stop"])
            window, wide, own_terms, _ = self._context(random, first, first + 1, earliest=earliest)
            descriptions = self._described(random, subjects, np.zeros((BATCH, 1), np.int64), (24, 48))
            return Batch(window, wide, own_terms, None, descriptions, subjects, first[:0])

        return task

    def _described(
        self, random: np.random.Generator, senses: IntArray, names: IntArray, sizes: tuple[int, ...]
    ) -> IntArray:
        """The descriptions with their names masked, cut at random, since KBs describe at any length."""
        words = self._corpus.descriptions[senses, : random.choice(sizes)]
        lengths = np.count_nonzero(words, axis=1)
        terms = self._vocabulary.term_of
        is_name = (terms[words][:, :, None] == terms[names[:, None]]).any(axis=2) & (words != _EDGE)
        is_name[is_name.sum(axis=1) == lengths] = False
        words = np.where(is_name, _MASK, words)
        # Some long descriptions lose their first words, and some of any length keep only a few.
        dropped = random.integers(8, size=len(words)) * (random.random(len(words)) < 0.3) * (lengths > 15)
        kept = np.where(random.random(len(words)) < 0.15, random.integers(4, 12, len(words)), lengths - dropped)
        steps = np.arange(words.shape[1])
        words = np.take_along_axis(words, (dropped[:, None] + steps).clip(max=steps[-1]), axis=1)
        is_read = (random.random(words.shape) > _DROPOUT) | (lengths < 6)[:, None]
        return np.where(is_read & (steps < np.minimum(kept, lengths - dropped)[:, None]), words, _EDGE)

    def _context(
        self,
        random: np.random.Generator,
        first: IntArray,
        stop: IntArray,
        distractions: IntArray | None = None,
        earliest: IntArray | None = None,
    ) -> tuple[IntArray, IntArray, IntArray, IntArray]:
        """The first fields of a `Batch`.

        Some examples keep only their sentence or clause. Beside some of those stands the text from around a place in
        `distractions`, or any other, so that the networks learn how far a mention's own context reaches.
        """
        words = self._corpus.words

        def some(share: float) -> Flags:
            return (random.random(BATCH) < share)[:, None, None]

        text = self._text_edges.searchsorted(first)
        low = self._text_edges[text - 1] + 1 if earliest is None else earliest
        high = self._text_edges[text]
        places = np.stack([first - 1, stop], axis=1)[:, :, None] + _SIDES * _STEPS
        inside = (places >= low[:, None, None]) & (places < high[:, None, None])
        window = np.where(inside, words.take(places, mode="clip"), _EDGE)
        is_first = self._ends_sentence[window[:, 0, 0]]

        # Half of the examples are cut at the end of their sentence or clause, and some of those get other text there.
        is_end = np.where(some(0.3), self._ends_clause[window], self._ends_sentence[window])
        reach = np.where(is_end.any(axis=2), is_end.argmax(axis=2), WINDOW)[:, :, None]
        is_cut, is_joined = some(0.5), some(0.4)
        # A sentence keeps its own full stop, and the one before it only if other text stands there.
        beyond = _STEPS - reach - ((_SIDES > 0) | is_joined)
        others = np.roll(first, 1)
        if distractions is not None:
            others = np.where(distractions >= 0, distractions, others)
        other_text = words.take(others[:, None, None] + _SIDES * (beyond - 5), mode="clip")
        window = np.where(is_cut & (beyond >= 0), np.where(is_joined, other_text, _EDGE), window)
        is_query = is_cut & ~is_joined & some(0.25)  # it keeps up to five words on each side
        window = np.where(is_query & (random.integers(1, 6, (BATCH, 2, 1)) <= _STEPS), _EDGE, window)

        # The wide context is a sample of the words around, or the window itself where the text is cut or short.
        low, high = np.maximum(low, first - WIDE_REACH), np.minimum(high, stop + WIDE_REACH)
        far = random.integers(low[:, None], high[:, None], (BATCH, WIDE_SAMPLE))
        wide = np.where((far >= first[:, None]) & (far < stop[:, None]), _EDGE, words[far])
        wide = np.where(is_cut[:, 0] | (high - low < WIDE_SAMPLE)[:, None], window.reshape(BATCH, -1), wide)

        # Some words are left out, and some examples are put in lower case, as people type queries.
        window = np.where((random.random(window.shape) < _DROPOUT) & self._is_word[window], _EDGE, window)
        own, uncased = words[first], some(0.15)
        case = np.select(
            [uncased[:, 0, 0], self._is_lower[own], (self._vocabulary.capital_of[own] > 0) & ~is_first],
            [Case.UNKNOWN, Case.LOWER, Case.CAPITAL],
            Case.UNKNOWN,
        )
        return np.where(uncased, self._lowered[window], window), wide, self._vocabulary.term_of[own], case


def _drawing(weights: FloatArray) -> Callable[[np.random.Generator], IntArray]:
    """Draws a batch of indexes in proportion to the weights."""
    totals = weights.cumsum(dtype=np.float64)
    return lambda random: totals.searchsorted(random.random(BATCH) * totals[-1])
