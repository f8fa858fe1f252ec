"""Choosing each mention's sense, or no link."""

from collections.abc import Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import NamedTuple

from msgspec.structs import replace

from spacy_primal._compute.batching import batches
from spacy_primal._compute.memo import Memo
from spacy_primal._files.paths import StrPath
from spacy_primal.kb.store import KnowledgeBase
from spacy_primal.languages import linked_language
from spacy_primal.linking.context import DEFAULT_CONTEXT, ContextOptions, Odds, check_threshold, context_factory
from spacy_primal.linking.limits import within_limits
from spacy_primal.linking.mentions.finder import MentionFinder
from spacy_primal.linking.mentions.passage import Mention, Passage

_LANGUAGES_AT_ONCE = 16
_SENSES_AT_ONCE = 10_000
"""A context model takes a few kilobytes for each sense of each mention that it is given."""


class Linker:
    """Links text to a KB, without spaCy. Call it with a text. Threads may share it.

    Args:
        kb: The open KB.
        lang: Use the entries in this language and those with no language. By default, all are used.
        context: The context model: `fast`, `prior`, `sentence-transformers`, `semantic-space`, a name that another
            package has registered, or `module:object`.
        space: The folder of a semantic space, for `semantic-space` or as a further signal of `fast`.
        encoder: The hub name or folder of the encoder of `sentence-transformers`.
        device: Where that encoder runs: `cpu`, `cuda` or `cuda:N`. By default, on a GPU if there is one.
        threshold: Give no link below this confidence.
    """

    def __init__(
        self,
        kb: KnowledgeBase,
        *,
        lang: str | None = None,
        context: str = DEFAULT_CONTEXT,
        space: StrPath | None = None,
        encoder: str | None = None,
        device: str | None = None,
        threshold: float = 0.0,
    ) -> None:
        check_threshold(threshold)
        self.finders: Memo[str, MentionFinder] = Memo(partial(MentionFinder, kb), _LANGUAGES_AT_ONCE)
        """By base language, for texts that say what theirs is."""
        self.finder = self.finders[linked_language(lang)]
        options = ContextOptions(None if space is None else Path(space), encoder, device)
        self.model = context_factory(context)(kb, options)
        self.threshold = threshold

    def __call__(self, text: str) -> list[Mention]:
        """Find and link the mentions of one text, from left to right.

        Args:
            text: A sentence, or a document of any length.
        """
        passage = Passage.of(text)
        passage.mentions = self.finder.find(passage)
        self.choose([passage])
        return passage.mentions

    def choose(self, passages: Sequence[Passage]) -> None:
        """Give every mention its `sense` and `confidence`.

        Args:
            passages: Texts whose mentions have been found or marked. They are changed in place.
        """
        threshold = self.threshold
        if self.model is None:
            for passage in passages:
                for mention in passage.mentions:
                    candidates = mention.candidates
                    if mention.near or candidates.miscased or any(s.marked_only for s in candidates.entry.senses):
                        self._decide(mention, Odds(list(candidates.priors), 0))
                        continue
                    mention.confidence = confidence = candidates.priors[candidates.best]
                    mention.sense = candidates.entry.senses[candidates.best] if confidence >= threshold else None
            return
        for mention, odds in self.odds(passages):
            self._decide(mention, odds)

    def _decide(self, mention: Mention, odds: Odds) -> None:
        candidates = mention.candidates
        if mention.near or candidates.miscased or any(s.marked_only for s in candidates.entry.senses):
            odds = within_limits(mention, odds)
        best = max(odds.senses)
        mention.confidence = confidence = best / (sum(odds.senses) + odds.missing)
        linked = (confidence > 1 / 2 if mention.near else best > odds.missing) and confidence >= self.threshold
        mention.sense = candidates.entry.senses[odds.senses.index(best)] if linked else None

    def odds(self, passages: Sequence[Passage]) -> Iterator[tuple[Mention, Odds]]:
        """Each mention with the odds of its senses, and of a meaning that the KB lacks."""
        parts = [part for passage in passages for part in _parts(passage)]
        for batch in batches(parts, lambda part: part.senses, _SENSES_AT_ONCE):
            mentions = [mention for part in batch for mention in part.passage.mentions]
            if self.model is None:
                yield from ((mention, Odds(list(mention.candidates.priors), 0)) for mention in mentions)
            else:
                yield from zip(mentions, self.model.odds([part.passage for part in batch]), strict=True)


class _Part(NamedTuple):
    """A passage with some of its mentions, and how many senses they have together."""

    passage: Passage
    senses: int


def _parts(passage: Passage) -> list[_Part]:
    """The passage, in parts if it has too many senses to score at once. They do not depend on other passages."""
    senses = sum(map(_sense_count, passage.mentions))
    if senses <= _SENSES_AT_ONCE:
        return [_Part(passage, senses)] if senses else []
    runs = batches(passage.mentions, _sense_count, _SENSES_AT_ONCE)
    return [_Part(replace(passage, mentions=run), sum(map(_sense_count, run))) for run in runs]


def _sense_count(mention: Mention) -> int:
    return len(mention.candidates.priors)
