"""The space as the context model `semantic-space`."""

import logging
from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np

from spacy_primal.errors import PrimalError
from spacy_primal.kb.store import KnowledgeBase
from spacy_primal.linking.candidates import Candidates
from spacy_primal.linking.context import ContextModel, ContextOptions
from spacy_primal.linking.entry_cache import EntryCache
from spacy_primal.linking.mentions import Mention, Passage
from spacy_primal.linking.space.codes import Floats
from spacy_primal.linking.space.folder import load_space
from spacy_primal.linking.space.forms import Published
from spacy_primal.linking.space.neighbours import around
from spacy_primal.linking.space.space import Definitions

if TYPE_CHECKING:
    from spacy_primal.scorers.protocol import FloatArray


class SpaceModel:
    """Prefers the sense whose definition is like those of the clusters that the context activates."""

    def __init__(self, kb: KnowledgeBase, options: ContextOptions) -> None:
        if options.space is None:
            raise PrimalError(
                "The context model semantic-space needs a space.\n"
                'Build one with `primal space`, and name it with --space or the pipe\'s "space" key.'
            )
        self.space = load_space(options.space)
        self._definitions = EntryCache(lambda entries: list(map(self._define, entries)))
        self._foreign: set[str] = set()

    def definitions(self, candidates: Candidates) -> Definitions:
        """The definition vectors of an entry's senses."""
        return self._definitions.of([candidates])[0]

    def _define(self, candidates: Candidates) -> Definitions:
        key, language = candidates.name
        descriptions = [sense.description for sense in candidates.entry.senses]
        if language and self.space.lang not in (None, language):
            # Another language's words would get a few codes by accident, and those would overrule the prior.
            descriptions = [""] * len(descriptions)
            if language not in self._foreign:
                self._foreign.add(language)
                logging.getLogger("spacy_primal").warning(
                    'The semantic space is for "%s". For entries in "%s", the prior decides.',
                    self.space.lang,
                    language,
                )
        return self.space.define(key, descriptions)

    def similarities(self, passage: Passage, mention: Mention) -> Floats:
        """1 less the smallest distance of each sense."""
        if len(mention.candidates.priors) == 1:
            return np.zeros(1, np.float32)
        activation = self.space.activate(around(passage, mention, self.space.form.window))
        return self.space.similarities(activation, self.definitions(mention.candidates))

    def evidence(self, passages: Sequence[Passage]) -> "FloatArray":
        """The similarities as log-likelihood ratios.

        The space compares a mention's senses with each other and knows nothing of those that the KB lacks,
        so the ratios are scaled to leave the sum of the priors as it is.
        """
        found = [self.similarities(passage, mention) for passage in passages for mention in passage.mentions]
        if not found:
            return np.zeros(0)
        priors = [stake for passage in passages for mention in passage.mentions for stake in mention.candidates.stakes]
        sizes = np.fromiter(map(len, found), np.intp)
        logits = np.concatenate(found, dtype=np.float64) * self.space.form.sharpness
        totals = np.logaddexp.reduceat(logits + np.log(priors), sizes.cumsum() - sizes)
        ratios: FloatArray = logits - totals.repeat(sizes)
        return ratios


class WithSpace:
    """Another context model, with the space as one more signal. `benchmarks.space_in_fast` compares weights."""

    def __init__(self, model: ContextModel, space: SpaceModel, weight: float = 0.5) -> None:
        if isinstance(space.space.form, Published):
            raise PrimalError(
                "A space in the published form makes hard choices, so it cannot be one signal among others.\n"
                "Use it with the context model semantic-space, or build it in the improved form."
            )
        self._model, self._space, self._weight = model, space, weight

    def evidence(self, passages: Sequence[Passage]) -> "FloatArray":
        """See `ContextModel`."""
        return self._model.evidence(passages) + self._weight * self._space.evidence(passages)
