"""Language codes: one BCP 47 tag for all the ways in which a language is written."""

import re
import unicodedata
from functools import cache
from importlib.util import find_spec
from pathlib import Path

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


def rival_language(code: str, text: str = "") -> str | None:
    """The other language that an upper-case code may stand for, as a country: `ko` for `KR`, which is also Kanuri.

    There is none where `text` has letters of a script, other than Latin, that only the code's own language uses.
    """
    rival = _country_rival(code)
    if rival is None or (script := _script(code.lower())) in ("Latn", _script(rival)):
        return rival
    # The code of a script starts as the names of its letters do: Cyrl and CYRILLIC, Mymr and MYANMAR.
    start = script[:2].upper()
    return (
        None if any(letter.isalpha() and unicodedata.name(letter, "").startswith(start) for letter in text) else rival
    )


@cache
def _country_rival(code: str) -> str | None:
    if len(code) != 2 or not code.isupper() or not (language := _standard_language(code.lower())):
        return None
    # A language that spaCy has is the likelier reading, as for AR, CA and SV. UK is too common a name for GB.
    if code != "UK" and _is_spacy_language(language):
        return None
    country = _langcodes.Language.get(f"und-{code}")
    if not any(tag.endswith(f"-{country.territory}") for tag in _registry.LIKELY_SUBTAGS.values()):
        return None
    rival = _standard_language(country.maximize().language)
    return None if rival == language else rival


def _is_spacy_language(language: str) -> bool:
    """Looks among spaCy's files, since importing it takes a second."""
    spec = find_spec("spacy")
    return bool(spec and spec.origin and Path(spec.origin).with_name("lang").joinpath(language).is_dir())


@cache
def _script(language: str) -> str:
    return str(_langcodes.Language.get(language).maximize().script)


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
