"""What simplemma's dictionaries and Snowball's stemmers say about a word."""

from collections.abc import Callable
from functools import cache, lru_cache
from typing import Any

from Stemmer import Stemmer

from spacy_primal._compute.imports import DeferredModule

_strategies = DeferredModule("simplemma.strategies")
_factory = DeferredModule("simplemma.strategies.dictionaries.dictionary_factory")

_DICTIONARY_CODES = dict.fromkeys(("bs", "hr", "sh", "sr"), "hbs")
_STEMMER_CODES = {"nb": "no", "nn": "no"}
_CACHED_LEMMAS = 100_000


@cache
def _lookup() -> Any:
    # Read as a stream, the Russian dictionary takes 25 MB. Unpacked, it takes 145 MB and twice the time to load.
    return _strategies.DictionaryLookupStrategy(_strategies.StreamDictionaryFactory())


def has_dictionary(language: str) -> bool:
    """Whether `lemma` knows any word of a base language."""
    return _DICTIONARY_CODES.get(language, language) in _factory.SUPPORTED_LANGUAGES


@lru_cache(_CACHED_LEMMAS)
def lemma(word: str, language: str) -> str | None:
    """The word's lemma in a base language, or None if the dictionary lacks the word. The first call loads it."""
    if not (has_dictionary(language) and word.isprintable()):
        return None
    found: str | None = _lookup().get_lemma(word, _DICTIONARY_CODES.get(language, language))
    return found


@cache
def stemmer(language: str) -> Callable[[str], str] | None:
    """The function that stems the lower-case words of a base language, if Snowball has one."""
    try:
        stem: Callable[[str], str] = Stemmer(_STEMMER_CODES.get(language, language), 0).stemWord
    except KeyError:
        return None
    return stem
