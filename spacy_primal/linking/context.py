"""What a context model is, and the ones that can be named."""

import pkgutil
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Protocol

from msgspec import Struct

from spacy_primal import registry
from spacy_primal.errors import PrimalError
from spacy_primal.kb.labels import StoredLabel, link_counts, stored_labels
from spacy_primal.kb.store import KnowledgeBase
from spacy_primal.languages import linked_language
from spacy_primal.linking.mentions.passage import Passage

DEFAULT_CONTEXT = "fast"

MISSING_SENSE = 0.1
"""The odds that a mention means something that the KB lacks, for an entry of one sense, where no text can tell."""

MATCH_THRESHOLDS = {"fast": 0.4, "sentence-transformers": 0.4}
"""The default threshold for a match that nobody marked, for the context models whose confidence is calibrated.

On the dev sets about two links in three below it are wrong. But whoever marks a span asks for its likeliest sense,
however unsure that is; and in real text a primal sense that the context favours too is mostly right.
"""

BUILT_IN = {
    "fast": "spacy_primal.linking.fast.model:load",
    "prior": "spacy_primal.linking.context:prior_model",
    "sentence-transformers": "spacy_primal.linking.encoder:load",
    "semantic-space": "spacy_primal.linking.space.model:SpaceModel",
}
"""Where each of our own context models is made. A model's module is imported only when it is chosen."""


@dataclass(frozen=True)
class ContextOptions:
    """What a context model may need beside the KB."""

    space: Path | None = None
    """A folder that `primal space` wrote."""
    encoder: str | None = None
    """The name or folder of a sentence encoder."""
    device: str | None = None
    """Where the encoder runs."""


class Odds(Struct, gc=False):
    """Numbers in proportion to the probabilities of all that a mention may mean.

    Attributes:
        senses: A number for each sense, in the order of the entry's. They are not negative, and one is above 0.
        missing: That of a meaning which the KB lacks. The mention gets no link unless a sense has a higher one.
    """

    senses: list[float]
    missing: float


class ContextModel(Protocol):
    """Weighs each sense of each mention, by its prior and the text around it. Threads may call it at the same time."""

    def odds(self, passages: Sequence[Passage]) -> list[Odds]:
        """Those of each mention, by passage and then in the order of the passage's mentions.

        Args:
            passages: Texts with their mentions. A mention's `candidates` has its `entry`, and the senses' `priors`.
        """


def prior_odds(priors: Sequence[float]) -> Odds:
    """The odds where nothing tells whether the KB lacks the meaning. The more senses, the less likely is that."""
    return Odds(list(priors), MISSING_SENSE / len(priors))


class _PriorsAndLabels:
    """The priors, beside how often the KB's labelled mentions of an expression deserved no link."""

    def __init__(self, labels: Sequence[StoredLabel]) -> None:
        linked, unlinked = link_counts(labels)
        self._missing = {name: count / (linked[name] + 1) for name, count in unlinked.items()}

    def odds(self, passages: Sequence[Passage]) -> list[Odds]:
        """See `ContextModel`."""
        entries = [mention.candidates for passage in passages for mention in passage.mentions]
        return [Odds(list(entry.priors), self._missing.get(entry.name, 0)) for entry in entries]


def prior_model(kb: KnowledgeBase, options: ContextOptions) -> ContextModel | None:
    """The context model `prior`, which reads no context. It is None unless some label says "no link"."""
    labels = stored_labels(kb)
    return _PriorsAndLabels(labels) if any(label.id is None for label in labels) else None


def _load_built_in(name: str, kb: KnowledgeBase, options: ContextOptions) -> ContextModel | None:
    model: ContextModel | None = pkgutil.resolve_name(BUILT_IN[name])(kb, options)
    return model


for _name in BUILT_IN:
    registry.context_models.register(_name, func=partial(_load_built_in, _name))


def context_factory(name: str) -> Callable[[KnowledgeBase, ContextOptions], ContextModel | None]:
    """The function that makes the named context model. Raises `PrimalError` if the name is not one's."""
    factory: Callable[..., ContextModel | None] = registry.resolve(registry.context_models, name, "context model")
    return factory


def check_threshold(threshold: float | None) -> None:
    """Refuse a threshold that is no probability."""
    if threshold is not None and not 0 <= threshold <= 1:
        raise PrimalError(f"The threshold is {threshold:g}.\nGive a confidence from 0 to 1.")


def unused_option(context: str, space: object, encoder: object) -> str | None:
    """A sentence that names an option which is set, but which this context model would not read."""
    if context not in BUILT_IN:
        return None
    if encoder is not None and context != "sentence-transformers":
        return f'An encoder is read only by the context model "sentence-transformers", not by "{context}".'
    if space is not None and context not in ("fast", "semantic-space"):
        return f'A space is read only by the context models "fast" and "semantic-space", not by "{context}".'
    return None


def language_fault(kb: KnowledgeBase, lang: str | None) -> str | None:
    """Why text in this language can get no link from the KB, if that is so."""
    languages = kb.info.languages
    if "" in languages or linked_language(lang) in ("", *languages):
        return None
    return f'{kb.path.name} has no entries in "{lang}", only in {", ".join(languages)}.'
