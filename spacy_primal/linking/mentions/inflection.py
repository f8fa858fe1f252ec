"""The other forms of a text's word that a KB's names may have."""

import re
from collections.abc import Mapping
from os.path import commonprefix

from spacy_primal.kb.matcher import Matcher
from spacy_primal.linking.mentions.dictionary import has_dictionary, lemma, stemmer
from spacy_primal.text import expression_key, has_han

_REGULAR = [("s", ""), ("ies", "y"), *((f"{end}es", end) for end in ("s", "x", "z", "ch", "sh", "o"))]
_IRREGULAR = [
    *(("ves", "f"), ("ves", "fe"), ("men", "man"), ("children", "child"), ("ice", "ouse"), ("eet", "oot")),
    *(("eese", "oose"), ("ae", "a"), ("i", "us"), ("a", "um"), ("a", "on"), ("es", "is"), ("ices", "ex")),
    *(("ices", "ix"), ("eeth", "ooth")),
]
"""Plural and singular endings. They only propose a form, which `is_plural_of` has the dictionary confirm."""
_NOT_PLURAL = ("ss", "us", "is", "ics", "news")
_VERB_TOO = re.compile(r"(?:[oy]s|v)es\Z")
"""The plurals that the dictionary takes for verbs: analyses, diagnoses, leaves."""
_ACRONYM_PLURAL = re.compile(r".+[A-Z].*s").fullmatch
_KOREAN_ENDING = re.compile("들?(이다|입니다|[이가을를]|(에서|에게|으로|부터|까지|[에와과로])?[은는의도만]?)")
"""A plural, and then the copula or up to two particles."""
_CYRILLIC_LANGUAGES = ("ru", "uk", "bg", "mk", "sr")
_LEAST_LETTERS = 3
_LEAST_STEM = 4
"""A shorter stem is shared by too many words to be trusted without the dictionary."""
_LONGEST_WORD = 60
_LONGEST_ENDING = 5


def _swaps_by_last_letter() -> dict[str, list[tuple[str, str]]]:
    swaps: dict[str, list[tuple[str, str]]] = {}
    for plural, singular in (*_REGULAR, *_IRREGULAR):
        swaps.setdefault(plural[-1], []).append((plural, singular))
        if singular:
            swaps.setdefault(singular[-1], []).append((singular, plural))
    return swaps


_SWAPS = _swaps_by_last_letter()


def other_numbers(key: str) -> list[str]:
    """What a folded English word could be in the plural or the singular. Most of these are no words."""
    if len(key) < 2:
        return []
    forms = [key[: -len(old)] + new for old, new in _SWAPS.get(key[-1], ()) if key.endswith(old)]
    return [form for form in forms if len(form) > 1] if key[-1] == "s" else [key + "s", *forms]


def is_plural_of(plural: str, singular: str) -> bool:
    """Whether one English word is the plural of another, as both are spelled: GPUs is, and AIDS is not."""
    if not plural[-1].islower():
        return False
    if _ACRONYM_PLURAL(plural):
        return plural[:-1].casefold() == singular.casefold() and not singular.islower()
    if singular.isupper():
        return False
    plural, singular = plural.casefold(), singular.casefold()
    if len(singular) < _LEAST_LETTERS:
        return False
    if not plural.endswith(_NOT_PLURAL) and any(plural == singular.removesuffix(b) + a for a, b in _endings(singular)):
        return True
    if _VERB_TOO.search(plural) and singular in (f"{plural[:-2]}is", f"{plural[:-3]}f"):
        return lemma(singular, "en") == singular
    return not plural.endswith(("ics", "ss")) and lemma(plural, "en") == singular


def _endings(singular: str) -> list[tuple[str, str]]:
    return [pair for pair in _REGULAR if singular.endswith(pair[1])]


class Inflector:
    """Finds a word's other forms in the languages that are not English.

    Args:
        matcher: That of the KB, which knows the words of its names.
        language: The text's base language. If it is empty, a word is taken to be in the commonest of the KB's
            languages that has its script.
        entries: The number of the KB's entries in each base language.
    """

    def __init__(self, matcher: Matcher, language: str, entries: Mapping[str, int]) -> None:
        self._matcher = matcher
        self._language = language
        commonest = sorted(filter(None, entries), key=lambda code: (-entries[code], code))
        self._cyrillic = next((code for code in commonest if code in _CYRILLIC_LANGUAGES), "ru")
        self._other = next((c for c in commonest if c not in (*_CYRILLIC_LANGUAGES, "el", "zh", "ja", "ko")), "en")

    def language_of(self, word: str) -> str:
        """The base language in which the word is inflected."""
        if self._language:
            return self._language
        if "Ѐ" <= word[0] <= "ӿ":
            return self._cyrillic
        return "el" if "Ά" <= word[0] <= "ώ" else self._other

    def forms(self, word: str, key: str) -> list[str]:
        """The folded forms, apart from `key`, of a word as the text spells it."""
        if "가" <= word[-1] <= "힣":
            # A noun of one syllable starts too many other words: 난 and 난로, 수 and 수도.
            cuts = range(len(key) - 1, max(len(key) - _LONGEST_ENDING, 1), -1)
            return [key[:cut] for cut in cuts if _KOREAN_ENDING.fullmatch(key, cut)]
        language = self.language_of(word)
        if language in ("en", "zh") or not _LEAST_LETTERS <= len(word) <= _LONGEST_WORD or has_han(word):
            return []
        if not word.isprintable() or (word.isupper() and len(word) <= _LEAST_STEM):  # an acronym
            return []
        own = _folded_lemma(word.capitalize() if word.isupper() else word, language)
        forms = [own] if own else []
        for prefix in _prefixes(key, own, language):
            others = [other for other in self._matcher.words(prefix) if len(other) <= len(prefix) + _LONGEST_ENDING]
            forms += [other for other in others if _is_same_word(word, key, own, other, language)]
        if not self._matcher.has_forms and own is None and (stem := stemmer(language)):
            forms += [stem(key)] if len(stem(key)) >= _LEAST_STEM else []
        return [form for form in dict.fromkeys(forms) if form != key]


def _folded_lemma(word: str, language: str) -> str | None:
    return (found := lemma(word, language)) and expression_key(found)


def _prefixes(key: str, own_lemma: str | None, language: str) -> list[str]:
    """How the word's other forms begin."""
    stem = stemmer(language)
    if stem is None and not has_dictionary(language):
        return []
    # A stemmer may also change letters, such as a German umlaut. Only the length of its stem is used here.
    lengths = {each: len(stem(each)) if stem else len(each) - 2 for each in (own_lemma or key, key)}
    prefixes = [each[: max(length, _LEAST_LETTERS)] for each, length in lengths.items()]
    return [shared] if (shared := commonprefix(prefixes)) in prefixes else prefixes  # noqa: RUF071


def _is_same_word(word: str, key: str, own_lemma: str | None, other: str, language: str) -> bool:
    """Whether a word of the KB is a form of the text's word. Stems decide only where the dictionary cannot."""
    other_lemma = _folded_lemma(other.capitalize() if word[0].isupper() else other, language)
    if other_lemma is not None and other_lemma in (key, own_lemma):
        return True
    stem = stemmer(language)
    if stem is None or stem(key) != stem(other):
        return False
    if own_lemma is None or other_lemma is None:
        return len(stem(key)) >= _LEAST_STEM
    # The dictionary has one lemma for each form, and gives many German plurals a rare one: Bäre for Bären.
    return language == "de" and own_lemma != key and key in (f"{other}n", f"{other}en")
