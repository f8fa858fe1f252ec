"""The space as the context model `semantic-space`."""

import logging
from collections.abc import Iterator, Sequence

import numpy as np

from spacy_primal.errors import PrimalError
from spacy_primal.kb.store import KnowledgeBase
from spacy_primal.linking.context import ContextModel, ContextOptions, Odds, prior_odds
from spacy_primal.linking.entry_cache import EntryCache
from spacy_primal.linking.mentions.candidates import Candidates
from spacy_primal.linking.mentions.passage import Passage
from spacy_primal.linking.space.bags import Floats
from spacy_primal.linking.space.folder import load_space
from spacy_primal.linking.space.forms import Published
from spacy_primal.linking.space.neighbours import Neighbours, around, definition
from spacy_primal.text import expression_key

TRUST = {"counts": 1.0, "corpus": 0.5, "label": 0.5, "model": 0.2}
"""The power to which priors are raised beside the space, by what they rest on. A bare title counts in full.

A primal sense need not be the commonest, and the model's guess at it says less still about what a text means.
"""

_MENTIONS_AT_ONCE = 64


def tempered_priors(candidates: Candidates) -> list[float]:
    """The priors as they count beside the space: flatter, where they rest on little."""
    senses = candidates.entry.senses
    is_titled = candidates.entry.basis != "label" and expression_key(senses[0].title or "") == candidates.key
    power = 1 if is_titled else TRUST[candidates.prior_source]
    # The preference for the text's spelling is not flattened.
    priors = [
        spelled and spelled * (sense.prior or 1) ** (power - 1)
        for spelled, sense in zip(candidates.priors, senses, strict=True)
    ]
    total = sum(priors)
    return [prior / total for prior in priors]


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
        places = [(p, mention) for p in passages for mention in p.mentions if len(mention.candidates.priors) > 1]
        for start in range(0, len(places), _MENTIONS_AT_ONCE):
            some = places[start : start + _MENTIONS_AT_ONCE]
            contexts = space.context_vectors([around(*place, space.form.window) for place in some])
            senses = self.definitions.of([mention.candidates for _, mention in some])
            yield from map(space.similarities, map(space.activate, contexts), senses)

    def odds(self, passages: Sequence[Passage]) -> list[Odds]:
        """See `ContextModel`."""
        mentions = (mention for passage in passages for mention in passage.mentions)
        return self.moved([prior_odds(tempered_priors(mention.candidates)) for mention in mentions], passages, 1)

    def moved(self, odds: list[Odds], passages: Sequence[Passage], weight: float) -> list[Odds]:
        """The mentions' odds, moved towards the senses that the space prefers, as far as `weight` says.

        The space compares a mention's senses with each other and knows nothing of those that the KB lacks,
        so the senses' odds keep their sum.
        """
        ambiguous = [each for each in odds if len(each.senses) > 1]
        for each, similarities in zip(ambiguous, self.similarities(passages), strict=True):
            logits = similarities.astype(np.float64) * self.space.form.sharpness * weight
            moved = np.exp(logits - logits.max()) * each.senses
            each.senses = (moved * (sum(each.senses) / moved.sum())).tolist()
        return odds


class WithSpace:
    """Another context model, with the space as one more signal. `benchmarks.space_in_fast` compares weights."""

    def __init__(self, model: ContextModel, space: SpaceModel, weight: float = 0.5) -> None:
        if isinstance(space.space.form, Published):
            raise PrimalError(
                "A space in the published form makes hard choices, so it cannot be one signal among others.\n"
                "Use it with the context model semantic-space, or build it in the improved form."
            )
        self._model, self._space, self._weight = model, space, weight

    def odds(self, passages: Sequence[Passage]) -> list[Odds]:
        """See `ContextModel`."""
        return self._space.moved(self._model.odds(passages), passages, self._weight)
