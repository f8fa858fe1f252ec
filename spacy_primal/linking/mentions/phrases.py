"""The forms of a text's words, and the names that runs of them spell."""

from bisect import bisect_left
from collections.abc import Mapping

from msgspec import Struct

from spacy_primal._compute.memo import Memo
from spacy_primal.kb.matcher import Matcher
from spacy_primal.kb.name_forms import DASHES, american, loose_form, plain
from spacy_primal.linking.mentions.boundaries import ASIDE, LINE_END_HYPHEN
from spacy_primal.linking.mentions.inflection import Inflector, other_numbers
from spacy_primal.linking.mentions.readings import Change
from spacy_primal.text import expression_key, has_han

CACHED_WORDS = 100_000

Forms = tuple[tuple[str, int], ...]
"""Folded texts that a piece of text may stand for, each with its `Change`."""

_MOST_DASHES = 3
_INITIALS = {"a": "ae", "o": "oe"}
"""How a word may start in either spelling of English: oestrogen, estrogen."""


class Words(Struct, gc=False):
    """The words of a text, as names are sought in them."""

    text: str
    words: list[str]
    starts: list[int]
    lemmas: Mapping[int, str]
    """The pipeline's lemmas of inflected words, by their offsets."""


class PhraseMatcher:
    """Follows the words of a text through a KB's matcher, each in all of its forms.

    Args:
        matcher: That of the KB.
        inflector: What gives a word's forms outside English.
        language: The text's base language; empty where it is unknown.
    """

    def __init__(self, matcher: Matcher, inflector: Inflector, language: str) -> None:
        self._matcher = matcher
        self._inflector = inflector
        self._is_english = language in ("", "en", "zh")
        self.forms: Memo[str, Forms] = Memo(self._forms, CACHED_WORDS)
        """The forms of each word, with its own key first."""

    def _forms(self, word: str) -> Forms:
        key = expression_key(word)
        bare = plain(key)
        forms = [(key, Change.NONE)] if bare == key or not bare else [(key, Change.NONE), (bare, Change.NONE)]
        if not word[0].isalpha() or has_han(word):
            return tuple(forms)
        for form in self._inflector.forms(word, key):
            forms += [(each, Change.INFLECTION) for each in dict.fromkeys((form, plain(form)))]
        if bare.isascii() and (self._is_english or word[1:] != word[1:].lower()):
            forms += [(form, Change.NUMBER) for form in other_numbers(bare)]
            if self._is_english and (respelled := american(bare)) != bare:
                forms += [(respelled, Change.NONE), *[(form, Change.NUMBER) for form in other_numbers(respelled)]]
        return tuple(forms)

    def forms_at(self, words: Words, index: int) -> Forms:
        """The forms of a word of the text, among them the lemma that the pipeline gave it."""
        forms = self.forms[words.words[index]]
        if words.lemmas and (lemma := expression_key(words.lemmas.get(words.starts[index], ""))):
            return (*forms, *((form, Change.LEMMA) for form in dict.fromkeys((lemma, plain(lemma)))))
        return forms

    def may_go_on(self, heads: Forms, gap: str, letter: str) -> bool:
        """Whether a name may start with one of these forms, and go on with a word that starts with the letter."""
        if letter in DASHES or letter in "('’" or "\n" in gap:
            return True
        if gap == " " and letter.isascii() and len(heads) == 1 and heads[0][0].isascii():  # the usual case, in short
            initials = _INITIALS.get(letter.lower(), letter.lower())
            return not self._matcher.has_forms or any(self._matcher.begins(f"{heads[0][0]} {i}") for i in initials)
        key = expression_key(letter)
        return any(
            self._matcher.begins(head + joint + initial)
            for head, change in heads
            if change != Change.NUMBER or letter == "o"
            for joint in self._joints(head, gap, key)
            for initial in {key, plain(key), *_INITIALS.get(key, "")}
        )

    def _joints(self, head: str, gap: str, word: str) -> list[str]:
        """What a name may have where the text has spaces and dashes between two words."""
        if not gap:
            return [""]
        joints = [" "] if gap == " " else [expression_key(f"x{gap}x")[1:-1], " "]
        # co-operation and IL-6 may be written solid, but A-side and CD-I may not.
        may_be_solid = gap == "-" and head[-1].isalpha() and (word.isdigit() or min(len(head), len(word)) > 1)
        if may_be_solid or (not (head + word).isascii() and " " not in loose_form(f"{head[-1]} {word[:1]}x")):
            joints.append("")
        if not self._matcher.has_forms:
            joints.append("-")
        return joints if len(joints) == 1 else list(dict.fromkeys(joints))

    def phrases(self, words: Words, first: int, heads: Forms) -> dict[int, Forms]:
        """The KB's forms that start with one of `heads` at word `first`, by the index after their last word."""
        found: dict[int, Forms] = {}
        paths = [(first, heads)]
        while paths:
            index, heads = paths.pop()
            steps = self._steps(words, index, heads)
            word = words.words[index]
            aside = ASIDE.match(words.text, words.starts[index] + len(word))
            if aside and ("(" in aside[0] or word.istitle()):  # the dog's house is no dog house
                steps += self._steps(words, bisect_left(words.starts, aside.end()) - 1, heads)
            for last, forms in steps:
                if begun := [form for form in forms if self._matcher.begins(form[0])]:
                    if names := tuple([form for form in begun if self._matcher.keys(form[0])]):
                        found[last + 1] = found.get(last + 1, ()) + names
                    paths.append((last, tuple(dict.fromkeys(begun))))
        return found

    def _steps(self, words: Words, index: int, heads: Forms) -> list[tuple[int, list[tuple[str, int]]]]:
        """The ways to go on after word `index`: the word that each reaches, and the forms of the text up to there."""
        text, starts = words.text, words.starts
        end, following = starts[index] + len(words.words[index]), index + 1
        steps: list[tuple[int, list[tuple[str, int]]]] = []
        # A dash may be a part of the name (Rh-, --force), and otherwise it is a part of the gap.
        if following < len(starts) and words.words[following] in DASHES:
            if starts[following] == end:
                steps.append((following, [(head + "-", change) for head, change in heads if change != Change.NUMBER]))
            while following < min(len(starts), index + _MOST_DASHES) and words.words[following] in DASHES:
                following += 1
        if following == len(starts) or text.count("\n", end, starts[following]) > 1:
            return steps  # a name may wrap, but not into the next paragraph
        gap, tails = text[end : starts[following]], self.forms_at(words, following)
        is_of = tails[0][0] == "of"
        forms = [
            (head + joint + tail, max(change, own_change))
            for head, change in heads
            if change != Change.NUMBER or (is_of or " of " in f"{head} ")
            for joint in self._joints(head, gap, tails[0][0])
            for tail, own_change in tails
        ]
        if "\n" in gap and LINE_END_HYPHEN.match(text, end - text.endswith("\xad", 0, end)):
            word = words.words[index]
            part = self.forms[word][0][0].removesuffix("\xad")
            stems = [(head.removesuffix(part), change) for head, change in heads if head.endswith(part)]
            whole = self.forms[word.removesuffix("\xad") + words.words[following]]
            forms += [(stem + form, max(change, own)) for stem, change in stems for form, own in whole]
        return [*steps, (following, forms)]
