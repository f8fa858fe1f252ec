"""Letting a surname or a short name follow the full name that came before it."""

import re
from bisect import bisect_left, bisect_right
from collections import Counter, defaultdict
from collections.abc import Iterator

from spacy_primal.entries import Sense
from spacy_primal.linking.document.full_names import DOTS, NAME_WORD, FullName
from spacy_primal.linking.document.kinds import Kinds, kind_of_text
from spacy_primal.linking.document.labels import label_likelihoods
from spacy_primal.linking.document.places import Link, Places, Range
from spacy_primal.linking.mentions.grammar import function_words
from spacy_primal.linking.mentions.name_words import name_words
from spacy_primal.linking.mentions.passage import Mention
from spacy_primal.text import has_han

CERTAINTY = 0.95
"""How often a short name means the one full name before it that has this word."""

_LEGAL_FORMS = re.compile(r"(?i)(?: ?(?:inc|corp|corporation|co|company|ltd|limited|llc|plc|group|gmbh|ag|sa)\b\.?)+")
_ONLY_OF_PLACES = frozenset({"in", "near", "在", "位于"})
_ALSO_OF_PLACES = frozenset({"at", "to", "from", "of", "into", "for", "the", "于", "到", "从", "往", "至"})
_MONTHS = frozenset({"March", "April", "May", "June", "August"})
"""Those that are people's names too."""
_BEFORE_MONTH = re.compile(r"(?i)\b(?:\d+|on|by|of|from|to|since|until|through|during|last|next|this|early|late) \Z")
_DAY = re.compile(r"[ \xa0]\d")
_RUNS_ON = re.compile(r"[ \xa0][A-Z]|-\w|,? [A-Z]\.[A-Z]|, [A-Z]{2}\b")
"""What follows a word that opens another name: Washington Post; Washington, D.C."""
_WORD_BEFORE = re.compile(r"(\w+)(\.?)[ \xa0-]\Z")
_NAME_PAIR = re.compile(rf"(?<![^\W\d_])(?=({NAME_WORD})[.,]?[ {DOTS}]({NAME_WORD}))")
_LONGEST_NAME = 40
_LOOK_BACK = 20
_REMEMBERED = 8
"""The most full names with one word in common that are told apart."""


class ShortNames:
    """Those of one text. It is made before the mentions are linked, and `follow` is called afterwards.

    Attributes:
        leaders: The mentions whose links `follow` needs.
    """

    def __init__(self, places: Places, names: list[FullName]) -> None:
        self._places, self._text = places, places.passage.text
        self._names: dict[str, list[FullName]] = defaultdict(list)
        for name in names:
            for word in dict.fromkeys(filter(None, name.ends)):
                self._names[word].append(name)
        self._uses = list(self._find_uses(names))
        self._within = [name for name in names if name.is_personal and name.mention is None]
        used = dict.fromkeys(word for word, _ in self._uses)
        self.leaders = [name.mention for word in used for name in self._names[word] if name.mention]

    def _find_uses(self, names: list[FullName]) -> Iterator[tuple[str, Range]]:
        """The open places at which a first or last word stands outside the full names, and after one of them."""
        passage, text = self._places.passage, self._text
        words, starts, name_starts = passage.words, passage.starts, [name.start for name in names]
        by_opening = defaultdict(list)
        for word, (name, *_) in self._names.items():
            opening = words[bisect_right(starts, text.rfind(word, name.start, name.end)) - 1]
            by_opening[opening].append(word)
        for at in [at for at, word in enumerate(words) if word in by_opening]:
            start, before = starts[at], bisect_right(name_starts, starts[at]) - 1
            if before < 0 or start < names[before].end:
                continue
            for word in by_opening[words[at]]:
                if text.startswith(word, start) and self._names[word][0].end <= start:
                    last = bisect_left(starts, end := start + len(word)) - 1
                    if starts[last] + len(words[last]) == end and self._places.is_open((start, end)):
                        yield word, (start, end)

    def follow(self, kinds: Kinds) -> None:
        """Link the short names, and take a stranger's link from the surname within a full name that the KB lacks."""
        places = self._places
        for name in self._within:
            own = places.mentions.get(place := (name.end - len(name.words[-1]), name.end))
            if own and own.sense and places.is_open(place) and kinds(own.sense).person > 0.5:
                self._give_by_name(place, name, kinds, CERTAINTY)
        for word, place in self._uses:
            if places.is_open(place) and self._stands_alone(place):
                self._follow(word, place, kinds)

    def _follow(self, word: str, place: Range, kinds: Kinds) -> None:
        places, names = self._places, self._names[word]
        own, label = places.mentions.get(place), places.label(place)
        stop = bisect_right(names, place[0], key=lambda name: name.start)
        earlier = names[max(stop - _REMEMBERED, 0) : stop]
        is_place = bool(own and own.sense and kinds(own.sense).place > 0.5)
        said = label_likelihoods(label)
        if said.person == max(said) if said else not self._reads_as_place(place, is_place, kinds):
            bearers = [name for name in earlier if _may_shorten_person(name, word, is_place and not said, kinds)]
            if bearers:
                self._follow_person(place, bearers, kinds)
                return
        if said.organization == max(said) if said else not (is_place or self._reads_as_place(place, False, kinds)):
            for name in reversed(earlier):
                if name.mention and _may_shorten_organization(name, word, own, kinds):
                    places.give(place, Link.following(name.mention, CERTAINTY))
                    return

    def _follow_person(self, place: Range, bearers: list[FullName], kinds: Kinds) -> None:
        """Among namesakes, each full name has a vote and the last has two. Without a majority there is no link."""
        bearers = [name for name in bearers if name.words[0]] or bearers
        votes = Counter(name.ends for name in (bearers[-1], *bearers))
        [(ends, count)] = votes.most_common(1)
        share, names = count / votes.total(), [name for name in reversed(bearers) if name.ends == ends]
        if share <= 0.5:
            self._places.give(place, None)
        elif leader := next((name.mention for name in names if name.mention and name.mention.sense), None):
            self._places.give(place, Link.following(leader, CERTAINTY * share))
        else:
            self._give_by_name(place, names[0], kinds, CERTAINTY * share)

    def _give_by_name(self, place: Range, name: FullName, kinds: Kinds, certainty: float) -> None:
        """Where the full name has no link, the short one keeps only a sense that may be that person."""
        if (own := self._places.mentions.get(place)) is None:
            return
        given, surname = name.ends
        before_dot = self._text[max(name.start - 2, 0) : name.start]
        senses = zip(own.candidates.entry.senses, own.candidates.priors, strict=True)
        named = [(prior, sense) for sense, prior in senses if _bears_name(sense, given or before_dot, surname)]
        named = [(prior, sense) for prior, sense in named if kinds(sense).person > 0.5]
        if named:
            prior, sense = max(named, key=lambda each: (each[1] is own.sense, each[0]))
            share = prior / (sum(prior for prior, _ in named) or 1)
            self._places.give(place, Link(own.candidates, sense, certainty * share))
        elif own.sense:
            word = self._text[slice(*place)]
            if _has_full_name(own.sense, word) if kinds(own.sense).person > 0.5 else word == surname:
                self._places.give(place, None)

    def _stands_alone(self, place: Range) -> bool:
        """Whether the word is no part of another name. A title may stand before it."""
        text, (start, end) = self._text, place
        if place in self._places.marks and self._places.label(place):
            return True
        if _RUNS_ON.match(text, end) or {text[start - 1], text[end : end + 1]} & set(DOTS):
            return False
        if _is_date(text, start, end):
            return False
        before = _WORD_BEFORE.search(text, max(start - _LOOK_BACK, 0), start)
        if before is None or not before[1][0].isupper():
            return True
        if before[2]:  # an initial, a wife, or the end of a sentence
            return len(before[1]) > 1 and before[1] not in ("Mrs", "St", "Mt")
        return before[1] != "Mrs" and (before[1] in name_words().titles or before[1].lower() in function_words("en"))

    def _reads_as_place(self, place: Range, is_place: bool, kinds: Kinds) -> bool:
        """Whether the words around it are those of a place or a thing. `is_place` says that its own link is a place."""
        words, starts = self._places.passage.words, self._places.passage.starts
        before = words[bisect_left(starts, place[0]) - 1].lower()
        after, second = [*words[(stop := bisect_left(starts, place[1])) : stop + 2], "", ""][:2]
        if (before in _ONLY_OF_PLACES or (is_place and before in _ALSO_OF_PLACES)) and after not in ("'s", "’s"):
            return True
        if after == "," and second[:1].isupper():
            region = self._places.mentions.get((starts[stop + 1], starts[stop + 1] + len(second)))
            return bool(region and region.sense and kinds(region.sense).place > 0.5)
        is_noun = after.isalpha() and after not in function_words("en")
        if before in ("the", "a"):
            return not is_noun or place not in self._places.mentions or kind_of_text(after).place > 0.5
        return is_noun and has_han(after) and kind_of_text(after).place > 0.5


def _is_date(text: str, start: int, end: int) -> bool:
    """Whether the word is a month here, though the text has named Theresa May."""
    if text[start:end] not in _MONTHS or text.startswith(("'s", "’s"), end):
        return False
    return bool(_DAY.match(text, end) or _BEFORE_MONTH.search(text, max(start - _LOOK_BACK, 0), start))


def _may_shorten_person(name: FullName, word: str, is_place: bool, kinds: Kinds) -> bool:
    if word != name.words[-1] and (is_place or word not in name_words().given):
        return False
    if word in name_words().titles and not name.is_personal:  # President, after Vice President
        return False
    if name.mention and name.mention.sense:
        kind = kinds(name.mention.sense)
        # "Catherine of Aragon" has no surname. Where the KB says nothing of the kind, the name's look decides.
        is_person = kind.person > 0.5 or (name.is_personal and kind.person == max(kind))
        return is_person and (word != name.words[-1] or function_words("en").isdisjoint(name.words))
    return name.is_personal


def _may_shorten_organization(name: FullName, word: str, own: Mention | None, kinds: Kinds) -> bool:
    """Whether the KB lists it under the word too, or its name is the word and a legal form."""
    if name.mention is None or (sense := name.mention.sense) is None:
        return False
    is_listed = own is not None and any(each.id == sense.id for each in own.candidates.entry.senses)
    is_bare = word == name.words[0] and _LEGAL_FORMS.fullmatch(" ".join(name.words[1:])) is not None
    # Washington is no short name of the University of Washington.
    is_short = word == name.words[0] or function_words("en").isdisjoint(name.words)
    return is_bare or (is_listed and is_short and kinds(sense).organization > 0.5)


def _names_of(sense: Sense) -> str:
    return f"{sense.name or ''}; {sense.title or ''}; {'; '.join(sense.aliases)}; {sense.description[:60]}"


def _bears_name(sense: Sense, given: str, surname: str) -> bool:
    """Whether one of the sense's names has the given name shortly before the surname, or after it and a comma."""
    names = _names_of(sense)
    heads = [clause.partition(surname)[0][-_LONGEST_NAME:] for clause in re.split("[,;]", names) if surname in clause]
    return f"{surname}, {given}" in names or any(given in (head if has_han(given) else head.split()) for head in heads)


def _has_full_name(sense: Sense, word: str) -> bool:
    """Whether the KB gives the sense a longer name than this word. If not, it may be anybody of that name."""
    return any(word in pair for pair in _NAME_PAIR.findall(_names_of(sense)))
