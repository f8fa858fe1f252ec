"""Which of Wikidata's language codes hold the terms of a language, and in what order they are preferred."""

from collections.abc import Collection, Iterable
from functools import partial

from langcodes import Language

from spacy_primal.languages import base_language, language_tag

_DEFAULT_CODE = "mul"
"""Holds the label and aliases that every language has by default."""
_SIMPLE_ENGLISH = "simple"
"""Is not read: its labels were titles of a small wiki, whose articles often cover a broader thing."""
_USUAL_ORDER = (
    *("zh-hans", "zh-cn", "zh", "zh-sg", "zh-my", "zh-hant", "zh-tw", "zh-hk", "zh-mo"),
    *("en", "en-us", "en-gb", "en-ca"),
)


class TermCodes:
    """For each chosen language, the codes that a dump has used for it so far, best first.

    Chinese has nine codes, and Serbian's are `sr`, `sr-ec` and `sr-el`.
    """

    def __init__(self, languages: Iterable[str]) -> None:
        self.by_language: dict[str, list[str]] = {tag: [] for tag in languages}
        self._known = {_SIMPLE_ENGLISH}

    def register(self, *terms: Collection[str]) -> None:
        """Take note of the codes in an entity's labels, descriptions and aliases."""
        for codes in terms:
            if not self._known.issuperset(codes):
                for code in set(codes) - self._known:
                    self._add(code)

    def _add(self, code: str) -> None:
        self._known.add(code)
        for tag, codes in self.by_language.items():
            if code == _DEFAULT_CODE or base_language(code) == base_language(tag):
                codes.append(code)
                codes.sort(key=partial(_preference, tag))


def _preference(wanted: str, code: str) -> tuple[bool, bool, bool, bool, int, str]:
    """The sort key of a code: the wanted tag itself, then its script, then the rest, and the default last."""
    tag = language_tag(code) or code
    place = _USUAL_ORDER.index(code) if code in _USUAL_ORDER else len(_USUAL_ORDER)
    return code == _DEFAULT_CODE, code != wanted.lower(), tag != wanted, _script(tag) != _script(wanted), place, code


def _script(tag: str) -> str | None:
    """The script that a tag names or implies, as `zh-TW` implies Hant."""
    # The variants, which may be malformed, say nothing about it.
    language, *subtags = tag.split("-")
    script = next((subtag for subtag in subtags if subtag.istitle() and len(subtag) == 4), None)
    region = next((subtag for subtag in subtags if subtag.isupper()), None)
    return script or Language.make(language, territory=region).maximize().script
