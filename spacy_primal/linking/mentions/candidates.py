"""The senses that a piece of text may mean, before its context is read."""

from functools import partial
from typing import Literal

from msgspec import Struct

from spacy_primal._compute.memo import Memo
from spacy_primal.entries import RankedEntry
from spacy_primal.kb.store import KnowledgeBase
from spacy_primal.languages import base_language
from spacy_primal.linking.mentions.grammar import function_words
from spacy_primal.linking.mentions.words import split_words
from spacy_primal.ranking.spellings import sense_spellings, spelled_priors

PriorSource = Literal["counts", "corpus", "label", "model"]
"""What an entry's priors rest on: counted mentions, an adapted corpus, a label, or the ranker with its evidence."""

CACHED_ENTRIES = 30_000
_LONGEST_ACRONYM = 6
LONGEST_CODE = 3
"""Up to this many letters, names meet words and each other by chance."""


class Candidates(Struct, frozen=True, eq=False, gc=False):
    """An entry's candidate senses, with priors adjusted for the mention's spelling."""

    key: str
    """The folded expression."""
    name: tuple[str, str]
    """The key and the entry's base language, which name it in the KB and can key a cache."""
    entry: RankedEntry
    priors: tuple[float, ...]
    """The senses' priors, moved towards those that are spelled as the text is."""
    prior_source: PriorSource
    best: int
    """The index of the highest of `priors`."""
    capital: int
    """1 if the text capitalizes the word within a sentence, -1 if it has it in lower case, else 0."""
    stands_out: bool
    """Whether these words count as a mention where nobody has marked them: `US` does, `us` does not."""
    excluded: tuple[int, ...] = ()
    """The indexes of the senses that it cannot mean, such as case-sensitive ones whose capitals the text lacks."""

    @property
    def is_common(self) -> bool:
        """Whether the KB spells some sense in lower case, as it does a common noun."""
        return any(map(str.islower, sense_spellings(self.entry)))


class Lexicon:
    """The entries of a KB in one base language and those with none (all, if it is empty), read when first needed.

    `lexicon.candidates[key, spelling, opens_sentence]` gives `Candidates`, or None for an unknown key.
    """

    def __init__(self, kb: KnowledgeBase, language: str) -> None:
        self.language = language
        self._entries: Memo[str, RankedEntry | None] = Memo(partial(kb.lookup, lang=language or None), CACHED_ENTRIES)
        self._adapted = kb.tables.adapted_entries()
        self.candidates = Memo(self._candidates, 2 * CACHED_ENTRIES)
        # "cat" and "cats" get one object, so what the models and the pipe keep for it is made once.
        self._shared = Memo(self._new_candidates, 2 * CACHED_ENTRIES)

    def prior_source(self, key: str, entry: RankedEntry) -> PriorSource:
        """What the priors of the entry with this folded expression rest on."""
        if any(sense.count for sense in entry.senses):
            return "counts"
        if (key, base_language(entry.lang)) in self._adapted:
            return "corpus"
        return "label" if entry.basis == "label" else "model"

    def _candidates(self, form: tuple[str, str, bool]) -> Candidates | None:
        key, written, opens_sentence = form
        entry = self._entries[key]
        if entry is None:
            return None
        priors = tuple(spelled_priors(entry, written, opens_sentence))
        capital = -1 if written.islower() else int(written[0].isupper() and not opens_sentence)
        grammar = function_words(self.language or base_language(entry.lang))
        return self._shared[key, priors, capital, stands_out(key, written, sense_spellings(entry), grammar)]

    def _new_candidates(self, fields: tuple[str, tuple[float, ...], int, bool]) -> Candidates | None:
        key, priors, capital, counts = fields
        if (entry := self._entries[key]) is None:
            return None
        name, source = (key, base_language(entry.lang)), self.prior_source(key, entry)
        return Candidates(key, name, entry, priors, source, priors.index(max(priors)), capital, counts)


def is_merged(key: str) -> bool:
    """Whether the key in a `Candidates.name` is that of several entries, as "work" of "work (art)" and others."""
    return "\n" in key


def is_acronym(spelling: str) -> bool:
    """Whether a name is in capitals as AIDS is, and not as a source has it that writes all of its terms so."""
    return spelling.isupper() and sum(map(str.isalpha, spelling)) <= _LONGEST_ACRONYM


def stands_out(key: str, written: str, spellings: list[str], grammar: frozenset[str]) -> bool:
    """Whether a text counts as a mention of the name with this key and these spellings, where nobody has marked it."""
    if len(key) > 1 and not written.isupper() and all(map(is_acronym, spellings)):
        if written[0].islower():
            return False  # "aids" is not AIDS, and "kD" is not KD
        if len(key) <= LONGEST_CODE and written.istitle():
            return False  # a newspaper may write Nato, but Eco and Al are words of their own
    words = [key] if key.isascii() and key.isalpha() else [w for w in split_words(key)[0] if any(map(str.isalnum, w))]
    if not words or (len(key) == 1 and key.isascii() and not (written.isupper() and written in spellings)):
        return False
    if key in grammar or all(word in grammar for word in words):
        # Only capitals that the start of a sentence does not explain make a name of these: US, The Who.
        return written in spellings and written[1:] != written[1:].lower()
    if words[0] in grammar or words[-1] in grammar:
        # "the city" must not be taken for "The City", and hide the entry for "city".
        return not (written[1:].islower() and not any(spelling[1:].islower() for spelling in spellings))
    return True
