"""Finding the full names that a text may go on to shorten."""

import re
from bisect import bisect_left
from typing import NamedTuple

from spacy_primal.linking.document.labels import is_person_label
from spacy_primal.linking.document.places import Places, Range
from spacy_primal.linking.mentions.grammar import function_words
from spacy_primal.linking.mentions.marked import LinkTask
from spacy_primal.linking.mentions.name_words import name_words
from spacy_primal.linking.mentions.passage import Mention, Passage
from spacy_primal.text import HAN

DOTS = "·・•‧"
"""What stands between the parts of a foreign name in Chinese."""

NAME_WORD = r"[^\W\d_a-z][^\W\d_]*(?:(?:-|['’](?!s\b))[^\W\d_]+)*"
_PARTICLE = "(?:van|von|de|der|den|del|da|di|du|la|le|bin|al)"
_FULL_NAME = re.compile(
    rf"({NAME_WORD})(?:(?:[ \xa0](?:[A-Z]\.|{_PARTICLE})){{0,3}}[ \xa0](?![JS]r\b)({NAME_WORD})){{1,3}}"
)
_SUFFIX = re.compile(r",.*| (?:[JS]r\.?|[IVX]+)\Z")
_PARTS = re.compile(rf"[\s,{DOTS}]+")
_DOT = re.compile(f"(?<=[{HAN}])[{DOTS}](?=[{HAN}])")


class FullName(NamedTuple):
    """A name of several words."""

    start: int
    end: int
    words: list[str]
    """Without a title, and without a suffix such as Jr."""
    mention: Mention | None
    """None if the KB lacks it."""
    is_personal: bool
    """Whether it looks like a person's, whatever the KB says."""

    @property
    def ends(self) -> tuple[str, str]:
        """The first and the last word. The first is empty in a Chinese name whose start is not known."""
        return self.words[0], self.words[-1]


def may_have_full_names(task: LinkTask) -> bool:
    """A quick test, which most sentences fail."""
    passage = task.passage
    text = passage.text
    if task.found is None:
        return any(
            mark.start > 2 and not text[mark.start].islower() and _last_word_recurs(text, mark.start, mark.end)
            for mark in task.marks
        )
    if not text.isascii() and _DOT.search(text):
        return True
    return (
        not name_words().given.isdisjoint(passage.words)
        or any(each.stop - each.first > 1 and text[each.start].isupper() for each in task.found)
        or any(mark.label for mark in task.marks)
    )


def _last_word_recurs(text: str, start: int, end: int) -> bool:
    word = re.split(r"['’]s?\Z", text[start:end])[0].rpartition(" ")[2]
    at = text.find(word, 0, end - len(word))
    return at >= 0 and (word[:1].isupper() or _DOT.search(text, 0, start) is not None)


def full_names(places: Places) -> list[FullName]:
    """From left to right: the KB's capitalized names, and what a given name or a label shows to be a person's."""
    text, given = places.passage.text, name_words().given
    names: dict[int, FullName] = {}
    for start, end in _personal_names(places.passage):
        names[end] = FullName(start, end, _words(text[start:end]), None, True)
    for start, end in places.marks:
        if is_person_label(places.label((start, end))) and len(words := _words(text[start:end])) > 1:
            names[end] = FullName(start, end, words, None, True)
    ranges = sorted(places.mentions)
    for dot in () if text.isascii() else _DOT.finditer(text):
        at = bisect_left(ranges, (dot.end(), 0))
        if at < len(ranges) and ranges[at][0] == dot.end() and ranges[at][1] > dot.end() + 1:
            end = ranges[at][1]
            names[end] = FullName(dot.start(), end, ["", text[dot.end() : end]], None, True)
    for (start, end), mention in places.mentions.items():
        if mention.stop - mention.first > 1 and not text[start].islower():
            words = _words(text[start:end])
            if len(words) > 1 and not words[-1][0].islower():
                names[end] = FullName(start, end, words, mention, end in names or words[0] in given)
    return sorted(names.values(), key=lambda name: (name.start, name.end))


def _words(name: str) -> list[str]:
    words = list(filter(None, _PARTS.split(_SUFFIX.sub("", name))))
    return words[1:] if len(words) > 2 and words[0] in name_words().titles and words[1] in name_words().given else words


def _personal_names(passage: Passage) -> list[Range]:
    """The runs of capitalized words that start with a given name."""
    given, grammar = name_words().given, function_words("en")
    found: list[Range] = []
    for start in [start for word, start in zip(passage.words, passage.starts, strict=True) if word in given]:
        if (not found or start > found[-1][1]) and (name := _FULL_NAME.match(passage.text, start)):
            surname = name[2]
            if surname[0].isupper() and not surname.isupper() and surname.lower() not in grammar:
                found.append(name.span())
    return found
