"""The index by which the words of a text find entries."""

import re
from collections.abc import Iterable, Iterator
from typing import Protocol

from marisa_trie import Trie

from spacy_primal.kb.name_forms import american, inner_names, loose_form
from spacy_primal.text import expression_key

# Python counts these two as spaces, so no key holds them.
_STANDS_FOR = "\x1f"
_WORD_MARK = "\x1e"
_SPELLED_UMLAUTS = str.maketrans({"ä": "ae", "ö": "oe", "ü": "ue"})
_LETTERS = re.compile(r"[^\W\d_]{2,}")


class Records(Protocol):
    """Strings that can be searched by prefix."""

    def __contains__(self, record: str) -> bool: ...

    def iterkeys(self, prefix: str) -> Iterator[str]:
        """The records that start with the prefix."""


def compile_matcher(entries: Iterable[tuple[str, str, str]]) -> Trie:
    """The records that `schema.sql` describes, from each entry's key, base language and expression."""
    return Trie(_records(entries))


def _records(entries: Iterable[tuple[str, str, str]]) -> Iterator[str]:
    words: set[str] = set()
    for key, language, expression in entries:
        yield key
        forms = [loose_form(key), *[loose_form(expression_key(name)) for name in inner_names(expression)]]
        if language in ("en", ""):
            forms += list(map(american, forms))
        elif language == "de":
            forms.append(loose_form(key.translate(_SPELLED_UMLAUTS)))
        yield from [f"{form}{_STANDS_FOR}{key}" for form in forms if form != key]
        if language not in ("en", "zh"):  # English forms are made by rule, and Chinese has none
            words.update(_LETTERS.findall(key))
    yield from (_WORD_MARK + word for word in words)


class Matcher:
    """Finds a KB's keys by their own text and by their other forms.

    Args:
        records: What `compile_matcher` gave, or else the keys alone.
        has_forms: Whether it is the former.
    """

    def __init__(self, records: Records, *, has_forms: bool = True) -> None:
        self._records = records
        self.has_forms = has_forms

    def keys(self, form: str) -> list[str]:
        """The form itself if it is a key, and then the keys of which it is another form."""
        keys = [form] if form in self._records else []
        if self.has_forms:
            keys += sorted([record[len(form) + 1 :] for record in self._records.iterkeys(form + _STANDS_FOR)])
        return keys

    def begins(self, prefix: str) -> bool:
        """Whether some key or form starts with the prefix, or is the prefix."""
        return next(self._records.iterkeys(prefix), None) is not None

    def continues(self, prefix: str) -> bool:
        """Whether a longer key or form starts with the prefix."""
        size = len(prefix)
        return any(record[size : size + 1] not in ("", _STANDS_FOR) for record in self._records.iterkeys(prefix))

    def words(self, prefix: str) -> list[str]:
        """The words that start with the prefix, among those of the keys that are neither English nor Chinese."""
        if self.has_forms:
            return sorted([record[1:] for record in self._records.iterkeys(_WORD_MARK + prefix)])
        return []
