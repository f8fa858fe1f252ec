"""Finding where a text defines an abbreviation, as in "chronic kidney disease (CKD)".

Letters are matched as by Schwartz and Hearst (2003), after a try at the words' initials.
"""

import re
from bisect import bisect_right
from collections.abc import Iterator
from string import digits
from typing import NamedTuple

from spacy_primal.linking.document.places import Range
from spacy_primal.linking.mentions.grammar import function_words
from spacy_primal.linking.mentions.passage import Passage
from spacy_primal.linking.mentions.words import jieba
from spacy_primal.text import HAN, fold, has_han, simplify

_LONGEST = 120
"""No long form has more characters."""

_IN_SHORT = rf"(?:[^\W{HAN}]|[-–./&+])"
_SHORT = rf"[^\W_{HAN}](?:{_IN_SHORT}| (?=[A-Z\d])){{1,9}}"
_HAN_SHORT = f"[{HAN}]{{2,8}}"
_CALLED = r"(?:[以下英中文]{0,2}(?:[简簡][称稱写寫]|[缩縮][写寫])[为為作]?[:：]? ?|下[称稱])"
_ENGLISH_CALLED = r"(?:(?:or|hereafter|hereinafter|abbreviated(?: as| to)?) (?:the )?)"
_QUOTE = "[\"'“”‘’「」『』《》]?"
_BRACKETS = re.compile(rf"[(（\[] ?([^()（）\[\]]{{2,{_LONGEST}}})[)）\]]")
_SHORT_IN_BRACKETS = re.compile(
    rf"(?:(?:\w{{2,3}}[:：] ?)?(?P<expansion>[A-Za-z][^,，;；]+ [^,，;；]+)[,，;；] ?)??"
    rf"(?P<called>{_CALLED})?{_ENGLISH_CALLED}?"
    rf"{_QUOTE}(?P<short>{_SHORT}|{_HAN_SHORT}){_QUOTE} ?(?:[,，;；或、].*)?"
)
_CALLED_AFTER_COMMA = re.compile(rf"[，,]{_CALLED}{_QUOTE}({_SHORT}|{_HAN_SHORT})(?:[”」』，。,（(；、或]|\Z)")
_SHORT_BEFORE = re.compile(rf"(?<![^\W{HAN}])(?<![-./])([^\W_{HAN}]{_IN_SHORT}{{1,9}})\Z")
_WORD = re.compile(rf"[^\W_{HAN}]+(?:['’]s\b)?")
_HAN_AT_END = re.compile(rf"[{HAN}]+\Z")
_CLAUSE_END = re.compile(rf"(?s:.*)(?:[;:!?()\[\]（）{HAN}]|\w\w\.\s|\n\s*\n)")
_CLOSING = " \t\r\n\xa0\"'”’」』》"
_OUTSIDE_NAMES = frozenset("vpcduxy")
"""jieba's tags for verbs, adverbs and particles, at which a Chinese name ends."""


class Definition(NamedTuple):
    """An abbreviation and what the text says that it stands for."""

    short: str
    start: int
    """Where it stands in the definition."""
    long_forms: list[Range]
    """Two where a Chinese text also spells out the Latin letters."""
    is_spelled: bool
    """Whether its letters were found in the long form. Latin letters cannot be found in a Chinese one."""


def may_define(text: str) -> bool:
    """A quick test, which most texts fail."""
    return "(" in text or "[" in text or (not text.isascii() and any(sign in text for sign in ("（", "简称", "簡稱")))


def definitions(passage: Passage) -> Iterator[Definition]:
    """Those in brackets, and then those that Chinese text gives after a comma."""
    text = passage.text
    for brackets in _BRACKETS.finditer(text):
        end = _end_of_name(text, brackets.start())
        if inner := _SHORT_IN_BRACKETS.fullmatch(text, *brackets.span(1)):
            expansion = inner.span("expansion") if inner["expansion"] else None
            if definition := _defined(passage, inner.span("short"), end, bool(inner["called"]), expansion):
                yield definition
                continue
        if definition := _defined_backwards(text, end, brackets.span(1)):
            yield definition
    for called in _CALLED_AFTER_COMMA.finditer(text) if has_han(text) else ():
        if definition := _defined(passage, called.span(1), _end_of_name(text, called.start()), True, None):
            yield definition


def _end_of_name(text: str, end: int) -> int:
    before = text[max(end - 4, 0) : end]
    return end - len(before) + len(before.rstrip(_CLOSING))


def _defined(passage: Passage, place: Range, end: int, is_called: bool, expansion: Range | None) -> Definition | None:
    """The definition of the abbreviation at `place` by the words before `end`, if they can be its long form."""
    text = passage.text
    short = text[slice(*place)]
    if not has_han(text[max(end - 1, 0) : end]):
        start = None if has_han(short) or expansion else _spelled_from(short, text, end)
        if start is None and not expansion and _is_acronym(bare := short.rstrip(digits)) and bare != short:
            start = _spelled_from(bare, text, end)  # a serial number is seldom spelled out: nuclear factor (NF1)
        return None if start is None else Definition(short, place[0], [(start, end)], True)
    start = _chinese_name_start(passage, end, 1 + sum(map(str.isupper, short)))
    if has_han(short):
        before, characters = simplify(_HAN_AT_END.findall(text, max(end - 6 * len(short), 0), end)[0]), simplify(short)
        spelled = _first_word(list(characters), list(before))
        # A part of the name is a qualifier, as in 北京大学（北京）.
        if spelled is not None and (is_called or characters not in before):
            return Definition(short, place[0], [(end - len(before) + spelled, end)], True)
        return Definition(short, place[0], [(start, end)], True) if is_called else None
    if expansion and _spelled_from(short, text, expansion[1]) is not None:
        return Definition(short, place[0], [(start, end), expansion], True)
    if _is_acronym(short) and (is_called or (not expansion and _could_translate(short, end - start))):
        return Definition(short, place[0], [(start, end)], is_called)
    return None


def _defined_backwards(text: str, end: int, inside: Range) -> Definition | None:
    """A definition with the long form in the brackets: "CKD (chronic kidney disease)"."""
    before = text[max(end - 11, 0) : end]
    if before[-2:].islower() or not (found := _SHORT_BEFORE.search(text, end - len(before), end)):
        return None
    short, long_form = found[1], re.split("[,，;；]", text[slice(*inside)])[0].rstrip()
    place = inside[0], inside[0] + len(long_form)
    if not _is_acronym(short):
        return None
    if re.fullmatch(f"[{HAN}]+", long_form):
        return Definition(short, found.start(), [place], False) if _could_translate(short, len(long_form)) else None
    start = _spelled_from(short, text, place[1])
    if start is None or text[place[0] : start].lower() not in ("", "the ", "a ", "an "):
        return None
    return Definition(short, found.start(), [(start, place[1])], True)


def _is_acronym(short: str) -> bool:
    """Whether it has a capital that a name's first letter does not explain, or a capital and a digit."""
    return short[1:] != short[1:].lower() or (short[:1].isupper() and any(map(str.isdigit, short)))


def _could_translate(short: str, characters: int) -> bool:
    """Whether Latin letters could be the initials of the English for a Chinese name of this length."""
    return short.isalpha() and 1 < sum(map(str.isupper, short)) < characters + 1


def _chinese_name_start(passage: Passage, end: int, least: int) -> int:
    """Where the nouns and modifiers start that run up to `end`. In its last `least` characters, a verb is one too."""
    words, starts = passage.words, passage.starts
    first = bisect_right(starts, end - 1) - 1
    while first and end - starts[first] < _LONGEST // 4 and starts[first - 1] + len(words[first - 1]) == starts[first]:
        word = words[first - 1]
        if word in function_words("zh") or not word.isalpha() or words[first - 2].isdigit():
            break
        if end - starts[first] >= least and jieba.tag(word, False)[0][1] in _OUTSIDE_NAMES:
            break
        first -= 1
    return starts[first]


def _spelled_from(short: str, text: str, end: int) -> int | None:
    """The start of the fewest words before `end` that spell the abbreviation, if any do."""
    letters = [letter for letter in fold(short.removesuffix("s") if _is_acronym(short) else short) if letter.isalnum()]
    if len(letters) < 2 or not any(map(str.isalpha, letters)) or (short.istitle() and not _is_acronym(short)):
        return None
    earliest = max(end - _LONGEST, 0)
    if clause := _CLAUSE_END.match(text, earliest, end):
        earliest = clause.end()
    found = list(_WORD.finditer(text, earliest, end))[-min(len(letters) + 5, 2 * len(letters)) :]
    words, grammar = [fold(word[0]) for word in found], function_words("en")
    if not found or found[-1].end() < end - 1 or fold(short) in words:
        return None
    if _is_acronym(found[-1][0]) and words[-1].startswith(letters[0]):  # C2D (C2) are two codes
        return None
    content = [at for at, word in enumerate(words) if word not in grammar][-len(letters) :]
    for some in (content, range(len(words))[-len(letters) :]):
        is_name = words[some[0]] not in grammar if some else False
        if is_name and [words[at][0] for at in some] == letters and short not in grammar:
            return found[some[0]].start()
    if not _is_acronym(short):
        return None
    if (first := _first_word(letters, words)) is not None and words[first] not in grammar:
        return found[first].start()
    # Some keep the order of another language: Coordinated Universal Time (UTC).
    return found[content[0]].start() if sorted(words[at][0] for at in content) == sorted(letters) else None


def _first_word(letters: list[str], words: list[str]) -> int | None:
    """The last word from whose first letter on the words have all the letters in order."""
    for first in reversed(range(len(words))):
        if words[first][0] == letters[0]:
            rest = iter("".join(words[first:]))
            if all(letter in rest for letter in letters):
                return first
    return None
