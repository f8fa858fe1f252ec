"""The signals that come from a KB's own labelled mentions: how often each sense was meant, and in what contexts."""

import logging
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from math import exp, log1p
from operator import mul
from typing import NamedTuple, cast

import numpy as np
from msgspec.structs import replace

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
_SIGNS = np.where(np.unpackbits(np.arange(256, dtype=np.uint8)[:, None], axis=1), 1, -1).astype(np.float32)
"""By a byte, its bits as 1 and -1."""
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

_NO_LABELS = SenseLabelSignals(0, 0, 0, 0, 0)


class LabelSignals(NamedTuple):
    """Those of one mention."""

    senses: list[SenseLabelSignals]
    link: LinkLabelSignals

    def by_name(self) -> tuple[dict[str, FloatArray], dict[str, float]]:
        """Those of the senses and those of the link, as `Signals` has them."""
        return dict(zip(SenseLabelSignals._fields, np.array(self.senses).T, strict=True)), self.link._asdict()


class Effect(NamedTuple):
    """A mention's `LabelSignals`, weighed."""

    factors: Sequence[float]
    """What each sense's odds are multiplied by. It is empty where they stay."""
    link_score: float
    """What is added to the log-odds of any link."""


NO_EFFECT = Effect((), 0)


def contexts_of(around: Surroundings) -> list[bytes]:
    """Each mention's context as a KB keeps it: one bit for each output of the context network."""
    return list(map(bytes, np.packbits(np.concatenate([around.wide, around.local], axis=1) > 0, axis=1)))


def _signs(contexts: bytes) -> FloatArray:
    """(contexts, CONTEXT_BITS), from contexts that stand one after another."""
    return _SIGNS.take(np.frombuffer(contexts, np.uint8), axis=0).reshape(-1, CONTEXT_BITS)


class _Meaning(NamedTuple):
    """The labels of one sense of an entry, or of its mentions that deserve no link."""

    place: int
    """The sense's index, or the number of senses."""
    counts: tuple[float, float, float]
    """The first three of `SenseLabelSignals`."""
    offset: float
    """The product of its direction with the centre of all contexts."""
    latest: list[int]


class _Entry(NamedTuple):
    meanings: list[_Meaning]
    directions: FloatArray
    """(meanings, CONTEXT_BITS): from the centre of all contexts to the mean of each one's."""
    link_counts: tuple[float, float, float]
    """The first three of `LinkLabelSignals`."""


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
        sample = _signs(b"".join([label.context for label in labels[:: len(labels) // _CONTEXTS_FOR_THE_CENTRE + 1]]))
        self._centre = sample.sum(axis=0) / (len(sample) + 3)  # a lone context must stay apart from the centre
        self._entries: Memo[Candidates, _Entry | None] = Memo(self._entry, CACHED_ENTRIES)

    def count(self, candidates: Candidates, id_: str | None) -> int:
        """How often an entry was labelled with a sense, or with None for no link."""
        return self._counts[*candidates.name, id_]

    def _entry(self, candidates: Candidates) -> _Entry | None:
        ids, (_, language) = [sense.id for sense in candidates.entry.senses], candidates.name
        groups = [*[self._of_entity.get((id_, language)) for id_ in ids], self._unlinked.get(candidates.name)]
        if not any(groups):
            return None
        *counts, unlinked = [self.count(candidates, id_) for id_ in (*ids, None)]
        meanings, directions, linked = [], [], sum(counts)
        for place, (contexts, count) in enumerate(zip(groups, (*counts, unlinked), strict=True)):
            if contexts:
                direction = unit((_signs(b"".join(contexts)) - self._centre).sum(axis=0)) / CONTEXT_BITS**0.5
                latest = [int.from_bytes(context) for context in contexts[-_LATEST_CONTEXTS:] if context]
                own_counts = _log(count), _log(len(contexts) - count), _share(count, linked)
                meanings.append(_Meaning(place, own_counts, float(direction @ self._centre), latest))
                directions.append(direction)
        link_counts = _log(linked), _log(unlinked), _share(unlinked, linked + unlinked)
        return _Entry(meanings, np.array(directions), link_counts)

    def knows(self, mention: Mention) -> bool:
        """Whether any label bears on the mention's entry."""
        return self._entries[mention.candidates] is not None

    def signals(self, mention: Mention, context: bytes) -> LabelSignals:
        """Those of a mention, with its context from `contexts_of`."""
        meanings = [_NO_LABELS] * (len(mention.candidates.priors) + 1)
        entry = self._entries[mention.candidates]
        if entry is None:
            return LabelSignals(meanings[:-1], LinkLabelSignals(0, 0, 0, 0, 0, mention.is_marked))
        bits, products = int.from_bytes(context), entry.directions.dot(_signs(context)[0]).tolist()
        for (place, counts, offset, latest), product in zip(entry.meanings, products, strict=True):
            differing = min([(bits ^ other).bit_count() for other in latest], default=CONTEXT_BITS / 2)
            sameness = max(1 - 2 * differing / CONTEXT_BITS, 0) ** 6
            meanings[place] = SenseLabelSignals(*counts, product - offset, sameness)
        unlinked = meanings.pop()
        like = unlinked.like_labels - max([sense.like_labels for sense in meanings])
        same = unlinked.same_as_label - max([sense.same_as_label for sense in meanings])
        return LabelSignals(meanings, LinkLabelSignals(*entry.link_counts, like, same, mention.is_marked))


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
        self._sense_weights = [self.weights[name] for name in SenseLabelSignals._fields]
        self._link_weights = [self.weights[name] for name in LinkLabelSignals._fields]
        self._of_marking = Effect((), self.weights["marked"])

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

    def effects(self, mentions: Sequence[Mention], around: Surroundings) -> Iterator[Effect]:
        """What the labels do to each of a stretch's mentions."""
        contexts: list[bytes] = []
        for number, mention in enumerate(mentions):
            if self.index.knows(mention):
                contexts = contexts or contexts_of(around)
                senses, link = self.index.signals(mention, contexts[number])
                factors = [exp(sum(map(mul, self._sense_weights, sense))) for sense in senses]
                yield Effect(factors, sum(map(mul, self._link_weights, link)))
            else:
                yield self._of_marking if mention.is_marked else NO_EFFECT
