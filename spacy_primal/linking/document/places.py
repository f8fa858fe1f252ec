"""A text's mentions by their offsets, and the links that its own names give them."""

import re
from bisect import bisect_left, bisect_right
from collections import defaultdict
from operator import attrgetter
from typing import NamedTuple

from spacy_primal.entries import RankedSense
from spacy_primal.linking.mentions.candidates import Candidates
from spacy_primal.linking.mentions.marked import LinkTask, MarkedSpan
from spacy_primal.linking.mentions.name_words import name_words
from spacy_primal.linking.mentions.passage import Mention

_OPENING_WORD = re.compile(r"(\w+)\.? +(?=\w)")
_POSSESSIVE = re.compile(r"['’]s?\Z")
_start = attrgetter("start")

Range = tuple[int, int]
"""The offsets of a first character, and after a last one."""


class Link(NamedTuple):
    """A link that the text gives to one of its names."""

    candidates: Candidates
    sense: RankedSense | None
    confidence: float

    @classmethod
    def following(cls, leader: Mention, certainty: float) -> "Link":
        """The link of another mention, which is meant with the probability `certainty`."""
        return cls(leader.candidates, leader.sense, leader.confidence * certainty)


class Places:
    """A task's mentions by their offsets, and the links that replace theirs."""

    def __init__(self, task: LinkTask) -> None:
        self.task = task
        self.passage = task.passage
        self.found = task.finder.find(self.passage) if task.found is None else task.found
        """What a short name may follow, whether or not the user wants it linked."""
        self.marks: dict[Range, list[MarkedSpan]] = defaultdict(list)
        """By the range of the name in each."""
        self.mentions = {(mention.start, mention.end): mention for mention in self.found}
        for mark in task.marks:
            if mark.is_literal:
                self.marks[place := name_in(mark, self.passage.text)].append(mark)
                if mark.mention is not None and not mark.mention.near:
                    self.mentions[place] = mark.mention
        self._links: dict[Range, Link] = {}

    def label(self, place: Range) -> str | None:
        """The label of a mark with this name."""
        return next((mark.label for mark in self.marks.get(place, ()) if mark.label), None)

    def _marked_mention(self, place: Range) -> Mention | None:
        return next((mark.mention for mark in self.marks.get(place, ()) if mark.mention), None)

    def _overlapping(self, place: Range) -> list[Mention]:
        first = max(bisect_right(self.found, place[0], key=_start) - 1, 0)
        return [
            each for each in self.found[first : bisect_left(self.found, place[1], key=_start)] if each.end > place[0]
        ]

    def _is_free(self, place: Range) -> bool:
        return all(place[0] <= each.start and each.end <= place[1] for each in self._overlapping(place))

    def is_open(self, place: Range) -> bool:
        """Whether a link is wanted here: it is marked, or is no part of a longer name, and has been given none."""
        is_wanted = place in self.marks or (self.task.found is not None and self._is_free(place))
        return is_wanted and place not in self._links

    def give(self, place: Range, link: Link | None) -> None:
        """Give a place a link. None takes away that of the mention which is there."""
        if link is None and (own := self.mentions.get(place) or self._marked_mention(place)):
            link = Link(own.candidates, None, 0.0)
        if link is not None and not (link.sense and self._is_forbidden(place, link.sense)):
            self._links[place] = link

    def _is_forbidden(self, place: Range, sense: RankedSense) -> bool:
        """Whether the KB lists the sense under this name, with a flag that rules out a link here."""
        own = self.mentions.get(place) or self.task.finder.at(self.passage, *place, [self.passage.text[slice(*place)]])
        return own is not None and any(
            listed.id == sense.id
            and (at in own.candidates.excluded or (listed.marked_only and place not in self.marks))
            for at, listed in enumerate(own.candidates.entry.senses)
        )

    def finish(self, threshold: float) -> None:
        """Put the new links into the task."""
        added, hidden, taken = [], set(), 0
        for place, (candidates, sense, confidence) in sorted(self._links.items()):
            mention = self.passage.mention(*place, candidates, is_marked=place in self.marks)
            mention.sense, mention.confidence = sense if confidence >= threshold else None, confidence
            for mark in self.marks.get(place, ()):
                mark.mention = mention
            if place[0] >= taken and self._is_free(place):
                hidden.update(self._overlapping(place))
                added.append(mention)
                taken = place[1]
        if added and self.task.found is not None:
            self.task.found = sorted([*(each for each in self.found if each not in hidden), *added], key=_start)


def name_in(mark: MarkedSpan, text: str) -> Range:
    """A mark's range without the "the", the title and the "'s" that recognizers take in, unless the KB has them."""
    start, end, key = mark.start, mark.end, mark.mention.candidates.key if mark.mention else ""
    if " " not in key:
        while (word := _OPENING_WORD.match(text, start, end)) and (
            word[1].lower() == "the" or word[1] in name_words().titles
        ):
            start = word.end()
    possessive = None if _POSSESSIVE.search(key) else _POSSESSIVE.search(text, start + 1, end)
    return start, possessive.start() if possessive else end
