"""The space as the context model `semantic-space`."""

import logging
from collections.abc import Iterator, Sequence
from itertools import chain

import numpy as np

from spacy_primal._compute.arrays import FloatArray
from spacy_primal.errors import PrimalError
from spacy_primal.kb.store import KnowledgeBase
from spacy_primal.linking.context import ContextModel, ContextOptions
from spacy_primal.linking.entry_cache import EntryCache
from spacy_primal.linking.mentions.candidates import Candidates
from spacy_primal.linking.mentions.passage import Passage
from spacy_primal.linking.space.bags import Floats
from spacy_primal.linking.space.folder import load_space
from spacy_primal.linking.space.forms import Published
from spacy_primal.linking.space.neighbours import Neighbours, around, definition

_MENTIONS_AT_ONCE = 64


class SpaceModel:
    """Prefers the sense whose definition is like those of the clusters that the context activates."""

    def __init__(self, kb: KnowledgeBase, options: ContextOptions) -> None:
        if options.space is None:
            raise PrimalError(
                "The context model semantic-space needs a space.\n"
                "Build one with `primal space`, and name it with `space=`."
            )
        self.space = load_space(options.space)
        self.definitions = EntryCache(lambda entries: self.space.definition_vectors(list(map(self._defined, entries))))
        self._foreign: set[str] = set()

    def _defined(self, candidates: Candidates) -> list[Neighbours]:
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
        return [definition(description, key) for description in descriptions]

    def similarities(self, passages: Sequence[Passage]) -> Iterator[Floats]:
        """For each mention with several senses, 1 less the smallest distance of each."""
        space = self.space
        places = [(p, mention) for p in passages for mention in p.mentions if len(mention.candidates.stakes) > 1]
        for start in range(0, len(places), _MENTIONS_AT_ONCE):
            some = places[start : start + _MENTIONS_AT_ONCE]
            contexts = space.context_vectors([around(*place, space.form.window) for place in some])
            senses = self.definitions.of([mention.candidates for _, mention in some])
            yield from map(space.similarities, map(space.activate, contexts), senses)

    def evidence(self, passages: Sequence[Passage]) -> FloatArray:
        """The similarities as log-likelihood ratios.

        The space compares a mention's senses with each other and knows nothing of those that the KB lacks,
        so the ratios are scaled to leave the sum of the priors as it is.
        """
        stakes = [mention.candidates.stakes for passage in passages for mention in passage.mentions]
        sizes = np.fromiter(map(len, stakes), np.intp)
        logits = np.zeros(sizes.sum())
        if not (found := list(self.similarities(passages))):
            return logits
        logits[(sizes > 1).repeat(sizes)] = np.concatenate(found, dtype=np.float64) * self.space.form.sharpness
        totals = np.logaddexp.reduceat(logits + np.log(list(chain.from_iterable(stakes))), sizes.cumsum() - sizes)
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

    def evidence(self, passages: Sequence[Passage]) -> FloatArray:
        """See `ContextModel`."""
        return self._model.evidence(passages) + self._weight * self._space.evidence(passages)
