"""The further forms under which an expression is found: without accents and dashes, and the names inside it."""

import re
import unicodedata
from collections import Counter

from spacy_primal.text import HAN, expression_key

DASHES = "-‐‑‒–—―−﹘﹣－"
INVISIBLE = "\xad\u2060"
"""The soft hyphen and the word joiner."""

_UNSPACED = f"{HAN}\u3041-\u30ff"
# Only these marks are accents that people leave out. Those of й, ガ and हि make other letters.
_ACCENTS = re.compile("(?<=[a-zα-ω])[\u0300-\u036f]+|(?<=е)\u0308|(?<=[аеиоуыэюя])\u0301")
_PLAIN_LETTERS = str.maketrans(
    dict(zip("ıøłđæœ", ("i", "o", "l", "d", "ae", "oe"), strict=True))
    | dict.fromkeys(DASHES, "-")
    | dict.fromkeys(INVISIBLE, "")
)
_IS_PLAIN = re.compile(f"[\0-\x7f{HAN}]*").fullmatch
_GAP = re.compile(r"(?<=[^ -])[ -]+(?=[^ -])")
_NEEDLESS_SPACE = re.compile(f"(?<=[{_UNSPACED}]) | (?=[{_UNSPACED}])")
_BRACKETED = re.compile(
    rf"([^()（）]+?)(?: \(|(?<=[{HAN}])\(|\((?=[{HAN}])|(?<=[A-Z][A-Z])\((?=\w+ )| ?（)"
    r"([^()（）]+)[)）]( [^()（）]+)?"
)
_CHINESE_TERM = re.compile(f"[{HAN}]{{4,}}").fullmatch
_WORD = re.compile(r"[^\W_]+")
_OMISSIBLE = re.compile(r"\b([A-Z]\w+)(?:['’]s(?= \w)|-(?=\d))")
"""What people leave out: the 's of Parkinson's disease, and the hyphen of IL-6."""
_BRITISH = re.compile(
    r"our(?<=[a-z]{3}our)(?=s?\b|ed|ing|ab|al|it|[fhl])"  # tumour, colourless
    r"|[ao]e(?=[a-z]{3})(?!ing|(?<=\b..)[a-z]{3}\b)"  # anaemia and oestrogen, but not Boeing
    r"|s(?<=[a-z]{3}[iy]s)(?=e[drs]?\b|ing\b|ation)"  # organise, analysed
    r"|re(?<=[a-z]{2}[bt]re)(?=s?\b)"  # centre, fibres
)
_AMERICAN = {"our": "or", "ae": "e", "oe": "e", "s": "z", "re": "er"}
_LONGEST_ACRONYM = 12
_MOST_INVERTED_PARTS = 4


def plain(key: str) -> str:
    """A folded text without accents and soft hyphens, and with every dash as a hyphen."""
    if key.isascii() or _IS_PLAIN(key):
        return key
    return unicodedata.normalize("NFC", _ACCENTS.sub("", unicodedata.normalize("NFD", key))).translate(_PLAIN_LETTERS)


def loose_form(key: str) -> str:
    """A folded name as `plain` gives it, with a space for each dash inside it and none beside Chinese or kana."""
    form = plain(key)
    if "-" in form:
        form = _GAP.sub(" ", form)
    return form if form.isascii() or " " not in form else _NEEDLESS_SPACE.sub("", form)


def american(form: str) -> str:
    """A folded English text with British spellings as American ones. It is for comparing, and may be no word."""
    return _BRITISH.sub(lambda british: _AMERICAN[british[0]], form)


def inner_names(expression: str) -> list[str]:
    """The other names that an expression states: before and in its brackets, uninverted, and shortened."""
    names = _unbracketed(expression) if ")" in expression or "）" in expression else []
    for name in names[:] or [expression]:
        if ", " in name and "(" not in name and len(parts := name.split(", ")) <= _MOST_INVERTED_PARTS:
            names.append(" ".join(reversed(parts)))
    if _OMISSIBLE.search(expression):
        names += [short for name in names or [expression] if (short := _OMISSIBLE.sub(r"\1", name)) != name]
    return names


def inner_spelling(expression: str, form: str) -> str | None:
    """The one of `inner_names` that has this loose form, in either spelling of English."""
    form = american(form)
    return next((name for name in inner_names(expression) if american(loose_form(expression_key(name))) == form), None)


def is_qualified(expression: str) -> bool:
    """Whether the expression ends in brackets that only tell it from its namesakes, as `work (physics)` does."""
    return len(_unbracketed(expression)) == 1


def _unbracketed(expression: str) -> list[str]:
    if (match := _BRACKETED.fullmatch(expression)) is None:
        return []
    term, bracketed, rest = match[1].strip(), match[2].strip(), match[3] or ""
    if _abbreviates(term, bracketed) or _abbreviates(bracketed, term):
        return [term + rest, bracketed + rest]
    return [] if rest else [term]


def _abbreviates(short: str, long: str) -> bool:
    """Whether `short` is an acronym of `long`, unlike the UK of `Labour Party (UK)`."""
    capitals = sum(map(str.isupper, short))
    is_in_capitals, has_digit = capitals >= sum(map(str.islower, short)), any(map(str.isdigit, short))
    if capitals + has_digit < 2 or len(short) > _LONGEST_ACRONYM or short.count(" ") > is_in_capitals:
        return False
    if _CHINESE_TERM(long):
        return is_in_capitals
    letters, words = [letter for letter in short.casefold() if letter.isalnum()], _WORD.findall(long.casefold())
    if len(long) < 2 * len(letters) or not words:
        return False
    initials = Counter(word[0] for word in words)
    if initials[letters[0]] > 1 and short[1] == str(initials[letters[0]]):  # C2, W3C
        return True
    if is_in_capitals and (Counter(letters) & initials).total() >= max(2, 2 * capitals / 3):
        return True
    # Its letters may also be taken from inside the words, as those of ECG and InfoSec are.
    remaining = iter(long.casefold())
    return letters[0] == words[0][0] and len(letters) + len(words) > 3 and all(each in remaining for each in letters)
