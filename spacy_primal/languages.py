"""Language codes: one BCP 47 tag for all the ways in which a language is written."""

import re
import unicodedata
from functools import cache

from spacy_primal._compute.imports import DeferredModule

_langcodes, _registry = DeferredModule("langcodes"), DeferredModule("langcodes.data_dicts")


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


def rival_language(code: str, expression: str) -> str | None:
    """The main language of the country that `code` also names, if the expression's script shows that it was meant.

    `KR` is Kanuri, which has Latin letters, so beside Hangul it gives `ko`.
    """
    if not (rival := _country_language(code)) or _has_latin_letters(rival) or not _has_latin_letters(code):
        return None
    letters = [unicodedata.name(letter, "") for letter in expression if letter.isalpha()]
    return rival if len(letters) > 1 and not any(name.startswith("LATIN") for name in letters) else None


@cache
def _has_latin_letters(language: str) -> bool:
    return bool(_langcodes.Language.get(language).maximize().script == "Latn")


def _parse_tag(lang: str | None) -> re.Match[str] | None:
    code = (lang or "").strip().replace("_", "-").lower()
    return None if code.partition("-")[0] == "und" else _LANGUAGE_TAG.fullmatch(_WIKI_CODES.get(code, code))


def _standard_language(code: str) -> str | None:
    """The usual code of the language that `code` names, or None if it names none."""
    if code in _SETTLED_CODES:
        return _SETTLED_CODES[code]
    language = _langcodes.Language.make(_langcodes.Language.get(code).language)
    if not language.language or not language.is_valid():
        return None
    # Mandarin is written as zh, and Standard Arabic as ar. A group with no two-letter code is not used in that way.
    group = language.prefer_macrolanguage().language
    usual = group if group and len(group) == 2 else language.language
    return _SETTLED_CODES.get(usual, usual)


@cache
def _country_language(code: str) -> str | None:
    likely = _registry.LIKELY_SUBTAGS.get(f"und-{code.upper()}") if len(code) == 2 else None
    return _standard_language(likely.partition("-")[0]) if likely else None


@cache
def base_language(lang: str | None) -> str:
    """The language without script or region (`zh-Hant` gives `zh`); empty where there is none."""
    return (language_tag(lang) or "").partition("-")[0]


def linked_language(lang: str | None) -> str:
    """The base language of the entries that a text is linked to. It is empty, for all, with spaCy's `xx` too."""
    return "" if (language := base_language(lang)) in ("xx", "mul") else language
