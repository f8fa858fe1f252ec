"""Finding the KB's expressions in a text: the longest match that starts and ends at word boundaries."""

from bisect import bisect_left, bisect_right
from collections.abc import Mapping

from msgspec import Struct

from spacy_primal._compute.memo import Memo
from spacy_primal.kb.store import KnowledgeBase
from spacy_primal.linking.mentions.candidates import Candidates, Lexicon
from spacy_primal.linking.mentions.grammar import compound_parts, function_words, stems
from spacy_primal.linking.mentions.passage import Mention, Passage
from spacy_primal.linking.mentions.words import is_first_word, opens_sentence
from spacy_primal.text import expression_key, has_han

CACHED_WORDS = 100_000


class _Word(Struct, frozen=True, gc=False):
    """What the trie says about a word by itself."""

    key: str
    matches: tuple[tuple[str, int, int, bool], ...]
    """The keys that it may stand for, best first, with the range of the word that each covers.

    The flag marks the stem of a word with a capital. That is a name (Steve Jobs), except where a sentence opens.
    """
    opens: bool
    """Whether a longer key starts with it."""


class MentionFinder:
    """Matches text against the trie that is stored in a KB."""

    def __init__(self, kb: KnowledgeBase, language: str) -> None:
        self._trie = kb.tables.keys()
        self._lexicon = Lexicon(kb, language)
        self._words = Memo(self._word, CACHED_WORDS)
        self._openings: Memo[str, bool] = Memo(lambda text: self._opens(expression_key(text)), CACHED_WORDS)

    def find(self, passage: Passage, lemmas: Mapping[int, str] | None = None) -> list[Mention]:
        """The mentions from left to right. `lemmas` holds the lemmas of inflected words, by their offsets."""
        text, words, starts = passage.text, passage.words, passage.starts
        known = list(map(self._words.__getitem__, words))
        if lemmas:
            known = [self._with_lemma(*each, lemmas) for each in zip(known, words, starts, strict=True)]
        candidates, openings = self._lexicon.candidates, self._openings
        found = []
        resume, last = 0, len(words) - 1
        for first, word in enumerate(known):
            if first < resume or not (word.matches or word.opens):
                continue
            start = starts[first]
            # The next word's first letter rules out nearly every longer name, and an ending does not change it.
            if word.opens and first < last and openings[text[start : starts[first + 1] + 1]]:
                phrase = self._longest_phrase(passage, known, first, lemmas)
                if phrase is not None:
                    found.append(phrase)
                    resume = phrase.stop
                    continue
            for key, left, right, must_open in word.matches:
                written = text[start + left : start + right]
                match = candidates[key, written, written[0].isupper() and opens_sentence(text, start)]
                if match is not None and match.stands_out:
                    if must_open and not (match.is_common and is_first_word(text, start, start + right)):
                        continue
                    found.append(Mention(start + left, start + right, first, first + 1, match))
                    break
        return found

    def at(self, passage: Passage, start: int, end: int, names: list[str]) -> Mention | None:
        """The marked range as a mention of the first of `names` that the KB knows, as it is or without an ending."""
        text = passage.text
        if not passage.words:
            return None  # a mention needs a place among them
        forms = (*names, *(stem for name in names if name for stem in stems(name, self._lexicon.language)))
        for key in map(expression_key, forms):
            if key in self._trie and (match := self._candidates(key, text, start, end)):
                first = max(bisect_right(passage.starts, start) - 1, 0)
                return Mention(start, end, first, bisect_left(passage.starts, end), match)
        return None

    def _candidates(self, key: str, text: str, start: int, end: int) -> Candidates | None:
        return self._lexicon.candidates[key, text[start:end], text[start].isupper() and opens_sentence(text, start)]

    def _opens(self, prefix: str) -> bool:
        return next(self._trie.iterkeys(prefix), None) is not None

    def _word(self, word: str) -> _Word:
        key, size = expression_key(word), len(word)
        forms = [key, *stems(word, self._lexicon.language)]
        if word == key and key in function_words(self._lexicon.language) and self._lexicon.language:
            forms = []  # it could never stand out, and such words are half of a text
        matches = [(form, 0, size, False) for form in forms if form in self._trie]
        if word.istitle() and word.isascii():
            matches += [(form, 0, size, True) for form in stems(key, self._lexicon.language) if form in self._trie]
        if not matches and size > 3 and has_han(word):
            matches = [(word[a:b], a, b, False) for a, b in compound_parts(word) if word[a:b] in self._trie]
        return _Word(key, tuple(matches), any(longer != key for longer in self._trie.iterkeys(key)))

    def _with_lemma(self, known: _Word, word: str, start: int, lemmas: Mapping[int, str]) -> _Word:
        if start not in lemmas or (lemma := self._words[lemmas[start]].key) not in self._trie:
            return known
        own = [match for match in known.matches if match[0] == known.key]
        return _Word(known.key, (*own, (lemma, 0, len(word), False)), known.opens)

    def _longest_phrase(
        self, passage: Passage, known: list[_Word], first: int, lemmas: Mapping[int, str] | None
    ) -> Mention | None:
        """The longest mention of several words that starts at word `first`. Its last word may be inflected."""
        text, words, starts = passage.text, passage.words, passage.starts
        longest = None
        phrase, end = known[first].key, starts[first] + len(words[first])
        for index in range(first + 1, len(words)):
            start = starts[index]
            if start > end:
                if text.count("\n", end, start) > 1:  # a name may wrap, but not into the next paragraph
                    break
                phrase += " "
            end = start + len(words[index])
            endings = [known[index].key, *stems(words[index], self._lexicon.language)]
            if lemmas and start in lemmas:
                endings.append(expression_key(lemmas[start]))
            for ending in endings:
                if phrase + ending in self._trie:
                    match = self._candidates(phrase + ending, text, starts[first], end)
                    if match is not None and match.stands_out:
                        longest = Mention(starts[first], end, first, index + 1, match)
                        break
            phrase += known[index].key
            if not self._opens(phrase):
                break
        return longest
