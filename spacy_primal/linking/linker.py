"""Choosing each mention's sense, or no link."""

from collections.abc import Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import NamedTuple

from msgspec.structs import replace

from spacy_primal._compute.batching import batches
from spacy_primal._compute.memo import Memo
from spacy_primal._files.paths import StrPath
from spacy_primal.errors import PrimalError
from spacy_primal.kb.store import KnowledgeBase
from spacy_primal.languages import linked_language
from spacy_primal.linking.context import (
    DEFAULT_CONTEXT,
    MATCH_THRESHOLDS,
    ContextOptions,
    Odds,
    check_threshold,
    context_factory,
    language_fault,
)
from spacy_primal.linking.document.kinds import Kinds
from spacy_primal.linking.document.labels import weigh_label
from spacy_primal.linking.document.own_names import OwnNames
from spacy_primal.linking.document.spelled_out import SpelledOut
from spacy_primal.linking.mentions.finder import MentionFinder
from spacy_primal.linking.mentions.marked import LinkTask
from spacy_primal.linking.mentions.passage import Mention, Passage
from spacy_primal.linking.restriction import Restriction

_LANGUAGES_AT_ONCE = 16
_SENSES_AT_ONCE = 10_000
"""A context model takes a few kilobytes for each sense of each mention that it is given."""


class Linker:
    """Links text to a KB, without spaCy. Call it with a text. Threads may share it.

    Args:
        kb: A KB's path, or an open KB.
        lang: Use the entries in this language and those with no language. By default, all are used.
        context: The context model: `fast`, `prior`, `sentence-transformers`, `semantic-space`, a name that another
            package has registered, or `module:object`.
        space: The folder of a semantic space, for `semantic-space` or as a further signal of `fast`.
        encoder: The hub name or folder of the encoder of `sentence-transformers`.
        device: Where that encoder runs: `cpu`, `cuda` or `cuda:N`. By default, on a GPU if there is one.
        threshold: Give no link below this confidence. By default, `fast` and `sentence-transformers` ask 0.4 of
            a match that nobody marked, unless its likeliest sense is the primal.
        types: Link only to entities that have one of these types, or a narrower one.
        under: Link only to entities that have one of these ids, or lie under one through `broader` or their types.

    Raises:
        PrimalError: An argument is wrong, or the KB lacks `lang` or one of `types` or `under`.
    """

    def __init__(
        self,
        kb: KnowledgeBase | StrPath,
        *,
        lang: str | None = None,
        context: str = DEFAULT_CONTEXT,
        space: StrPath | None = None,
        encoder: str | None = None,
        device: str | None = None,
        threshold: float | None = None,
        types: str | Sequence[str] | None = None,
        under: str | Sequence[str] | None = None,
    ) -> None:
        check_threshold(threshold)
        self.kb = kb = kb if isinstance(kb, KnowledgeBase) else KnowledgeBase.open(kb)
        if fault := language_fault(kb, lang):
            raise PrimalError(f"{fault}\nCorrect `lang=`, or leave it out.")
        self.restriction = Restriction(kb, types, under) if types or under else None
        self._kinds, self._spelled_out = Kinds(kb), SpelledOut()
        self.finders: Memo[str, MentionFinder] = Memo(partial(MentionFinder, kb), _LANGUAGES_AT_ONCE)
        """By base language, for texts that say what theirs is."""
        self.finder = self.finders[linked_language(lang)]
        options = ContextOptions(None if space is None else Path(space), encoder, device)
        self.model = context_factory(context)(kb, options)
        self.threshold = threshold or 0.0
        self.match_threshold = MATCH_THRESHOLDS.get(context, 0.0) if threshold is None else threshold
        """That of a match which nobody marked, unless it is the whole text, or its likeliest sense is the primal."""

    def __call__(self, text: str) -> list[Mention]:
        """Find and link the mentions of one text, from left to right.

        Args:
            text: A sentence, or a document of any length.
        """
        passage = Passage.of(text)
        task = LinkTask(passage, self.finder, self.finder.find(passage))
        self.link([task])
        return task.found or []

    def link(self, tasks: Sequence[LinkTask]) -> None:
        """Link found and marked mentions by their context and labels, their text's own names, and the restriction.

        Args:
            tasks: Texts whose mentions have been found or marked. They are changed in place.
        """
        own_names = [OwnNames.of(task) for task in tasks]
        for task, names in zip(tasks, own_names, strict=True):
            task.gather(names.leaders if names else ())
            if self.restriction:
                self.restriction.narrow_bare_name(task.passage)
        self.choose([task.passage for task in tasks])
        for task, names in zip(tasks, own_names, strict=True):
            if names:
                names.follow(self._kinds, self.threshold)
            if self.restriction:
                self.restriction.apply(task)

    def choose(self, passages: Sequence[Passage]) -> None:
        """Give every mention its `sense` and `confidence`, each by itself. This is the first step of `link`.

        Args:
            passages: Texts whose mentions have been found or marked. They are changed in place.
        """
        bare_names = {mention for passage in passages for mention in passage.bare_names()}
        for mention, odds in self.weighed(passages):
            candidates = mention.candidates
            best = max(odds.senses)
            confidence, is_likeliest = best / (sum(odds.senses) + odds.missing), best > odds.missing
            if mention.near:
                confidence *= mention.near[0].chance
                is_likeliest = confidence > 1 / 2
            sense = candidates.entry.senses[odds.senses.index(best)]
            if sense.marked_only and not mention.is_marked:  # the text means this sense, so no other gets the link
                confidence, is_likeliest = 0.0, False
            is_trusted = mention.is_marked or mention in bare_names or sense is candidates.entry.primal
            threshold = self.threshold if is_trusted else self.match_threshold
            mention.sense = sense if is_likeliest and confidence >= threshold else None
            mention.confidence = confidence

    def weighed(self, passages: Sequence[Passage]) -> Iterator[tuple[Mention, Odds]]:
        """Each mention with the odds by which `choose` decides: `odds`, with its label, flags and longer names.

        Args:
            passages: Texts whose mentions have been found or marked.
        """
        capitalized = {m: p.text for p in passages for m in p.mentions if p.text[m.start].isupper()}
        for mention, odds in self.odds(passages):
            if mention in capitalized:
                odds = self._spelled_out.weigh(odds, mention, capitalized[mention])
            if excluded := mention.candidates.excluded:
                odds = _without(odds, excluded)
            if mention.label:
                odds = weigh_label(odds, mention.candidates, mention.label, self._kinds)
            yield mention, odds

    def odds(self, passages: Sequence[Passage]) -> Iterator[tuple[Mention, Odds]]:
        """Each mention with the odds of its senses, and of a meaning that the KB lacks."""
        if self.model is None:
            yield from ((m, Odds(list(m.candidates.priors), 0)) for passage in passages for m in passage.mentions)
            return
        parts = [part for passage in passages for part in _parts(passage)]
        for batch in batches(parts, lambda part: part.senses, _SENSES_AT_ONCE):
            mentions = [mention for part in batch for mention in part.passage.mentions]
            yield from zip(mentions, self.model.odds([part.passage for part in batch]), strict=True)


def _without(odds: Odds, excluded: Sequence[int]) -> Odds:
    senses = [0 if at in excluded else own for at, own in enumerate(odds.senses)]
    return Odds(senses, odds.missing if any(senses) else 1)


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
