"""Folding of case, width and Chinese script."""

import re
import unicodedata
from functools import cache

from opencc import OpenCC

from spacy_primal._compute.memo import Memo

HAN = "\u3400-\u9fff\uf900-\ufaff\U00020000-\U000323af"
"""The Han characters, as the inside of a regular expression's character class."""

_HAS_HAN = re.compile(f"[{HAN}]").search
_CURLY_APOSTROPHE = re.compile("[‘’ʼ]")


class _Simplified(dict[int, int]):
    """A `str.translate` table that asks OpenCC about each character the first time it is seen.

    OpenCC's own conversion looks at phrases, so it can give one word two forms. Going character by
    character gives it one, keeps offsets, and is much faster.
    """

    def __init__(self) -> None:
        # The Hong Kong table is the plain traditional one and a few variants. The Taiwan table would
        # damage simplified text (么 to 幺), so its variants are listed here, with the characters that
        # OpenCC converts only inside phrases.
        super().__init__(str.maketrans("著簷痺睪瞭揹甦藉", "着檐痹睾了背苏借"))
        self._convert = OpenCC("hk2s").convert

    def __missing__(self, code: int) -> int:
        forms = [chr(code)]
        if _HAS_HAN(forms[0]):
            # A simplified form can have a simpler one of its own: 薴, 苧, 苎.
            while len(form := self._convert(forms[-1])) == 1 and form not in forms:
                forms.append(form)
        self[code] = simplified = ord(forms[-1])
        return simplified


@cache
def _simplified() -> _Simplified:
    return _Simplified()


def has_han(text: str) -> bool:
    """Whether the text has a Chinese character."""
    return not text.isascii() and _HAS_HAN(text) is not None


def simplify(text: str) -> str:
    """Fold Chinese script alone. Every character keeps its offset."""
    return text.translate(_simplified()) if has_han(text) else text


def standardize(text: str) -> str:
    """Fold width, apostrophes and Chinese script, and keep letter case."""
    if text.isascii():
        return text
    if _HAS_HAN(text):
        # One full-width comma would make NFKC take the whole text apart. After the table it only has to check it.
        return unicodedata.normalize("NFKC", text.translate(_STANDARD))
    return _standardized(text)


def _standardized(text: str) -> str:
    return simplify(_CURLY_APOSTROPHE.sub("'", unicodedata.normalize("NFKC", text)))


_STANDARD: Memo[int, str] = Memo(lambda code: _standardized(chr(code)), 2**17)


def fold(text: str) -> str:
    """Fold case, width, apostrophes and Chinese script. The length may change (ß becomes ss)."""
    return standardize(text).casefold()


def expression_key(expression: str) -> str:
    """The form under which an expression is grouped and looked up: folded, with single spaces."""
    return " ".join(fold(expression).split())


def without_surrogates(text: str) -> str:
    """The text with a question mark for each lone surrogate, which SQLite, tries and tokenizers refuse."""
    return text if text.isascii() else text.encode(errors="replace").decode()
