"""Splitting text into words, the same way under any spaCy tokenizer and without one."""

import re
import unicodedata
from functools import cache
from itertools import accumulate

from spacy_primal._compute.imports import DeferredModule
from spacy_primal.kb.name_forms import INVISIBLE
from spacy_primal.text import HAN, has_han, simplify

jieba = DeferredModule("rjieba")
"""Its dictionary takes a tenth of a second and 40 MB, which text in other languages should not pay for."""


_HIRAGANA = "\u3041-\u309f"
_KATAKANA = "\u3099\u309a\u30a1-\u30fa\u30fc-\u30ff\uff66-\uff9f"
_UNSPACED = "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff"  # Thai, Lao, Burmese and Khmer: a name may start at any letter


def _pattern(letters: str, other_words: str = "") -> re.Pattern[str]:
    address = r"https?://[!-~]+|www\.[!-~]+"
    # "don't" stays whole and "'s" is a word of its own, so neither leaves a "don", a "t" or an "s" to match.
    return re.compile(rf"({address}|{letters}(?:(?<=n)['’]t\b)?|{other_words}['’](?:[sdm]|re|ve|ll)\b|\S)")


_ASCII_WORD = _pattern(r"\w+")
_SENTENCE_ENDED = re.compile(r"(?:^|\n|(?:\w{4}|\b[a-z\d]\w+)[.!?] )\s*\Z")
_RUNS_ON = re.compile(r" ([^\W\d])")


@cache
def _any_word() -> re.Pattern[str]:
    # `\w` leaves out combining marks, which would cut up Hindi words and decomposed accents.
    marks = "".join(c for c in map(chr, range(0x300, 0x2100)) if unicodedata.category(c)[0] == "M")
    marks += INVISIBLE
    letter = rf"[^\W{HAN}{_HIRAGANA}{_KATAKANA}{_UNSPACED}]"
    unspaced = f"[{HAN}]+|[{_HIRAGANA}]+|[{_KATAKANA}]+|[{_UNSPACED}][{marks}]*|"
    return _pattern(f"{letter}+(?:[{marks}]+{letter}*)*", unspaced)


def split_words(text: str) -> tuple[list[str], list[int]]:
    """The words and punctuation marks of a text, and the offset at which each starts.

    Chinese is split by jieba's dictionary, and its words are given in simplified script.
    """
    parts = (_ASCII_WORD if text.isascii() else _any_word()).split(simplify(text))
    words, starts = parts[1::2], list(accumulate(map(len, parts)))[:-1:2]
    return _split_chinese(words, starts) if has_han(text) else (words, starts)


def words_in(text: str) -> list[str]:
    """The words of `split_words`, which are quicker to find without their offsets."""
    return _ASCII_WORD.findall(text) if text.isascii() else split_words(text)[0]


def _split_chinese(runs: list[str], run_starts: list[int]) -> tuple[list[str], list[int]]:
    words: list[str] = []
    starts: list[int] = []
    for run, start in zip(runs, run_starts, strict=True):
        # Guessing at unknown words would join a name that only the KB knows to its neighbours.
        if len(run) > 1 and has_han(run):
            words += (own := jieba.cut(run, False))
            starts += accumulate(map(len, own[:-1]), initial=start)
        else:
            words.append(run)
            starts.append(start)
    return words, starts


def opens_sentence(text: str, start: int) -> bool:
    """Whether a capital letter at this offset may be there only because a sentence or a line begins."""
    before = text[max(start - 6, 0) : start].rstrip(" \t\xa0([*#>-–—•")
    return not before or before[-1] in '.!?:…\n\r"“‘`¿¡。！？'


def is_first_word(text: str, start: int, end: int) -> bool:
    """Whether a word surely has its capital from the start of a sentence: not in Mr. Banks, or in Windows 10."""
    following = _RUNS_ON.match(text, end)
    return bool(following and following[1].islower() and _SENTENCE_ENDED.search(text, max(start - 30, 0), start))
