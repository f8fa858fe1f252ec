"""The signals that come from a KB's own labelled mentions: how often each sense was meant, and in what contexts."""

import logging
from collections import Counter, defaultdict
from collections.abc import Sequence
from itertools import chain
from math import exp, log1p
from operator import mul
from typing import NamedTuple, cast

import numpy as np
from msgspec.structs import replace
from numpy.typing import NDArray

from spacy_primal._compute.arrays import FloatArray, unit
from spacy_primal._compute.memo import Memo
from spacy_primal.kb.labels import Learned, StoredLabel, learned_in
from spacy_primal.kb.store import KnowledgeBase
from spacy_primal.linking.fast.shapes import FIT, TOPIC
from spacy_primal.linking.fast.surroundings import Surroundings
from spacy_primal.linking.fast.weights import Weights
from spacy_primal.linking.mentions.candidates import CACHED_ENTRIES, Candidates, PriorSource
from spacy_primal.linking.mentions.passage import Mention

CONTEXT_BITS = 2 * TOPIC + FIT

_LATEST_CONTEXTS = 24
"""How many of a meaning's contexts a mention is compared with one by one. All count in their mean."""
_CONTEXTS_FOR_THE_CENTRE = 5000
_CONTEXT_RADIUS = CONTEXT_BITS**0.5 / 2
"""About how far a context lies from the centre of all: each bit is a half away."""
_SAMENESS = [max(1 - 2 * differing / CONTEXT_BITS, 0) ** 6 for differing in range(CONTEXT_BITS + 1)]
"""By the number of bits in which two contexts differ."""
_LOG = logging.getLogger("spacy_primal")


class SenseLabelSignals(NamedTuple):
    """What the labels say for a sense."""

    labels: float
    """The log of how often this expression was labelled with it."""
    labels_elsewhere: float
    """The same for its entity's other names."""
    label_share: float
    """Near 1 where many labels of the expression agree on it, and near 0 where they are few."""
    like_labels: float
    """The cosine of the mention's context with the mean of its entity's labelled ones."""
    same_as_label: float
    """1 where the context is one of those, and near 0 where it is only of the same kind. So a correction holds."""


class LinkLabelSignals(NamedTuple):
    """What the labels say for any link."""

    linked_labels: float
    """The log of how often the expression was labelled with a sense."""
    unlinked_labels: float
    """The log of how often it deserved no link."""
    unlinked_share: float
    """`label_share` for those mentions."""
    like_unlinked: float
    """`like_labels` for those mentions, less that of the likest sense."""
    same_as_unlinked: float
    """`same_as_label` for those mentions, less the highest of a sense."""
    marked: float
    """Whether the span was marked, and not found by the linker."""


FIRST_WEIGHTS: Weights = (
    SenseLabelSignals(labels=0.05, labels_elsewhere=0.05, label_share=6, like_labels=0, same_as_label=20)._asdict()
    | LinkLabelSignals(
        linked_labels=0.1, unlinked_labels=-0.1, unlinked_share=-10, like_unlinked=0, same_as_unlinked=-20, marked=0
    )._asdict()
)
"""The weights from which a fit starts. They are timid, so that a few labels change little but their own mentions."""


class Effect(NamedTuple):
    """The labels' signals for one mention, weighed."""

    factors: Sequence[float]
    """What each sense's odds are multiplied by. It is empty where they stay."""
    link_score: float
    """What is added to the log-odds of any link."""
    same_as_label: float = 0
    """The highest of the senses' signals of that name."""


NO_EFFECT = Effect((), 0)


def _bits(around: Surroundings) -> NDArray[np.bool_]:
    return np.concatenate([around.wide, around.local], axis=1) > 0


def contexts_of(around: Surroundings) -> list[bytes]:
    """Each mention's context as a KB keeps it: one bit for each output of the context network."""
    return list(map(bytes, np.packbits(_bits(around), axis=1)))


def _unpacked(contexts: bytes) -> FloatArray:
    """(contexts, CONTEXT_BITS) of ones and zeros, from contexts that stand one after another."""
    return np.unpackbits(np.frombuffer(contexts, np.uint8)).reshape(-1, CONTEXT_BITS).astype(np.float32)


class _Entry(NamedTuple):
    """The labels that bear on an entry. Its meanings are its senses, and last "no link"."""

    sense_counts: list[tuple[float, float, float]]
    """The first three of each sense's `SenseLabelSignals`."""
    link_counts: tuple[float, float, float]
    """The first three of `LinkLabelSignals`."""
    directions: FloatArray
    """(meanings, CONTEXT_BITS): from the centre of all contexts towards the mean of each meaning's."""
    offsets: FloatArray
    """The products of those with the centre."""
    latest: list[list[int]]
    """The last contexts of each meaning."""

    def compare(self, bits: FloatArray, context: bytes) -> tuple[list[float], list[float]]:
        """Each meaning's `like_labels` and `same_as_label`, for a context that is given unpacked and packed."""
        differing = int.from_bytes(context).__xor__
        sames = [_SAMENESS[min(map(int.bit_count, map(differing, own)))] if own else 0.0 for own in self.latest]
        return (self.directions.dot(bits) - self.offsets).tolist(), sames


class LabelIndex:
    """Compares mentions with labels."""

    def __init__(self, labels: Sequence[StoredLabel]) -> None:
        self._counts = Counter([(label.key, label.language, label.id) for label in labels])
        self._of_entity: dict[tuple[str, str], list[bytes]] = defaultdict(list)
        self._unlinked: dict[tuple[str, str], list[bytes]] = defaultdict(list)
        for label in labels:
            if label.id is None:
                self._unlinked[label.key, label.language].append(label.context)
            else:
                self._of_entity[label.id, label.language].append(label.context)
        some = labels[:: len(labels) // _CONTEXTS_FOR_THE_CENTRE + 1]
        sample = _unpacked(b"".join([label.context for label in some]))
        self._centre = (sample.sum(axis=0) + 1.5) / (len(sample) + 3)  # a lone context must stay apart from the centre
        self._entries: Memo[Candidates, _Entry | None] = Memo(self.entry, CACHED_ENTRIES)

    def count(self, candidates: Candidates, id_: str | None) -> int:
        """How often an entry was labelled with a sense, or with None for no link."""
        return self._counts[*candidates.name, id_]

    def entry(self, candidates: Candidates) -> _Entry | None:
        """The labels that bear on an entry, if any do."""
        ids, (_, language) = [sense.id for sense in candidates.entry.senses], candidates.name
        groups = [*[self._of_entity.get((id_, language), ()) for id_ in ids], self._unlinked.get(candidates.name, ())]
        if not any(groups):
            return None
        *counts, unlinked = [self.count(candidates, id_) for id_ in (*ids, None)]
        linked, contexts = sum(counts), [list(filter(None, group)) for group in groups]
        owners = np.eye(len(groups), dtype=np.float32).repeat(list(map(len, contexts)), axis=1)
        sums = owners @ (_unpacked(b"".join(chain.from_iterable(contexts))) - self._centre)
        directions = unit(sums) / np.float32(_CONTEXT_RADIUS)
        return _Entry(
            [(_log(n), _log(len(group) - n), _share(n, linked)) for n, group in zip(counts, groups, strict=False)],
            (_log(linked), _log(unlinked), _share(unlinked, linked + unlinked)),
            directions,
            directions @ self._centre,
            [list(map(int.from_bytes, own[-_LATEST_CONTEXTS:])) for own in contexts],
        )

    def signals(self, mention: Mention, context: bytes) -> tuple[dict[str, FloatArray], dict[str, float]]:
        """Those of a mention's senses and of its link, by name, with its context from `contexts_of`."""
        senses = np.zeros((len(SenseLabelSignals._fields), len(mention.candidates.priors)))
        link = LinkLabelSignals(0, 0, 0, 0, 0, mention.is_marked)
        if entry := self._entries[mention.candidates]:
            (*likes, like), (*sames, same) = entry.compare(_unpacked(context)[0], context)
            senses = np.array([*zip(*entry.sense_counts, strict=True), likes, sames])
            link = LinkLabelSignals(*entry.link_counts, like - max(likes), same - max(sames), mention.is_marked)
        return dict(zip(SenseLabelSignals._fields, senses, strict=True)), link._asdict()


def _log(count: int) -> float:
    """The log of a count with half a label added, less that of the half."""
    return log1p(2 * count)


def _share(count: int, total: int) -> float:
    return (count / (total + 4)) ** 3


def usable(learned: Learned, fingerprint: str) -> Learned:
    """What was learned, less what depends on other networks than those with this fingerprint."""
    if learned.fingerprint == fingerprint:
        return learned
    of_counts = (*SenseLabelSignals._fields[:3], *LinkLabelSignals._fields[:3])
    return replace(
        learned,
        labels=[replace(label, context=b"") for label in learned.labels],
        weight_shifts={name: shift for name, shift in learned.weight_shifts.items() if name in of_counts},
        fitted_on=0,
        fingerprint=fingerprint,
    )


def set_aside_message(kb_name: str) -> str:
    """What a user is told where `usable` has left something out."""
    return (
        f"{kb_name} learned from labelled mentions under other weights. Its counts and names are kept, and its "
        "contexts are set aside. To learn them again, build it with --mentions and the labelled documents."
    )


class LabelModel:
    """What a KB has learned, as `FastContext` uses it.

    Attributes:
        weights: The given weights, shifted, and those of the labels' own signals.
        index: The labels.
    """

    def __init__(self, learned: Learned, weights: Weights) -> None:
        shifts = learned.weight_shifts
        self.weights = {name: weight + shifts.get(name, 0) for name, weight in {**weights, **FIRST_WEIGHTS}.items()}
        self.index = LabelIndex(learned.labels)
        self._counted = {(entry.key, entry.language): entry for entry in learned.counted}
        self._sense_weights = SenseLabelSignals._make(map(self.weights.__getitem__, SenseLabelSignals._fields))
        self._link_weights = LinkLabelSignals._make(map(self.weights.__getitem__, LinkLabelSignals._fields))
        self._of_marking = Effect((), self._link_weights.marked)
        self._entries: Memo[Candidates, tuple[_Entry, list[float], float] | None] = Memo(self._entry, CACHED_ENTRIES)

    @classmethod
    def of(cls, kb: KnowledgeBase, fingerprint: str, weights: Weights) -> "LabelModel | None":
        """Those of a KB, for networks with this fingerprint. It is None if the KB has had no labels."""
        if (learned := learned_in(kb)) is None:
            return None
        if learned.fingerprint != fingerprint:
            _LOG.warning(set_aside_message(kb.path.name))
        return cls(usable(learned, fingerprint), weights)

    def without_counts(self, candidates: Candidates) -> Candidates:
        """The candidates with the priors that they had before the labels, which speak through their own signals."""
        if (before := self._counted.get(candidates.name)) is None:
            return candidates
        pairs = list(zip(candidates.entry.senses, before.priors, strict=True))
        senses = tuple([replace(sense, prior=prior) for sense, prior in pairs])
        spelled = [own * old / (new.prior or 1) for own, (new, old) in zip(candidates.priors, pairs, strict=True)]
        return replace(
            candidates,
            entry=replace(candidates.entry, senses=senses),
            priors=tuple([prior / (sum(spelled) or 1) for prior in spelled]),
            best=spelled.index(max(spelled)),
            prior_source=cast(PriorSource, before.prior_source),
        )

    def _entry(self, candidates: Candidates) -> tuple[_Entry, list[float], float] | None:
        """An entry's labels, with what their counts add to each sense's score and to that of any link."""
        if (entry := self.index.entry(candidates)) is None:
            return None
        scores = [sum(map(mul, self._sense_weights, counts)) for counts in entry.sense_counts]
        return entry, scores, sum(map(mul, self._link_weights, entry.link_counts))

    def effects(self, mentions: Sequence[Mention], around: Surroundings) -> list[Effect]:
        """What the labels do to each of a stretch's mentions: `LabelIndex.signals`, weighed."""
        effects = [self._of_marking if mention.is_marked else NO_EFFECT for mention in mentions]
        entries = [self._entries[mention.candidates] for mention in mentions]
        if not any(entries):
            return effects
        bits, size = _bits(around), CONTEXT_BITS // 8
        packed, unpacked = np.packbits(bits).tobytes(), bits.astype(np.float32)
        (*_, like_weight, same_weight), link = self._sense_weights, self._link_weights
        for at, weighed in enumerate(entries):
            if weighed:
                entry, scores, link_score = weighed
                likes, sames = entry.compare(unpacked[at], packed[at * size : (at + 1) * size])
                link_score += link.like_unlinked * (likes.pop() - max(likes))
                link_score += link.same_as_unlinked * (sames.pop() - max(sames))
                factors = [
                    exp(a + like_weight * b + same_weight * c) for a, b, c in zip(scores, likes, sames, strict=True)
                ]
                effects[at] = Effect(factors, link_score + effects[at].link_score, max(sames))
        return effects
