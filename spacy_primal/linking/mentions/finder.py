"""Finding the KB's names in a text: of those that start and end at word boundaries, the longest."""

import re
from bisect import bisect_right
from collections.abc import Mapping
from operator import attrgetter

from msgspec import Struct

from spacy_primal._compute.memo import Memo
from spacy_primal.kb.name_forms import loose_form
from spacy_primal.kb.store import KnowledgeBase
from spacy_primal.linking.mentions.boundaries import LINE_END_HYPHEN, is_joined, letter_stands_alone, without_emphasis
from spacy_primal.linking.mentions.candidates import CACHED_ENTRIES, Candidates, Lexicon
from spacy_primal.linking.mentions.dictionary import lemma
from spacy_primal.linking.mentions.flags import within_flags
from spacy_primal.linking.mentions.grammar import compound_parts, function_words, is_in_chinese_name
from spacy_primal.linking.mentions.inflection import Inflector
from spacy_primal.linking.mentions.near import NearFinder
from spacy_primal.linking.mentions.passage import Mention, Passage
from spacy_primal.linking.mentions.phrases import CACHED_WORDS, Forms, PhraseMatcher, Words
from spacy_primal.linking.mentions.readings import Change, Needs, Reader, Reading
from spacy_primal.linking.mentions.words import is_first_word, opens_sentence, split_words
from spacy_primal.text import expression_key, has_han

_QUANTITY = re.compile(r"(?i)\b(?:\d{1,3}|two|three|four|five|six|seven|eight|nine|ten|many|several|few|some) \Z")
_NAME = re.compile(r"\b[A-Z]\w*\.? \Z")
_LOOK_BACK = 30


class _Word(Struct, frozen=True, gc=False):
    """What the matcher says about a word by itself."""

    names: tuple[tuple[Forms, int, int], ...]
    """The KB's forms that it may stand for, with the range of the word that they cover, best first."""
    heads: Forms
    """Those of its forms with which a longer name starts."""
    between_spaces: Candidates | None = None
    """What it names between two spaces, where nothing else about its place matters."""


_NO_NAME = _Word((), ())


class MentionFinder:
    """Matches text against the names of a KB's entries in one base language, or in all if that is empty."""

    def __init__(self, kb: KnowledgeBase, language: str) -> None:
        self._matcher = kb.tables.matcher()
        self._lexicon = Lexicon(kb, language)
        self._inflector = Inflector(self._matcher, language, kb.info.languages)
        self._phrases = PhraseMatcher(self._matcher, self._inflector, language)
        self._near = NearFinder(kb, self._lexicon, self._inflector)
        reader = Reader(self._matcher, self._lexicon, self._inflector)
        self._readings: Memo[tuple[Forms, str, bool], Reading | None] = Memo(
            lambda asked: reader.read(*asked), 2 * CACHED_ENTRIES
        )
        self._words: Memo[str, _Word] = Memo(lambda word: self._word(word, self._phrases.forms[word]), CACHED_WORDS)
        self._openings: Memo[tuple[str, str], bool] = Memo(
            lambda pair: self._phrases.may_go_on(self._words[pair[0]].heads, pair[1][:-1], pair[1][-1]), CACHED_WORDS
        )

    def find(self, passage: Passage, lemmas: Mapping[int, str] | None = None) -> list[Mention]:
        """The mentions from left to right. `lemmas` holds the lemmas of inflected words, by their offsets."""
        words = self._words_of(passage, lemmas or {})
        text, starts = words.text, words.starts
        known = list(map(self._words.__getitem__, words.words))
        if lemmas:
            for index, start in enumerate(starts):
                if start in lemmas:
                    known[index] = self._word(words.words[index], self._phrases.forms_at(words, index))
        found = self._longest_phrases(words, known)
        for phrase in found:
            known[phrase.first : phrase.stop] = [_NO_NAME] * (phrase.stop - phrase.first)
        if "\n" in text:
            for index in self._parts_of_broken_words(words):
                known[index] = _NO_NAME
        has_phrases = bool(found)
        for index, word in [(index, word) for index, word in enumerate(known) if word.names]:
            start = starts[index]
            end = start + word.names[0][2]
            if word.between_spaces and text[start - 1] == " " == text[end : end + 1]:
                found.append(Mention(start, end, index, index + 1, word.between_spaces))
                continue
            for forms, left, right in word.names:
                if mention := self._mention(words, forms, start + left, start + right, index, index + 1):
                    found.append(mention)
                    break
        return sorted(found, key=attrgetter("start")) if has_phrases else found

    def at(self, passage: Passage, start: int, end: int, names: list[str]) -> Mention | None:
        """The marked range as a mention of the first of `names` that the KB knows, as it is or in another form."""
        text = passage.text
        if not passage.words:
            return None  # a mention needs a place among them
        written, opens = text[start:end], text[start].isupper() and opens_sentence(text, start)
        named = [(name, self._whole(name)) for name in names if name.strip()]
        for changed in (False, True):
            for name, forms in named:
                own = tuple([form for form in forms if (form[1] != Change.NONE) == changed])
                reading = self._readings[own, name.strip(), opens] if own else None
                if reading is None or (reading.needs == Needs.QUANTITY and not _fits_place(reading, text, start, end)):
                    continue
                if reading.needs == Needs.FIRST_WORD and not opens:
                    continue
                match = reading.candidates
                if name != written and match.name[0] == match.key:  # the text's own spelling weighs the senses
                    own_spelling = self._lexicon.candidates[match.key, written, opens]
                    match = within_flags(own_spelling, written, opens) if own_spelling else match
                return passage.mention(start, end, match, is_marked=True)
        return None

    def marked(self, passage: Passage, start: int, end: int, names: list[str]) -> Mention | None:
        """As `at`, but a range whose names the KB lacks is a mention of its near names, if it has any."""
        return self.at(passage, start, end, names) or self._near.at(passage, start, end, names)

    def _whole(self, name: str) -> Forms:
        """The forms that a name may stand for as a whole."""
        words, key = Words(name, *split_words(name), {}), expression_key(name)
        if not words.words:
            return ()
        heads = self._phrases.forms[words.words[0]]
        forms = heads if len(words.words) == 1 else self._phrases.phrases(words, 0, heads).get(len(words.words), ())
        return tuple(dict.fromkeys([(key, Change.NONE), (loose_form(key), Change.NONE), *forms]))

    def _word(self, word: str, forms: Forms) -> _Word:
        matcher, language, key = self._matcher, self._lexicon.language, forms[0][0]
        is_grammar = key in function_words(language)
        if is_grammar:
            forms = tuple([form for form in forms if form[1] == Change.NONE])
        if not matcher.begins(key):  # then no form begins a name that only adds an ending to it
            forms = tuple([form for form in forms if not form[0].startswith(key)])
        forms = tuple([form for form in forms if form[0] == key or matcher.begins(form[0])])
        names = []
        # In lower case, a function word could never stand out, and such words are half of a text.
        if not (is_grammar and language and word == key) and (own := [f for f in forms if matcher.keys(f[0])]):
            names = [(tuple(own), 0, len(word))]
        elif len(word) > 3 and has_han(word):
            parts = [(word[left:right], left, right) for left, right in compound_parts(word)]
            names = [(((part, Change.NONE),), left, right) for part, left, right in parts if matcher.keys(part)]
        if not (names or forms):
            return _NO_NAME
        heads = [
            (form, change)
            for form, change in forms
            if (matcher.begins(f"{form} of ") if change == Change.NUMBER else matcher.continues(form))
        ]
        reading = self._readings[names[0][0], word, False] if names and word.islower() and len(word) > 1 else None
        is_plain = reading is not None and reading.candidates.stands_out and not reading.needs and not has_han(word)
        return _Word(tuple(names), tuple(heads), reading.candidates if reading and is_plain else None)

    def _words_of(self, passage: Passage, lemmas: Mapping[int, str]) -> Words:
        words = Words(passage.text, passage.words, passage.starts, lemmas)
        if "_" in passage.text:
            words.words, words.starts = passage.words.copy(), passage.starts.copy()
            for index, word, start in without_emphasis(passage.text, passage.words, passage.starts):
                if not self._words[passage.words[index]].names:
                    words.words[index], words.starts[index] = word, start
        return words

    def _parts_of_broken_words(self, words: Words) -> list[int]:
        """The indices of the two halves of each word of the dictionary that a hyphen at a line's end has cut."""
        parts: list[int] = []
        for hyphen in LINE_END_HYPHEN.finditer(words.text):
            left, right = (bisect_right(words.starts, place) - 1 for place in (hyphen.start() - 1, hyphen.end()))
            if left >= 0 and words.starts[left] + len(words.words[left]) >= hyphen.start():
                whole = words.words[left] + words.words[right]
                if "\xad" in hyphen[0] or lemma(whole, self._inflector.language_of(whole)):
                    parts += (left, right)
        return parts

    def _longest_phrases(self, words: Words, known: list[_Word]) -> list[Mention]:
        """The mentions of several words. Of two that overlap, the longer stays, or else the earlier."""
        text, written, starts, openings = words.text, words.words, words.starts, self._openings
        matches = []
        for first in [index for index, word in enumerate(known[:-1]) if word.heads]:
            word, start = written[first], starts[first]
            # The next word's first letter rules out nearly every longer name, and an ending does not change it.
            if openings[word, text[start + len(word) : starts[first + 1] + 1]] or start in words.lemmas:
                for stop, forms in self._phrases.phrases(words, first, known[first].heads).items():
                    matches.append((-len(forms[0][0]), first, stop, forms))
        found, taken = [], set[int]()
        for _, first, stop, forms in sorted(matches):
            end = starts[stop - 1] + len(written[stop - 1])
            if taken.isdisjoint(range(first, stop)) and (
                mention := self._mention(words, forms, starts[first], end, first, stop)
            ):
                found.append(mention)
                taken.update(range(first, stop))
        return found

    def _mention(self, words: Words, forms: Forms, start: int, end: int, first: int, stop: int) -> Mention | None:
        text = words.text
        written = text[start:end]
        reading = self._readings[forms, written, written[0].isupper() and opens_sentence(text, start)]
        if reading is None or not reading.candidates.stands_out:
            return None
        if reading.needs and not _fits_place(reading, text, start, end):
            return None
        if (text[start - 1] != " " or text[end : end + 1] != " ") and is_joined(text, start, end):
            return None
        if end - start == 1 and written.isascii() and not letter_stands_alone(text, start, self._lexicon.language):
            return None
        if end - start == stop - first <= 2 and has_han(written) and is_in_chinese_name(words.words, first, stop):
            return None
        return Mention(start, end, first, stop, reading.candidates)


def _fits_place(reading: Reading, text: str, start: int, end: int) -> bool:
    before = text[max(start - _LOOK_BACK, 0) : start]
    if reading.needs == Needs.FIRST_WORD:
        return is_first_word(text, start, end)
    if reading.needs == Needs.QUANTITY:
        return bool(_QUANTITY.search(before))
    return (name := _NAME.search(before)) is None or name[0].strip().casefold() in function_words("en")
