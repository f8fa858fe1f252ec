"""The default context model. It weighs named signals twice: for each sense, and then for any link at all."""

from array import array
from collections import defaultdict
from collections.abc import Iterator, Sequence
from math import exp, log
from operator import mul
from typing import NamedTuple

import numpy as np

from spacy_primal._compute.arrays import FloatArray
from spacy_primal._compute.memo import Memo
from spacy_primal.kb.store import KnowledgeBase
from spacy_primal.linking.context import ContextModel, ContextOptions, Odds, prior_odds
from spacy_primal.linking.entry_cache import EntryCache
from spacy_primal.linking.fast.entry_signals import EntrySignals, SenseSignals, entry_signals
from spacy_primal.linking.fast.field import SAMPLED_ENTRIES, Field, field_of
from spacy_primal.linking.fast.senses import SENSE, SenseReader, bundled_reader
from spacy_primal.linking.fast.surroundings import Stretch, Surroundings, read_surroundings
from spacy_primal.linking.fast.text_signals import LinkSignals, TextSignals, text_signals, word_weights
from spacy_primal.linking.fast.weights import Weights, bundled_weights
from spacy_primal.linking.mentions.candidates import CACHED_ENTRIES, Candidates
from spacy_primal.linking.mentions.passage import Mention, Passage
from spacy_primal.linking.mentions.words import split_words
from spacy_primal.linking.space.model import SpaceModel, WithSpace

CORE_WORDS, MARGIN_WORDS = 200, 70
"""In a long text, the mentions that start in one run of core words are read together, with a margin on each side."""

_CACHED_LANGUAGES = 16


class Signals(NamedTuple):
    """All that the model reads of one mention, before it is weighed."""

    senses: dict[str, FloatArray]
    """By name, a number for each sense."""
    link: dict[str, float]
    """By name, what speaks for any link, but for `fit`, which depends on the weights."""


class _Entry(NamedTuple):
    """What is known of a mention's entry before its text is read."""

    records: bytes
    scores: bytes
    """The weighed `SenseSignals` of each record, as doubles."""
    size: int
    link_score: float
    """The weighed `EntrySignals`."""


class Reading(NamedTuple):
    """What the model reads from a stretch of text."""

    around: Surroundings
    signals: TextSignals
    told: list[float]
    """For each mention, how much the text's other words tell. It is 0 where there are none."""
    field_scores: list[float]
    """For each mention, the sum of the words' `Field.log_ratios`, by how much they tell."""
    field: Field


class FastContext:
    """A `ContextModel`. A text's odds do not depend on the other texts in its batch.

    Args:
        kb: The KB whose entries will be weighed.
        weights: What each signal counts for.
        reader: The networks, where they are not the bundled ones.
    """

    def __init__(self, kb: KnowledgeBase, weights: Weights, reader: SenseReader | None = None) -> None:
        self.weights = weights
        self.reader = reader or bundled_reader()
        self._kb = kb
        self._text_weights, self._sense_weights, self._entry_weights, self._link_weights = (
            [weights[name] for name in signals._fields]
            for signals in (TextSignals, SenseSignals, EntrySignals, LinkSignals)
        )
        self.records = EntryCache(self._find_records)
        """Each entry's `SENSE` records."""
        self._entries: Memo[Candidates, _Entry] = Memo(self._entry, 2 * CACHED_ENTRIES)
        self._fields: Memo[str, Field] = Memo(self._field, _CACHED_LANGUAGES)

    def _find_records(self, wanted: Sequence[Candidates]) -> list[bytes]:
        return self.reader([candidates.entry for candidates in wanted])

    def _field(self, language: str) -> Field:
        return field_of(self._kb.tables.sample(language, SAMPLED_ENTRIES), self.reader)

    def _entry_signals(self, candidates: Candidates, records: bytes) -> tuple[EntrySignals, list[SenseSignals]]:
        key = candidates.key
        return entry_signals(candidates, records, not (key.isascii() and key.isalpha()) and len(split_words(key)[0]) > 1)

    def _entry(self, candidates: Candidates) -> _Entry:
        (records,) = self.records.of([candidates])
        entry, senses = self._entry_signals(candidates, records)
        scores = array("d", [0, *[sum(map(mul, self._sense_weights, sense)) for sense in senses]])
        return _Entry(records, scores.tobytes(), len(scores), sum(map(mul, self._entry_weights, entry)))

    def read(self, stretch: Stretch) -> Reading:
        """Compare the senses of a stretch's mentions with its text."""
        entries = [self._entries[mention.candidates] for mention in stretch.mentions]
        around = read_surroundings(self.reader.networks.context, self.reader.words, stretch)
        weights = word_weights(around)
        records = np.frombuffer(b"".join([entry.records for entry in entries]), SENSE)
        signals = text_signals(around, records, [entry.size for entry in entries], weights)
        field = self._fields[stretch.mentions[0].candidates.name[1]]
        field_scores = weights @ field.log_ratios.take(around.words["term"])
        return Reading(around, signals, np.add.reduce(weights, axis=1).tolist(), field_scores.tolist(), field)

    def odds(self, passages: Sequence[Passage], further: Sequence[FloatArray] = ()) -> list[Odds]:
        """See `ContextModel`. `further` has, for each mention, what other signals add to its senses' scores."""
        mentions = [mention for passage in passages for mention in passage.mentions]
        if len(passages) > 1:  # records are quicker to find for many entries at once
            self.records.of([mention.candidates for mention in mentions])
        added = dict(zip(mentions, further, strict=False))
        odds: dict[Mention, Odds] = {}
        for passage in passages:
            for stretch in stretches(passage):
                odds.update(zip(stretch.mentions, self._odds(stretch, added), strict=True))
        return [odds[mention] for mention in mentions]

    def _odds(self, stretch: Stretch, added: dict[Mention, FloatArray]) -> Iterator[Odds]:
        reading = self.read(stretch)
        entries = [self._entries[mention.candidates] for mention in stretch.mentions]
        scores = np.dot(self._text_weights, reading.signals)
        scores += np.frombuffer(b"".join([entry.scores for entry in entries]))
        if added:
            scores += np.concatenate([np.append(0, added[mention]) for mention in stretch.mentions])
        flat, start, focus = np.exp(scores).tolist(), 0, reading.field.focus
        fit_weight, everyday_weight, narrow_weight, field_weight = self._link_weights
        for mention, entry, told, field_score in zip(
            stretch.mentions, entries, reading.told, reading.field_scores, strict=True
        ):
            everyday, senses = flat[start], flat[start + 1 : (start := start + entry.size)]
            if told:
                total = sum(senses)
                link_score = entry.link_score + fit_weight * log(total / len(senses)) + everyday_weight * log(everyday)
                link_score += focus * (narrow_weight * told + field_weight * field_score) / (told + 1)
                yield Odds(senses, total * exp(-link_score))
            else:
                yield prior_odds(mention.candidates.priors)

    def signals(self, passage: Passage) -> list[Signals]:
        """What `odds` weighs, for each mention of a passage."""
        found = {}
        self.records.of([mention.candidates for mention in passage.mentions])
        for stretch in stretches(passage):
            reading, start = self.read(stretch), 0
            for mention, told, field_score in zip(stretch.mentions, reading.told, reading.field_scores, strict=True):
                entry, senses = self._entry_signals(mention.candidates, self._entries[mention.candidates].records)
                text = np.array([signal[start : start + 1 + len(senses)] for signal in reading.signals])
                start += 1 + len(senses)
                focus = reading.field.focus / (told + 1)
                link = LinkSignals(0, float(self._text_weights @ text[:, 0]), focus * told, focus * field_score)
                names = TextSignals._fields + SenseSignals._fields
                found[mention] = Signals(
                    dict(zip(names, [*text[:, 1:], *np.array(senses).T], strict=True)), entry._asdict() | link._asdict()
                )
        return [found[mention] for mention in passage.mentions]


def stretches(passage: Passage) -> list[Stretch]:
    """The ranges of words in which a passage's mentions are read. Each has entries of one language."""
    size = len(passage.words)
    core_words = size if size <= CORE_WORDS + MARGIN_WORDS else CORE_WORDS
    groups = defaultdict(list)
    for mention in passage.mentions:
        groups[mention.first // core_words, mention.candidates.name[1]].append(mention)
    found = []
    for (core, _), mentions in groups.items():
        stop = min(max((core + 1) * core_words + MARGIN_WORDS, *[mention.stop for mention in mentions]), size)
        start = max(min(core * core_words, size - core_words) - MARGIN_WORDS, 0)
        found.append(Stretch(passage, start, stop, mentions))
    return found


def load(kb: KnowledgeBase, options: ContextOptions) -> ContextModel:
    """The model, for the registry. A semantic space, if there is one, is a further signal."""
    model = FastContext(kb, bundled_weights("fast"))
    return model if options.space is None else WithSpace(model, SpaceModel(kb, options))
