"""The default context model. It weighs named signals twice: for each sense, and then for any link at all."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import repeat
from math import exp, log
from operator import mul
from typing import NamedTuple

import numpy as np
from msgspec import Struct

from spacy_primal._compute.arrays import FloatArray
from spacy_primal._compute.blas import one_blas_thread
from spacy_primal._compute.memo import Memo
from spacy_primal.kb.store import KnowledgeBase
from spacy_primal.linking.context import ContextModel, ContextOptions, Odds, prior_odds
from spacy_primal.linking.document.kinds import Kinds
from spacy_primal.linking.entry_cache import EntryCache
from spacy_primal.linking.fast.entry_signals import TITLE_MARKS, EntrySignals, SenseSignals, entry_signals
from spacy_primal.linking.fast.field import SAMPLED_ENTRIES, Field, FieldSignals, field_of
from spacy_primal.linking.fast.label_signals import NO_EFFECT, LabelModel, contexts_of
from spacy_primal.linking.fast.name_parts import NameParts
from spacy_primal.linking.fast.senses import SENSE, SenseReader, bundled_reader
from spacy_primal.linking.fast.surroundings import Stretch, Surroundings, read_surroundings
from spacy_primal.linking.fast.text_signals import TextSignals, text_signals
from spacy_primal.linking.fast.weights import Weights, bundled_weights
from spacy_primal.linking.mentions.candidates import CACHED_ENTRIES, Candidates
from spacy_primal.linking.mentions.passage import Mention, Passage
from spacy_primal.linking.space.model import SpaceModel, WithSpace

CORE_WORDS, MARGIN_WORDS = 200, 70
"""In a long text, the mentions that start in one run of core words are read together, with a margin on each side."""

_CACHED_LANGUAGES = 16


class FitSignals(NamedTuple):
    """How well an entry suits a text, which speaks for or against any link."""

    fit: float
    """The log of the senses' mean odds, by all of their signals."""
    everyday_fit: float
    """How well the bare word suits the sentence: its everyday meaning is the rival that a KB may lack."""
    everyday_topic: float
    """How well the bare word suits the whole text."""


class Signals(NamedTuple):
    """All that the model reads of one mention, before it is weighed."""

    senses: dict[str, FloatArray]
    """By name, a number for each sense."""
    link: dict[str, float]
    """By name, what speaks for any link. `fit` is 0, since it depends on the weights."""
    has_context: bool
    """Whether the text has other words. If not, the prior decides."""
    context: bytes = b""
    """The mention's context, as a label of it would keep it."""


class _Entry(Struct, frozen=True, gc=False):
    """What is known of a mention's entry before its text is read."""

    records: bytes
    """Its `SENSE` records. numpy joins bytes many times faster than arrays with named fields."""
    scores: tuple[float, ...]
    """The weighed `SenseSignals` of each record, with 0 for that of the bare expression."""
    link_score: float
    """The weighed `EntrySignals`."""
    specialness: float
    """See `EntryReading`."""


class FastContext:
    """A `ContextModel`. A text's odds do not depend on the other texts in its batch.

    Args:
        kb: The KB whose entries will be weighed.
        weights: What each signal counts for. They are shifted by what the KB has learned from labelled mentions.
        reader: The networks, where they are not the bundled ones.
    """

    def __init__(self, kb: KnowledgeBase, weights: Weights, reader: SenseReader | None = None) -> None:
        self.reader = reader or bundled_reader()
        self._labels = LabelModel.of(kb, self.reader.fingerprint, weights)
        self.weights = weights = self._labels.weights if self._labels else weights
        self._kb = kb
        self._has_records = kb.tables.sense_vectors_fingerprint() == self.reader.fingerprint
        self._text_weights, self._sense_weights, self._entry_weights, self._fit_weights, self._field_weights = (
            [weights[name] for name in signals._fields]
            for signals in (TextSignals, SenseSignals, EntrySignals, FitSignals, FieldSignals)
        )
        self.records = EntryCache(self._find_records)
        """Each entry's `SENSE` records."""
        self._entries: Memo[tuple[Candidates, bool], _Entry] = Memo(self._entry, 2 * CACHED_ENTRIES)
        self._fields: Memo[str, Field] = Memo(self._field, _CACHED_LANGUAGES)
        self.name_parts = NameParts(self.reader.words, Kinds(kb), self._fields)

    def _find_records(self, wanted: Sequence[Candidates]) -> list[bytes]:
        stored = [self._kb.tables.sense_vectors(*each.name) if self._has_records else b"" for each in wanted]
        lacking = [at for at, each in enumerate(wanted) if len(stored[at]) != (len(each.priors) + 1) * SENSE.itemsize]
        if lacking:
            for at, records in zip(lacking, self.reader([wanted[at].entry for at in lacking]), strict=True):
                stored[at] = records
        return stored

    def _field(self, language: str) -> Field:
        return field_of(self._kb.tables.sample(language, SAMPLED_ENTRIES), self.reader)

    def _without_labels(self, candidates: Candidates) -> Candidates:
        return self._labels.without_counts(candidates) if self._labels else candidates

    def _entry(self, form: tuple[Candidates, bool]) -> _Entry:
        candidates, in_title_marks = self._without_labels(form[0]), form[1]
        (records,) = self.records.of([candidates])
        link, senses, specialness = entry_signals(candidates, records, in_title_marks, self._kb.info.entries)
        scores = (0.0, *[_weighed(self._sense_weights, sense) for sense in senses])
        return _Entry(records, scores, _weighed(self._entry_weights, link), specialness)

    def _read(self, stretch: Stretch) -> tuple[list[_Entry], TextSignals, list[FieldSignals | None], Surroundings]:
        """Compare the senses of a stretch's mentions, and the KB's field, with its text."""
        entries = [self._entries[each.candidates, _in_title_marks(stretch.passage, each)] for each in stretch.mentions]
        around = read_surroundings(self.reader.networks.context, self.reader.words, stretch)
        records = np.frombuffer(b"".join([entry.records for entry in entries]), SENSE)
        _, language = stretch.mentions[0].candidates.name
        text = text_signals(around, records, [len(entry.scores) for entry in entries])
        return entries, text, self._fields[language].signals(around), around

    @one_blas_thread()
    def odds(self, passages: Sequence[Passage], further: Sequence[FloatArray] = ()) -> list[Odds]:
        """See `ContextModel`. `further` has, for each mention, what other signals add to its senses' scores."""
        mentions = [mention for passage in passages for mention in passage.mentions]
        self.records.of([mention.candidates for mention in mentions])  # they are quicker to find many at once
        added = dict(zip(mentions, further, strict=False))
        odds: dict[Mention, Odds] = {}
        for passage in passages:
            for stretch in stretches(passage):
                odds.update(zip(stretch.mentions, self._odds(stretch, added), strict=True))
        return [odds[mention] for mention in mentions]

    def _odds(self, stretch: Stretch, added: dict[Mention, FloatArray]) -> Iterator[Odds]:
        entries, text, fields, around = self._read(stretch)
        effects = self._labels.effects(stretch.mentions, around) if self._labels else repeat(NO_EFFECT)
        scores = np.dot(self._text_weights, text) + [score for entry in entries for score in entry.scores]
        if added:
            scores += np.concatenate([np.append(0, added[mention]) for mention in stretch.mentions])
        odds, sentence, topic, stop = np.exp(scores).tolist(), text.sentence.tolist(), text.topic.tolist(), 0
        for mention, entry, field, effect in zip(stretch.mentions, entries, fields, effects, strict=False):
            bare, stop = stop, stop + len(entry.scores)  # the bare expression's record, and the end of the senses'
            senses = odds[bare + 1 : stop]
            if field is None:
                yield prior_odds(mention.candidates.priors)
                continue
            if effect.factors:
                senses = list(map(mul, senses, effect.factors))
            total = sum(senses)
            fit = FitSignals(log(total / len(senses)), sentence[bare], topic[bare])
            link_score = entry.link_score + effect.link_score + _weighed(self._fit_weights, fit)
            link_score += entry.specialness * _weighed(self._field_weights, field)
            alone = Odds(senses, total * exp(-link_score))
            yield self.name_parts.weigh(alone, stretch.passage, mention, effect.same_as_label)

    @one_blas_thread()
    def signals(self, passage: Passage) -> list[Signals]:
        """What `odds` weighs, for each mention of a passage."""
        found = {}
        self.records.of([mention.candidates for mention in passage.mentions])
        for stretch in stretches(passage):
            (entries, text, fields, around), stop = self._read(stretch), 0
            contexts = contexts_of(around)
            for mention, entry, field, context in zip(stretch.mentions, entries, fields, contexts, strict=True):
                bare, stop = stop, stop + len(entry.scores)
                candidates, in_title_marks = self._without_labels(mention.candidates), _in_title_marks(passage, mention)
                read = entry_signals(candidates, entry.records, in_title_marks, self._kb.info.entries)
                senses = {name: values[bare + 1 : stop] for name, values in text._asdict().items()}
                senses.update(zip(SenseSignals._fields, np.array(read.senses).T, strict=True))
                fit = FitSignals(0, float(text.sentence[bare]), float(text.topic[bare]))
                of_field = FieldSignals._make(read.specialness * value for value in field or (0, 0, 0))
                link = read.link._asdict() | fit._asdict() | of_field._asdict()
                if self._labels:
                    label_senses, label_link = self._labels.index.signals(mention, context)
                    senses, link = senses | label_senses, link | label_link
                found[mention] = Signals(senses, link, field is not None, b"" if field is None else context)
        return [found[mention] for mention in passage.mentions]


def _weighed(weights: Sequence[float], signals: Sequence[float]) -> float:
    total: float = sum(map(mul, weights, signals))
    return total


def _in_title_marks(passage: Passage, mention: Mention) -> bool:
    return passage.text.endswith(TITLE_MARKS, 0, mention.start)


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
