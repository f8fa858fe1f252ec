"""What a context model is, and the ones that can be named."""

from collections.abc import Sequence
from dataclasses import dataclass
from importlib import import_module
from pathlib import Path
from typing import Protocol

from spacy_primal._compute.arrays import FloatArray
from spacy_primal.errors import PrimalError
from spacy_primal.kb.store import KnowledgeBase
from spacy_primal.languages import linked_language
from spacy_primal.linking.mentions.passage import Passage

DEFAULT_CONTEXT = "fast"

CONTEXT_MODELS: dict[str, str | None] = {
    "fast": "spacy_primal.linking.fast.model:load",
    "prior": None,
    "sentence-transformers": "spacy_primal.linking.encoder:load",
    "semantic-space": "spacy_primal.linking.space.model:SpaceModel",
}
"""Each name's `module:callable`, which takes the KB and `ContextOptions` and gives a `ContextModel`."""


@dataclass(frozen=True)
class ContextOptions:
    """What a context model may need beside the KB."""

    space: Path | None = None
    """A folder that `primal space` wrote."""
    encoder: str | None = None
    """The name or folder of a sentence encoder."""
    device: str | None = None
    """Where the encoder runs."""


class ContextModel(Protocol):
    """Weighs each sense of each mention against the text around it. Threads may call it at the same time."""

    def evidence(self, passages: Sequence[Passage]) -> FloatArray:
        """One number per sense, flat: by passage, then by mention, then in the order of the entry's senses.

        It is the log of how much likelier the context is under that sense than under a sense that the KB
        lacks. So zeros leave the choice to the prior, and a mention whose senses are all far below zero
        gets no link.
        """


def check_context(name: str) -> None:
    """Refuse a name that is no context model."""
    if name not in CONTEXT_MODELS:
        raise PrimalError(f'There is no context model "{name}".\nUse one of {", ".join(CONTEXT_MODELS)}.')


def check_threshold(threshold: float) -> None:
    """Refuse a threshold that is no probability."""
    if not 0 <= threshold <= 1:
        raise PrimalError(f"The threshold is {threshold:g}.\nGive a confidence from 0 to 1.")


def unused_option(context: str, space: object, encoder: object) -> str | None:
    """A sentence that names an option which is set, but which this context model would not read."""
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


def load_context(name: str, kb: KnowledgeBase, options: ContextOptions) -> ContextModel | None:
    """The named model; None for `prior`, which reads no context."""
    check_context(name)
    if (place := CONTEXT_MODELS[name]) is None:
        return None
    module, _, attribute = place.partition(":")
    model: ContextModel = getattr(import_module(module), attribute)(kb, options)
    return model
