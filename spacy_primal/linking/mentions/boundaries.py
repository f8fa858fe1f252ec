"""Whether a name stands by itself where a text has it."""

import re
from bisect import bisect_right
from collections.abc import Iterator

from spacy_primal.linking.mentions.grammar import function_words
from spacy_primal.linking.mentions.words import opens_sentence

LINE_END_HYPHEN = re.compile(r"[-‐\xad][ \t]*\r?\n[ \t]*(?=[^\W\d_])")
ASIDE = re.compile(r"(?: \([A-Z]\w*[A-Z\d]\w*\)|['’]s|(?<=s)['’])(?= \w)")
"""What may interrupt a name: magnetic resonance (MR) imaging, Parkinson's disease."""

# The parts of a file's name, an e-mail address or a number: notes.txt, me@example.org, 3.14.
_JOINED_BEFORE = re.compile(r"(?<=[A-Za-z\d]\.)[a-z]|(?<=[A-Za-z\d]@)|(?<=\d[.,:])\d|(?<=\b[A-Z]\.)[A-Z]\b")
_JOINED_AFTER = re.compile(r"(?<=[A-Za-z\d])(?:\.[a-z]|@[A-Za-z\d])|(?<=\d)[.,:]\d")
_EMPHASIS = re.compile(r"(?<!\w)_[^\W_](?:[^_\n]*[^\W_])?_(?!\w)")
_BEFORE_LETTER = re.compile(r"(?:^|[^\d\s]\s+|\n|[(\[\"“]|(?:\w\w|[+#])/|[\u3000-\uffef])\Z")
_AFTER_LETTER = re.compile(r"\Z|\s(?!\s*[&=+×<>])|[,;:!?)\]\"”\u3000-\uffef]|/\w[\w+#]|\.(?:\s*\Z|\s*\n| +(\w+))")
_NAME_BEFORE = re.compile(r"\b[A-Z]\w* \Z")
_LOOK_BACK = 30


def is_joined(text: str, start: int, end: int) -> bool:
    """Whether the range is a part of a file's name, an e-mail address or a number."""
    return bool(_JOINED_BEFORE.match(text, start) or _JOINED_AFTER.match(text, end))


def letter_stands_alone(text: str, start: int, language: str) -> bool:
    """Whether a letter is a word: not in R&D, C++, I/O, 25 C or Plan B, and not the initial of John C. Smith."""
    before, after = text[max(start - _LOOK_BACK, 0) : start], _AFTER_LETTER.match(text, start + 1)
    if after is None or not _BEFORE_LETTER.search(before) or before.rstrip().endswith(("&", "°")):
        return False
    if text[start + 1 : start + 2] in (")", "]") and before.endswith(("(", "[")):  # the label of an item
        return False
    if (name := _NAME_BEFORE.search(before)) and not opens_sentence(text, start - len(name[0])):
        return False
    return after[1] is None or after[1].casefold() in function_words(language)


def without_emphasis(text: str, words: list[str], starts: list[int]) -> Iterator[tuple[int, str, int]]:
    """For each word that opens or closes Markdown's _emphasis_: its index, and its text and offset without that."""
    for emphasis in _EMPHASIS.finditer(text):
        for index in {bisect_right(starts, edge) - 1 for edge in (emphasis.start(), emphasis.end() - 1)}:
            if bare := words[index].strip("_"):
                yield index, bare, starts[index] + words[index].startswith("_")
