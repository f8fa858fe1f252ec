"""Giving an abbreviation that a text defines the link of its long form, wherever it stands."""

import re
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterator

from spacy_primal.entries import Sense
from spacy_primal.linking.document.definitions import Definition
from spacy_primal.linking.document.kinds import Kinds
from spacy_primal.linking.document.places import Link, Places, Range
from spacy_primal.linking.mentions.grammar import function_words
from spacy_primal.linking.mentions.passage import Mention, Passage
from spacy_primal.text import fold, has_han, simplify

CERTAINTY = 0.98
"""How often an abbreviation means the long form that was found for it."""

_NO_LETTER = re.compile(r"[\W_]+")


class Abbreviations:
    """Those that one text defines. It is made before the mentions are linked, and `follow` is called afterwards.

    Attributes:
        leaders: The mentions whose links `follow` needs.
    """

    def __init__(self, places: Places, defined: list[Definition]) -> None:
        self._places = places
        self._defined: dict[str, list[Definition]] = defaultdict(list)
        for definition in sorted(defined, key=lambda each: each.start):
            self._defined[singular(definition.short)].append(definition)
        by_end = {end: mention for (_, end), mention in sorted(places.mentions.items(), reverse=True)}
        self._leaders = {
            place: leader
            for definition in defined
            for place in definition.long_forms
            if place[1] in by_end and (leader := _leader(places, place, by_end[place[1]], definition.is_spelled))
        }
        self.leaders = list(self._leaders.values())

    def follow(self, kinds: Kinds) -> None:
        """Link each use by the last definition before it, or by the first if there is none."""
        places = self._places
        for short, place in _uses(places.passage, self._defined):
            if places.is_open(place):
                defined = self._defined[short]
                definition = defined[max(bisect_right(defined, place[0], key=lambda each: each.start) - 1, 0)]
                if not self._is_a_role(definition, kinds):
                    places.give(place, self._link(definition, places.mentions.get(place)))

    def _is_a_role(self, definition: Definition, kinds: Kinds) -> bool:
        """Whether the letters only stand beside a person's name, as in 库克（CEO）."""
        leader = None if definition.is_spelled else self._leaders.get(definition.long_forms[0])
        return bool(leader and leader.sense and kinds(leader.sense).person > 0.5)

    def _link(self, definition: Definition, own: Mention | None) -> Link | None:
        """`own` is what the KB lists under the abbreviation."""
        listed = own.candidates.entry.senses if own else ()
        leaders = [(place[0], self._leaders[place]) for place in definition.long_forms if place in self._leaders]
        for start, leader in leaders:
            # "kidney disease" is not what CKD stands for, unless the KB says so too.
            if leader.sense and (leader.start <= start or any(sense.id == leader.sense.id for sense in listed)):
                return Link.following(leader, CERTAINTY)
        long_forms = [_letters(self._places.passage.text[start:end]) for start, end in definition.long_forms]
        named = [sense for sense in listed if any(_is_named(sense, long_form) for long_form in long_forms)]
        if own and named:
            sense = min(named, key=lambda each: (each is not own.sense, len(each.title or each.description)))
            return Link(own.candidates, sense, CERTAINTY / len(named))
        return None


def _leader(places: Places, long_form: Range, found: Mention, is_spelled: bool) -> Mention | None:
    """The mention that a long form stands for, where the one that was found ends as it does.

    The letters may spell only the end of a name: in "President of the European Union (EU)", EU is no president.
    """
    text, (start, end) = places.passage.text, long_form
    if found.start >= start or not is_spelled or has_han(text[start:end]):
        return found
    if own := places.task.finder.at(places.passage, start, end, [text[start:end]]):
        return own
    before = fold(text[found.start : start]).split()
    return found if function_words("en").isdisjoint(before[1:]) else None


def singular(short: str) -> str:
    """The form under which an abbreviation's uses are gathered: GPU for GPUs, and Chinese in simplified script."""
    return short[:-1] if len(short) > 2 and short[-1] == "s" and not short[-2].islower() else simplify(short)


def _uses(passage: Passage, shorts: dict[str, list[Definition]]) -> Iterator[tuple[str, Range]]:
    """Each abbreviation where it starts and ends at the edges of words, longest first."""
    text, words, starts = simplify(passage.text), passage.words, passage.starts
    by_initial: dict[str, set[int]] = defaultdict(set)
    for short in shorts:
        by_initial[short[0]].update((len(short), len(short) + (not has_han(short))))
    initials = re.compile(f"[{re.escape(''.join(by_initial))}]")
    for initial in initials.finditer(text):
        start = initial.start()
        if starts[bisect_right(starts, start) - 1] != start:
            continue
        for length in sorted(by_initial[initial[0]], reverse=True):
            if (short := singular(written := text[start : start + length])) in shorts:
                last = bisect_right(starts, (end := start + len(written)) - 1) - 1
                if starts[last] + len(words[last]) == end:
                    yield short, (start, end)
                    break


def _letters(text: str) -> str:
    return _NO_LETTER.sub("", fold(text)).removesuffix("s")


def _is_named(sense: Sense, long_form: str) -> bool:
    """Whether the KB spells out the long form in what it says of a sense."""
    return any(long_form in _letters(text) for text in (sense.name, sense.title, sense.description[:200]) if text)
