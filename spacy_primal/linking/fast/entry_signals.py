"""The signals that an entry gives before any text is read."""

from math import log
from typing import NamedTuple

import numpy as np

from spacy_primal.linking.fast.senses import SENSE, Traits
from spacy_primal.linking.mentions.candidates import Candidates
from spacy_primal.linking.mentions.grammar import is_common_chinese
from spacy_primal.text import expression_key, has_han

NAMES_IN_LOWER_CASE = 0.05
"""How often a name is taken to be typed without its capital. The training texts are too well edited to tell."""

NAME_ENOUGH = 0.05
"""Many glossaries give every term a capital, so a KB's capital counts only as far as the sense seems to be a name.

It counts half where the description is this likely to be of one.
"""

TITLE_MARKS = ("《", "〈")
"""Chinese opens the title of a work with one of these, which says of it what a capital says in English."""

SHORT_LIST = 30
"""A KB of this many entries counts half as a short list."""

BRIEF_TERMS = 4
"""A description of this many different words counts half as brief."""

_LEAST_PRIOR = 1e-9


class SenseSignals(NamedTuple):
    """What speaks for a sense, whatever the text. The first four are guesses, which yield to labels and counts."""

    usage: float
    """How often the description network takes such a sense to be meant."""
    typical: float
    """How near its topic is to that of the bare expression."""
    bare_title: float
    """Whether its title is the expression itself, as that of an encyclopedia's main article is."""
    in_title: float
    """The share of the expression's words that its title has."""
    guessed_prior: float
    """The log of a guessed prior, times `has_primal` and the share of the senses that are proper names.

    Namesakes are far less alike in how often they are meant than a dictionary's senses are.
    """
    labelled_prior: float
    """The log of a prior that rests on a label or on an adapted corpus."""
    known_prior: float
    """The log of a prior that rests on counted mentions, and of the preference for the text's spelling."""


class EntrySignals(NamedTuple):
    """What speaks for any link to an entry, whatever the text."""

    bias: float
    """Always 1."""
    short_list: float
    """Whether the KB has few entries. Those are listed for the texts at hand, as an encyclopedia's are not."""
    listed_senses: float
    """The log of the number of senses, times the share that are no proper names: a dictionary lists them all."""
    listed_names: float
    """The same for the share that are proper names, of which no KB has all."""
    has_primal: float
    """Whether the ranker finds among several senses one that could be the word's usual meaning."""
    phrase: float
    """Whether the expression has several words, and so is seldom met by chance."""
    only_names: float
    """Whether every sense is a proper name, while the expression is an ordinary word and is written with no capital."""
    lost_capital: float
    """Whether the text lacks a capital that the KB gives every sense, and none is like the word's everyday meaning."""
    has_bare_title: float
    """Whether a sense's title is the expression itself. A name's does not count where the text has lower case."""
    brief: float
    """Whether every description is only a few words long, so that it shows little likeness even to a text that fits."""
    rarity: float
    """How rare the expression's rarest word is. A rare one seldom has another meaning."""
    general_sense: float
    """The highest `Traits.generality`, times how common the word is: whether a sense could be its everyday meaning."""


class EntryReading(NamedTuple):
    """All that an entry says before the text around its mention is read."""

    link: EntrySignals
    senses: list[SenseSignals]
    specialness: float
    """How unlike the word's everyday meaning all of its senses are, from 0 to 1.

    The KB's field matters only so far: "telescope" means an astronomy glossary's sense in any text, but "opposition"
    does not.
    """


def entry_signals(candidates: Candidates, records: bytes, in_title_marks: bool, kb_size: int) -> EntryReading:
    """The signals of an entry and of each of its senses.

    Args:
        candidates: The entry, with the mention's spelling.
        records: Its `SENSE` records.
        in_title_marks: Whether the mention stands in `TITLE_MARKS`.
        kb_size: How many entries the KB has.
    """
    entry, count = candidates.entry, len(candidates.priors)
    own, *described = map(Traits._make, np.frombuffer(records, SENSE)["traits"].tolist())
    are_works = [sense.description.startswith(TITLE_MARKS) for sense in entry.senses]
    name_chances = [is_work or traits.is_name for is_work, traits in zip(are_works, described, strict=True)]
    name_share, all_names = sum(name_chances) / count, min(name_chances)
    # A sense with no description is read as its bare expression, which does not show it to be the everyday meaning.
    specialness = 1 - max(0, *[traits.typical * (traits.term_count > 0) for traits in described])
    is_ordinary = 0 if in_title_marks else _is_ordinary(candidates, own.is_name, all(are_works))
    has_lost_capital = is_ordinary * (candidates.capital < 0 and not candidates.is_common)
    titles = [expression_key(sense.title) if sense.title else "" for sense in entry.senses]
    bare_titled = [is_name for is_name, title in zip(name_chances, titles, strict=True) if title == candidates.key]
    link = EntrySignals(
        bias=1,
        short_list=SHORT_LIST / (SHORT_LIST + kb_size),
        listed_senses=log(count) * (1 - name_share),
        listed_names=log(count) * name_share,
        has_primal=entry.has_primal * (count > 1),
        phrase=own.word_count > 1,
        only_names=all_names * is_ordinary,
        lost_capital=has_lost_capital * specialness * all_names / (all_names + NAME_ENOUGH),
        has_bare_title=1 - min(bare_titled) * (candidates.capital < 0) if bare_titled else 0,
        brief=BRIEF_TERMS / (BRIEF_TERMS + max([traits.term_count for traits in described])),
        rarity=own.rarity,
        general_sense=max([traits.generality for traits in described]) * (1 - own.rarity),
    )
    return EntryReading(link, _sense_signals(candidates, described, titles, name_share), specialness)


def _sense_signals(
    candidates: Candidates, described: list[Traits], titles: list[str], name_share: float
) -> list[SenseSignals]:
    entry, source, count = candidates.entry, candidates.prior_source, len(described)
    title_signals = [(0.0, 0.0)] * count
    is_guessed = source in ("model", "corpus")  # an adapted prior rests on this model's own links
    if not is_guessed:
        # The guesses may not choose, so all senses get those of the likeliest. They still bear on whether to link.
        described = [described[candidates.best]] * count
    elif any(titles):
        title_signals = _title_signals(candidates.key, titles)
    trust = entry.has_primal * name_share * is_guessed
    is_counted, is_labelled = source == "counts", source in ("label", "corpus")
    senses = []
    for sense, spelled, traits, title in zip(entry.senses, candidates.priors, described, title_signals, strict=True):
        prior = log(count * (sense.prior + _LEAST_PRIOR))  # 0 for a prior that is even
        spelling = log(count * (spelled + _LEAST_PRIOR)) - prior
        known = is_counted * prior + spelling
        senses.append(SenseSignals(traits.usage, traits.typical, *title, trust * prior, is_labelled * prior, known))
    return senses


def _is_ordinary(candidates: Candidates, is_name: float, lacks_title_marks: bool) -> float:
    """The probability that a mention is an ordinary word, from its spelling and how often its expression is a name."""
    if lacks_title_marks:
        return 1.0 if is_common_chinese(candidates.key) else 1 - is_name
    if candidates.capital < 0:
        return (1 - is_name) / (1 - is_name + is_name * NAMES_IN_LOWER_CASE)
    # The networks learn what is a name from English capitals, so for Chinese jieba's dictionary has a say too.
    if candidates.capital > 0 or (has_han(candidates.key) and not is_common_chinese(candidates.key)):
        return 0.0
    return 1 - is_name


def _title_signals(key: str, titles: list[str]) -> list[tuple[float, float]]:
    """`bare_title` and `in_title`, each less the entry's highest, since titles only choose among senses."""
    words = key.split()
    shares = [sum(word in title for word in words) / len(words) if title else 1.0 for title in titles]
    has_bare, highest = key in titles, max(shares)
    return [((title == key) - has_bare, share - highest) for title, share in zip(titles, shares, strict=True)]
