"""Tidying a description from which markup has been cut."""

import html
import re

from spacy_primal.text import HAN

_CONVERSION = re.compile(r"-\{((?:(?!-\{|\}-).)*)\}-")
_CONVERSION_FLAGS = re.compile(r"\s*([A-Z;\- ]+|zh[\w;\- ]*)\|")
_VARIANT = re.compile(r"(?:^|;)\s*(?:[^;:]*=>)?\s*(zh(?:-[a-z]{2,4})?)\s*:", re.IGNORECASE)
_SIMPLIFIED = ("zh-hans", "zh-cn", "zh-sg", "zh-my", "zh", "zh-hant", "zh-tw", "zh-hk", "zh-mo")
_VARIANT_ORDERS = {
    "zh-Hant": ("zh-hant", "zh-tw", "zh-hk", "zh-mo", *_SIMPLIFIED),
    "zh-TW": ("zh-tw", "zh-hant", "zh-hk", "zh-mo", *_SIMPLIFIED),
    "zh-HK": ("zh-hk", "zh-hant", "zh-mo", "zh-tw", *_SIMPLIFIED),
    "zh-CN": ("zh-cn", *_SIMPLIFIED),
}

_TAG = re.compile(r"</?(?:[a-z][a-z\d]*)(?:\s[^<>=]*=[^<>]*)?\s*/?>", re.IGNORECASE)
_BREAK = re.compile(r"</?(?:br|p|li|div)\b[^<>]*>", re.IGNORECASE)
_ENTITY = re.compile(r"&#?\w{1,32};")
BRACKETS = re.compile(r"[(（]((?:[^()（）]++|[(（](?:[^()（）]++|[(（][^()（）]*+[)）])*+[)）])*+)[)）]")
_SEPARATOR = re.compile(r"([;；,，、])")
_FILLER = r"or|and|also|pronounced|named|sometimes|occasionally|rarely|locally|listen|from|born|years ago|或|又稱|又称"
# What is left of a piece such as "French: {{IPA|…}}" once its template is gone.
_EMPTIED = re.compile(rf"(?:[\s/·\-–—－'\"“”]|(?:{_FILLER})(?=\s))*+(?:[^:：]{{0,40}}[:：][\s/]*)?")
_MAY_BE_EMPTIED = re.compile(r"[\s(（;；,，、:：/\-–—－][;；,，、)）]|[(（](?:\s|years ago)")
_EMPTY_PAIR = re.compile(r"《\s*》|「\s*」|『\s*』|【\s*】|〈\s*〉|“\s*”|(?<!\w)\[\s*\]|(?<!\S)\"\"(?!\w)")
_LOOSE_MARK = re.compile(r" +(?=[,;，。；、]|\.(?!\S))|(?:[,;，；、] ?){1,8}+(?=。|\.(?!\S))|[,，、](?= ?[,，、])")
# Most text has no gap, and a pattern that starts with a set of characters is searched many times as fast.
_MAY_HAVE_GAP = re.compile(r"[,;.，。；、》」』】〉”\]](?<=[ ,;，；、《「『【〈“\[].)")
_WIDE = f"{HAN}，。；：、（）《》「」"
_SPACE_IN_CHINESE = re.compile(f" (?<=[{_WIDE}] )(?=[{_WIDE}])")
# A full stop after an initial or a short abbreviation, as in "St. Louis", ends no sentence.
_SENTENCE_BREAK = re.compile(
    r"(?<=[。！？])(?![”」）])|(?<=[.!?] )(?<!\b\w\. )(?<!\b[A-Z][a-z]\. )(?![a-zà-ÿа-я\d(])|(?<=\.[\"”)] )(?=[A-Z])"
)


def sentences(text: str) -> list[str]:
    """Split a paragraph into its sentences, each with the space that follows it."""
    return [sentence for sentence in _SENTENCE_BREAK.split(text) if sentence]


def resolve_conversions(text: str, lang: str | None) -> str:
    """Replace each `-{zh-hans:域;zh-hant:體}-` by one form: the simplified one, unless `lang` asks for another."""
    order = _VARIANT_ORDERS.get(lang or "", _SIMPLIFIED)

    def choose(match: re.Match[str]) -> str:
        rule = match[1]
        if flags := _CONVERSION_FLAGS.match(rule):
            if set(flags[1]) & set("HT") or flags[1] == "-":  # these change the page's rules, and show nothing
                return ""
            rule = rule[flags.end() :]
        _, *pieces = _VARIANT.split(rule)
        forms = {code.lower(): form.strip("; ") for code, form in zip(pieces[::2], pieces[1::2], strict=True)}
        return next((forms[code] for code in order if code in forms), rule)

    # Two passes, since one span may stand inside another.
    return _CONVERSION.sub(choose, _CONVERSION.sub(choose, text)) if "-{" in text else text


def without_html(text: str) -> str:
    """Drop tags, keep what they enclose, and decode character references."""
    if "<" in text:
        text = _TAG.sub("", _BREAK.sub(" ", text))
    return decode_character_references(text)


def decode_character_references(text: str) -> str:
    """Decode character references."""
    # html.unescape alone would also read "R&D&para" as a reference.
    return _ENTITY.sub(lambda match: html.unescape(match[0]), text) if "&" in text else text


def tidy(text: str) -> str:
    """Close the gaps that dropped templates leave: empty brackets, stray separators and runs of space."""
    if "  " in text or not text.isprintable():
        text = " ".join(text.split())
    if "(" in text or "（" in text:
        text = BRACKETS.sub(_tidy_brackets, text)
    if '"' in text and '""' in text:
        text = _without_loose_marks(text)
    elif gap := _MAY_HAVE_GAP.search(text):
        start = text[: gap.start()].rstrip(" ,;，；、《「『【〈“[").rfind(" ") + 1  # of the word before the first gap
        text = text[:start] + _without_loose_marks(text[start:])
    if not text.isascii() and " " in text:
        text = _SPACE_IN_CHINESE.sub("", text)
    return text.replace("  ", " ").lstrip(",;:，。；：、 ").rstrip()


def _without_loose_marks(text: str) -> str:
    return _LOOSE_MARK.sub("", _EMPTY_PAIR.sub("", text))


def _tidy_brackets(match: re.Match[str]) -> str:
    whole, inside = match[0], match[1]
    if not _MAY_BE_EMPTIED.search(whole):
        return whole
    if whole == "()" and match.start() and (last := match.string[match.start() - 1]).isascii() and last.isalnum():
        return whole  # printf()
    pieces = _SEPARATOR.split(BRACKETS.sub(_tidy_brackets, inside))
    kept = "".join(
        separator + piece.rstrip()
        for separator, piece in zip(["", *pieces[1::2]], pieces[::2], strict=True)
        if not _EMPTIED.fullmatch(piece + " ")
    ).lstrip(";；,，、 ")
    return f"{whole[0]}{kept}{whole[-1]}" if kept else ""
