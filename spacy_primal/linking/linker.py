"""Choosing each mention's sense: prior times context."""

from collections.abc import Sequence
from functools import partial
from itertools import chain
from pathlib import Path

import numpy as np

from spacy_primal.kb.store import KnowledgeBase
from spacy_primal.linking.context import DEFAULT_CONTEXT, ContextOptions, load_context
from spacy_primal.linking.memo import Memo
from spacy_primal.linking.mentions import Mention, MentionFinder, Passage
from spacy_primal.outputs import StrPath
from spacy_primal.text import base_language

MISSING_SENSE = 0.05
"""The odds, before its context is read, that a mention means something that the KB lacks."""

_LANGUAGES_AT_ONCE = 16


class Linker:
    """Links text to a KB, without spaCy. With `lang`, it uses the entries in that language and those with none."""

    def __init__(
        self,
        kb: KnowledgeBase,
        *,
        lang: str | None = None,
        context: str = DEFAULT_CONTEXT,
        space: StrPath | None = None,
        encoder: str | None = None,
        threshold: float = 0.0,
    ) -> None:
        self.finders: Memo[str, MentionFinder] = Memo(partial(MentionFinder, kb), _LANGUAGES_AT_ONCE)
        """By base language, for texts that say what theirs is."""
        self.finder = self.finders[base_language(lang)]
        self.model = load_context(context, kb, ContextOptions(None if space is None else Path(space), encoder))
        self.threshold = threshold

    def __call__(self, text: str) -> list[Mention]:
        """Find and link the mentions of one text."""
        passage = Passage.of(text)
        passage.mentions = self.finder.find(passage)
        self.choose([passage])
        return passage.mentions

    def choose(self, passages: Sequence[Passage]) -> None:
        """Give every mention its `sense` and `confidence`."""
        mentions = [mention for passage in passages for mention in passage.mentions]
        if self.model is None:
            for mention in mentions:
                candidates = mention.candidates
                mention.confidence = confidence = candidates.priors[candidates.best]
                mention.sense = candidates.entry.senses[candidates.best] if confidence >= self.threshold else None
        elif mentions:
            priors = np.fromiter(chain.from_iterable([m.candidates.priors for m in mentions]), np.float64)
            odds = (priors * np.exp(self.model.evidence(passages).clip(-50, 50))).tolist()
            start = 0
            for mention in mentions:
                senses = mention.candidates.entry.senses
                own = odds[start : (start := start + len(senses))]
                best, total = max(own), sum(own)
                mention.confidence = confidence = best / (total + MISSING_SENSE)
                linked = total > MISSING_SENSE and confidence >= self.threshold
                mention.sense = senses[own.index(best)] if linked else None
