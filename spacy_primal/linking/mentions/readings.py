"""Which entries a piece of text names, among those that its forms lead to."""

import re
import unicodedata
from enum import IntEnum
from typing import NamedTuple

from msgspec import Struct
from msgspec.structs import replace

from spacy_primal.entries import RankedEntry
from spacy_primal.kb.matcher import Matcher
from spacy_primal.kb.name_forms import DASHES, INVISIBLE, american, inner_spelling, is_qualified, loose_form, plain
from spacy_primal.linking.mentions.boundaries import ASIDE
from spacy_primal.linking.mentions.candidates import LONGEST_CODE, Candidates, Lexicon, is_acronym, stands_out
from spacy_primal.linking.mentions.dictionary import has_dictionary, lemma
from spacy_primal.linking.mentions.flags import within_flags
from spacy_primal.linking.mentions.grammar import function_words
from spacy_primal.linking.mentions.inflection import Inflector, is_plural_of
from spacy_primal.linking.mentions.name_words import name_words
from spacy_primal.ranking.spellings import sense_spellings
from spacy_primal.text import expression_key, standardize

_WORD = re.compile(r"[^\W_]+")
_ANY_DASH = re.compile(f"[{DASHES}]")
_PAUSE = re.compile(rf"[—―]|\s[{DASHES}]|[{DASHES}][{DASHES}]|[{DASHES}] +\S")
"""A dash as it stands between clauses, and not between the words of a name."""
_BREAK = re.compile(rf"[-‐\xad][ \t]*\r?\n\s*|[{INVISIBLE}]")
_TURKISH_CAPITALS = str.maketrans("Iİ", "ıi")


class Change:
    """How a form differs from the text's words.

    These are plain integers, since the garbage collector would follow every cached form that held an enum's member.
    """

    NONE = 0
    LEMMA = 1
    """A word is the lemma that the pipeline gave it."""
    INFLECTION = 2
    """A word is another form of it, in a language that is not English."""
    NUMBER = 3
    """A word has an English plural ending more or less."""


class Needs(IntEnum):
    """What must be true of the place, for an inflected word with a capital to be that word and not a name."""

    NOTHING = 0
    NO_NAME_BEFORE = 1
    """Germans, but not Mr. Banks."""
    QUANTITY = 2
    """Two Toyotas, but not Williams."""
    FIRST_WORD = 3
    """Jobs pay, but not Steve Jobs."""


class Reading(Struct, frozen=True, gc=False):
    """The senses that a piece of text may mean, if its place is as it `needs`."""

    candidates: Candidates
    needs: Needs = Needs.NOTHING


class _Fit(NamedTuple):
    """An entry that the text may name. The first three fields order such entries, best first."""

    differs_in_accents: bool
    is_inner_name: bool
    is_respelled: bool
    reading: Reading


class Reader:
    """Checks a form's entries against the spelling of the text.

    Args:
        matcher: That of the KB.
        lexicon: Its entries in the text's language.
        inflector: What knows the language of a word.
    """

    def __init__(self, matcher: Matcher, lexicon: Lexicon, inflector: Inflector) -> None:
        self._matcher = matcher
        self._lexicon = lexicon
        self._inflector = inflector

    def read(self, forms: tuple[tuple[str, int], ...], written: str, opens_sentence: bool) -> Reading | None:
        """The best entry of the least changed forms that have one, with the senses of its qualified namesakes."""
        for change in sorted({change for _, change in forms}):
            fits = [
                fit
                for form, own_change in forms
                if own_change == change
                for key in self._matcher.keys(form)
                if (candidates := self._lexicon.candidates[key, written, opens_sentence])
                and (fit := self._fit(candidates, form, change, written, opens_sentence))
            ]
            if fits:
                best = _best(fits)
                return Reading(within_flags(best.candidates, written, opens_sentence), best.needs)
        return None

    def _fit(self, candidates: Candidates, form: str, change: int, written: str, opens: bool) -> _Fit | None:
        key, entry = candidates.key, candidates.entry
        if written == form == key and len(key) > LONGEST_CODE and key.isascii() and key.isalpha():
            return _Fit(False, False, False, Reading(candidates))  # most mentions, to which nothing below applies
        language = self._lexicon.language or candidates.name[1]
        spellings = [s.lower() if s.isupper() and not is_acronym(s) else s for s in sense_spellings(entry)]
        inner = None if form == key or form == loose_form(key) else inner_spelling(entry.expression, form)
        if inner is not None:
            if _is_title(entry) and is_qualified(entry.expression):
                return None
            key, spellings = expression_key(inner), [inner]
        is_respelled = key != expression_key(written)
        if is_respelled and written.istitle() and not opens and _is_british_namesake(written, key):
            return None
        if is_respelled and _PAUSE.search(written) and not _ANY_DASH.search(key):
            return None
        differs_in_accents = False
        if not change and not (key.isascii() and written.isascii() and language not in ("tr", "az")):
            ours, theirs = _letters(written, language), _letters(spellings[0], language)
            differs_in_accents = ours != theirs
            if differs_in_accents and is_respelled and not self._may_differ_in_accents(written, spellings[0], language):
                return None
        needs: Needs | None = Needs.NOTHING
        if change == Change.NUMBER:
            found = [_number_needs(written, spelling) for spelling in dict.fromkeys(spellings)]
            needs = min((each for each in found if each is not None), default=None)
        elif change == Change.INFLECTION:
            needs = _inflection_needs(written, spellings, self._inflector.language_of(written))
        if needs is None:
            return None
        if candidates.stands_out:
            grammar = function_words(language)
            hidden = inner is not None and not stands_out(key, written, spellings, grammar)
            hidden = hidden or (is_respelled and _is_loose_phrase(written, key, grammar))
            if hidden or _is_code(written, candidates) or _is_chance_phrase(written, spellings, grammar, opens, change):
                candidates = replace(candidates, stands_out=False)
        return _Fit(differs_in_accents, inner is not None, is_respelled, Reading(candidates, needs))

    def _may_differ_in_accents(self, written: str, spelling: str, language: str) -> bool:
        """Whether the text lacks the name's accents, or has accents that the name lacks, and is no other word."""
        ours, theirs = _letters(written, ""), _letters(spelling, "")
        spelled_out = theirs.replace("\u0308", "e") if language == "de" else theirs.replace("œ", "oe")
        if ours == spelled_out:  # Muenchen, oeuvre
            return True
        if ours.replace("ı", "i") == theirs.replace("ı", "i") and language not in ("tr", "az"):
            return True
        if not (_is_within(ours, theirs) or _is_within(theirs, ours)):
            return False
        if len(_WORD.findall(standardize(written))) > 1 or "е\u0308" in ours + theirs:
            return True
        if len(loose_form(expression_key(written))) <= LONGEST_CODE:
            return False
        language = language or self._inflector.language_of(written)
        if language == "en":
            # Its dictionary has cafe beside café, so only a verb's past tense shows another word: resume, résumé.
            if written.isascii():
                return lemma(f"{ours}d", "en") != ours
            return (lemma(spelling.lower(), "en") or spelling.upper())[0].isupper()
        if not has_dictionary(language):
            return written[0].isupper()
        lemmas = [lemma(_cased(standardize(each), language), language) for each in (written, spelling)]
        return None in lemmas or lemmas[0] == lemmas[1]


def _best(fits: list[_Fit]) -> Reading:
    best = min(fits, key=lambda fit: (not fit.reading.candidates.stands_out, *fit[:3]))
    if len(fits) == 1:
        return best.reading
    first = best.reading.candidates
    namesakes = [
        other
        for fit in fits
        if (other := fit.reading.candidates).stands_out == first.stands_out
        and (fit.differs_in_accents, fit.reading.needs) == (best.differs_in_accents, best.reading.needs)
        and (fit[:3] == best[:3] or is_qualified(other.entry.expression))
    ]
    return Reading(_merged(first, namesakes), best.reading.needs)


def _merged(first: Candidates, others: list[Candidates]) -> Candidates:
    """The first entry, with the senses that only the others have after its own. Each entry has an equal share."""
    parts, ids = {first.key: first}, {sense.id for sense in first.entry.senses}
    for other in others:
        if ids.isdisjoint(own := [sense.id for sense in other.entry.senses]):
            parts[other.key] = other
            ids.update(own)
    if len(parts) == 1:
        return first
    pairs = [
        (sense, prior) for part in parts.values() for sense, prior in zip(part.entry.senses, part.priors, strict=True)
    ]
    senses = tuple(
        replace(sense, rank=rank, score=sense.score / len(parts), prior=sense.prior / len(parts))
        for rank, (sense, _) in enumerate(pairs, 1)
    )
    priors = tuple(prior / len(parts) for _, prior in pairs)
    # The order of qualified namesakes says nothing about which is primal.
    has_primal = 0.0 if is_qualified(first.entry.expression) else first.entry.has_primal
    entry = replace(first.entry, senses=senses, has_primal=has_primal)
    name = ("\n".join(parts), first.name[1])
    return replace(first, name=name, entry=entry, priors=priors, best=priors.index(max(priors)))


def _is_british_namesake(written: str, key: str) -> bool:
    """Whether a word differs from the key as the spellings of English do. Names that do are two: Caesar and Cesar."""
    word = written.lower()
    return word.isalpha() and american(word) == american(key)


def _is_title(entry: RankedEntry) -> bool:
    """Whether the expression is only the title of senses that the source lists under the names that they go by."""
    return all(sense.by_alias and sense.title == (sense.spelling or entry.expression) for sense in entry.senses)


def _cased(text: str, language: str) -> str:
    return text.translate(_TURKISH_CAPITALS) if language in ("tr", "az") else text


def _letters(text: str, language: str) -> str:
    """The folded letters of a text, each followed by its accents."""
    key = expression_key(_cased(standardize(text), language)).replace("i\u0307", "i")
    return "".join([c for c in unicodedata.normalize("NFD", key) if c.isalnum() or unicodedata.combining(c)])


def _is_within(bare: str, accented: str) -> bool:
    """Whether the second has all the accents of the first."""
    remaining = iter(accented)
    return bare.isascii() or all(each in remaining for each in bare if unicodedata.combining(each))


def _bare(word: str) -> str:
    return american(plain(word.casefold()))


def _number_needs(written: str, spelling: str) -> Needs | None:
    """None if the two differ by more than the singular and the plural of an English word."""
    theirs = _WORD.findall(standardize(ASIDE.sub("", spelling)))
    written = standardize(ASIDE.sub("", written))
    ours = _WORD.findall(written)
    if len(ours) != len(theirs):
        ours = _WORD.findall(_BREAK.sub("", written))
    changed = [(a, b) for a, b in zip(ours, theirs, strict=False) if a != b and _bare(a) != _bare(b)]
    if len(changed) != 1:
        return None
    for word, name in dict.fromkeys([changed[0], tuple(map(american, changed[0]))]):
        if is_plural_of(word, name):
            return _plural_needs(word, name, is_alone=len(ours) == 1)
        if is_plural_of(name, word):
            return _singular_needs(word, name, is_alone=len(ours) == 1)
    return None


def _singular_needs(word: str, name: str, *, is_alone: bool) -> Needs | None:
    """For the singular of a word that the name has in the plural. `is_alone` says that it is the whole mention."""
    if name.lower() == lemma(name.lower(), "en") or lemma(name, "en") == name:  # lens, Mars
        return None
    own_lemmas = {(lemma(each.lower(), "en") or word).lower() for each in (name, word)}
    # "spoke" and "corps" are other words. The dictionary takes "building", "shelves" and "analyses" for verbs.
    if word.islower() and own_lemmas != {word} and not word.endswith(("ing", "f", "sis")):
        return None
    if not word.istitle() or (name.islower() and not is_alone):
        return Needs.NOTHING
    return Needs.FIRST_WORD if is_alone and word not in name_words().given else None  # Robert is not Roberts


def _plural_needs(word: str, name: str, *, is_alone: bool) -> Needs:
    """For the plural of a word of the name."""
    if not word.istitle() or word[1:] != word[1:].lower():
        return Needs.NOTHING
    if name.islower():
        return Needs.FIRST_WORD if is_alone else Needs.NOTHING
    singular = lemma(word, "en") or word
    if singular.casefold() != name.casefold():
        return Needs.QUANTITY
    if not is_alone:
        return Needs.NOTHING
    return Needs.FIRST_WORD if singular.islower() else Needs.NO_NAME_BEFORE


def _inflection_needs(written: str, spellings: list[str], language: str) -> Needs | None:
    if written.islower():
        is_noun = language in ("de", "lb") and not any(spelling[0].islower() for spelling in spellings)
        is_other_word = is_noun or all(_is_proper_name(spelling, language) for spelling in spellings)
        return None if is_other_word and written.isalpha() else Needs.NOTHING
    if all(map(str.isupper, spellings)):
        return Needs.NOTHING if written.startswith(tuple(spellings)) else None
    is_name = written.istitle() and all(map(str.islower, spellings)) and language not in ("de", "lb")
    return Needs.FIRST_WORD if is_name and written.isalpha() else Needs.NOTHING


def _is_proper_name(word: str, language: str) -> bool:
    """Whether the dictionary has the word as a name, and not as a common word too: Перу is no form of перо."""
    return word.istitle() and lemma(word, language) == word and lemma(word.lower(), language) != word.lower()


def _is_code(written: str, candidates: Candidates) -> bool:
    """Whether a few small letters are only an alias of proper names, as "ml" is of Mali.

    A capital marks a proper name where the source does not start its descriptions with one too.
    """
    return (
        len(written) <= LONGEST_CODE
        and written.isascii()
        and written.islower()
        and all(
            sense.by_alias and (sense.name or sense.title or "")[:1].isupper() and sense.description[:1].islower()
            for sense in candidates.entry.senses
        )
    )


def _is_loose_phrase(written: str, key: str, grammar: frozenset[str]) -> bool:
    """Whether a space beside a function word stands for a noun's hyphen: make up and in fighting are no nouns."""
    parts, words = key.split("-"), written.split()
    return len(parts) > 1 and any(parts[at] in grammar and words[at] == parts[at] for at in (0, -1))


def _is_chance_phrase(written: str, spellings: list[str], grammar: frozenset[str], opens: bool, change: int) -> bool:
    """Whether a function word and a noun lack the capital that makes a name of them: Of stars, A stars."""
    first, _, rest = written.partition(" ")
    if (
        not (rest.isalpha() and rest.islower())
        or first.casefold() not in grammar
        or any(each[0].islower() for each in spellings)
    ):
        return False
    if first[0].isupper():
        return opens and change != Change.NONE
    return len(first) <= LONGEST_CODE and (change != Change.NONE or lemma(rest, "en") not in (None, rest))
