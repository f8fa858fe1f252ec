"""Folding of case, width and Chinese script, and language tags."""

import re
import unicodedata
from functools import cache

from spacy_primal.memo import Memo

HAN = "\u3400-\u9fff\uf900-\ufaff\U00020000-\U000323af"
"""The Han characters, as the inside of a regular expression's character class."""

_HAS_HAN = re.compile(f"[{HAN}]").search
_CURLY_APOSTROPHE = re.compile("[‘’ʼ]")
_LANGUAGE_TAG = re.compile(
    r"(?P<language>[a-z]{2,3}(?:-[a-z]{3})?)(?P<script>-[a-z]{4})?(?P<region>-(?:[a-z]{2}|\d{3}))?"
    r"(?P<rest>(?:-[a-z\d]{1,8})*)",
    re.ASCII,
)
_VARIANTS = re.compile(r"(?:-(?:[a-z\d]{5,8}|\d[a-z\d]{3}))*")
_WIKI_CODES = {
    "bat-smg": "sgs",
    "be-x-old": "be-tarask",
    "eml": "egl",
    "fiu-vro": "vro",
    "roa-rup": "rup",
    "simple": "en",
    "sr-ec": "sr-cyrl",
    "sr-el": "sr-latn",
    "zh-classical": "lzh",
    "zh-min-nan": "nan",
}
"""The codes of Wikimedia's wikis that mean something else, or nothing, in BCP 47."""
_SETTLED_CODES = {
    **{code: code for code in ("en", "zh", "xx")},
    **{code: code for code in ("isv", "tok")},  # newer than the registry that langcodes holds
    # Each of these has a wiki of its own, and langcodes would make it another language.
    **{code: code for code in ("als", "fat", "knc", "sh", "tl", "tw")},
    **{"fil": "tl", "hbs": "sh", "twi": "tw"},
    "no": "nb",  # spaCy's and Wikidata's code for the language of no.wikipedia.org
}
"""The languages that langcodes is not asked about."""


class _Simplified(dict[int, int]):
    """A `str.translate` table that asks OpenCC about each character the first time it is seen.

    OpenCC's own conversion looks at phrases, so it can give one word two forms. Going character by
    character gives it one, keeps offsets, and is much faster.
    """

    def __init__(self) -> None:
        from opencc import OpenCC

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


@cache
def language_tag(lang: str | None) -> str | None:
    """The one BCP 47 tag for all spellings of a language, or None if `lang` does not have the form of a tag.

    `zh_cn` gives `zh-CN`, `eng` gives `en`, and `cmn-Hans` gives `zh-Hans`. Subtags that BCP 47 does not allow after
    the region are dropped. Dumps and stored files may hold codes that name no language, so this never raises: a
    country's code gives its main language (`JP` gives `ja`), and any other stays. `is_language` tells those apart.
    """
    match = _parse_tag(lang)
    if match is None:
        return None
    code = match["language"]
    language = _standard_language(code) or _country_language(code) or code.partition("-")[0]
    rest = match["rest"] if _VARIANTS.fullmatch(match["rest"]) else ""
    return language + (match["script"] or "").title() + (match["region"] or "").upper() + rest


@cache
def is_language(lang: str) -> bool:
    """Whether `lang` names a language in BCP 47, ISO 639, spaCy or Wikimedia's wikis."""
    match = _parse_tag(lang)
    return match is not None and _standard_language(match["language"]) is not None


def _parse_tag(lang: str | None) -> re.Match[str] | None:
    code = (lang or "").strip().replace("_", "-").lower()
    return None if code.partition("-")[0] == "und" else _LANGUAGE_TAG.fullmatch(_WIKI_CODES.get(code, code))


def _standard_language(code: str) -> str | None:
    """The usual code of the language that `code` names, or None if it names none."""
    if code in _SETTLED_CODES:
        return _SETTLED_CODES[code]
    from langcodes import Language  # it would add a tenth to the time of a lookup in English or Chinese

    language = Language.make(Language.get(code).language)
    if not language.language or not language.is_valid():
        return None
    # Mandarin is written as zh, and Standard Arabic as ar. A group with no two-letter code is not used in that way.
    group = language.prefer_macrolanguage().language
    usual = group if group and len(group) == 2 else language.language
    return _SETTLED_CODES.get(usual, usual)


def _country_language(code: str) -> str | None:
    from langcodes.data_dicts import LIKELY_SUBTAGS

    likely = LIKELY_SUBTAGS.get(f"und-{code.upper()}") if len(code) == 2 else None
    return _standard_language(likely.partition("-")[0]) if likely else None


@cache
def base_language(lang: str | None) -> str:
    """The language without script or region (`zh-Hant` gives `zh`); empty where there is none."""
    return (language_tag(lang) or "").partition("-")[0]


def linked_language(lang: str | None) -> str:
    """The base language of the entries that a text is linked to. It is empty, for all, with spaCy's `xx` too."""
    return "" if (language := base_language(lang)) in ("xx", "mul") else language
