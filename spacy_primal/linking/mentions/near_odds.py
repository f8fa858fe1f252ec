"""The odds that a near name is the one meant, against a rightly spelled name that the KB lacks.

`bundle.near_names` fits the weights.
"""

import re
from bisect import bisect_right
from collections.abc import Sequence
from functools import cache
from itertools import accumulate
from math import exp, log

import msgspec

from spacy_primal._files.paths import PACKAGE_DATA
from spacy_primal.kb.near_names import sound_order
from spacy_primal.kb.slips import Slip, slips_between
from spacy_primal.linking.mentions.dictionary import lemma
from spacy_primal.linking.mentions.grammar import is_common_chinese
from spacy_primal.linking.mentions.name_words import name_words
from spacy_primal.linking.mentions.words import jieba
from spacy_primal.text import HAN, has_han

BUNDLED_NEAR_ODDS = PACKAGE_DATA / "near_names.json"

FEWEST_NAMES = 300
"""The smallest KB that the weights were fitted on. A smaller one counts as this size."""

_UNIT = re.compile(rf"(?=([{HAN}]{{2}}))|([^\W{HAN}]+)")
_NUMBER = re.compile(r"\d+|[〇零一二三四五六七八九十]+|(?<![a-zà-ɏ'])(?:[ivx]+|[a-zα-ω])(?![a-zà-ɏ])")
_ENDING = re.compile(r"(?<=\w{4})[\w']{0,3}\b")
_LONGEST = 12
"""Names and words of more characters than this count alike."""

Signals = dict[str, float]
Weights = dict[str, dict[str, float]]
"""By script, as `script_of` names it, and then by signal."""


def _units(key: str) -> list[str]:
    """The words of a folded text, with each pair of neighbouring Chinese characters as one."""
    return [pair or word for pair, word in _UNIT.findall(key)]


def differ_in_number(written: str, meant: str) -> bool:
    """Whether two folded names have different numbers, Roman numerals or lone letters, as those of a series do."""
    return sorted(_NUMBER.findall(written)) != sorted(_NUMBER.findall(meant))


def script_of(key: str) -> str:
    """Which weights hold for a name."""
    return "han" if has_han(key) else "alphabet"


def near_chances(
    written: str, near: Sequence[str], language: str, names: int, weights: Weights | None = None
) -> list[float]:
    """The probability that each of the near keys is the one meant. What they leave is that of none.

    Args:
        written: The folded text.
        near: The keys that `NearSearch.slips` gave for it.
        language: The base language whose dictionary tells a misspelling from another word.
        names: The number of entries in the KB.
        weights: Other weights than the bundled ones.
    """
    own_weights = (weights or _bundled_weights())[script_of(written)]
    signals = [near_signals(written, meant, language, names, len(near)) for meant in near]
    odds = [exp(sum([own_weights.get(name, 0) * value for name, value in own.items()])) for own in signals]
    total = 1 + sum(odds)
    return [own / total for own in odds]


def near_signals(written: str, meant: str, language: str, names: int, rivals: int) -> Signals:
    """How two names differ, and whether they do so in real words. `rivals` counts the near keys of `written`."""
    if differ_in_number(written, meant):
        return {"other number": 1}  # nothing else about such names may outweigh it
    slips, own, other = slips_between(written, meant), set(_units(written)), set(_units(meant))
    is_in_ending = slips and _ENDING.match(written, slips[0].place) and not has_han(written)
    if is_in_ending and own - other and all(lemma(unit, language) for unit in own - other):
        return {"other ending": 1}  # Georgian and Victorian are no slips for Georgia and Victoria
    length = min(len(written), len(meant), _LONGEST)
    signals = {"bias": 1, f"{len(slips)} slips": 1, f"length {length}": 1, "rivals": log(rivals)}
    signals["names"] = log(max(names, FEWEST_NAMES))
    for slip in slips:
        signals |= _slip_signals(slip, written)
    if not slips:
        signals |= {"written with a comma": "," in written, "meant with a comma": "," in meant}
        signals["two words"] = written.count(" ") == 1
        signals[f"reordered {min((_word_class(unit, language) for unit in _units(written)), default='')}"] = 1
    if " " in written and written.split()[0].title() in name_words().given:
        # Rick Bauer is not Rick Baker, but two people's names seldom differ by one doubled or swapped letter.
        signals["other person"] = max(len(slips) - bool(signals.get("doubled") or signals.get("swapped")), 0)
    classes = []
    for side, differing in (("written", own - other), ("meant", other - own)):
        if differing:
            classes.append(min(_word_class(unit, language) for unit in differing))
            signals[f"{side} {classes[-1]}"] = 1
            signals[f"{side} word length {min(*map(len, differing), _LONGEST)}"] = 1
    signals[f"{' for '.join(classes)}{' beside others' if own & other else ''}"] = 1
    if slips and has_han(written):
        signals |= _word_signals(written, meant, slips[0].place)
    signals["shared words"] = log(1 + len(own & other))
    return signals


def _word_class(unit: str, language: str) -> str:
    """What a dictionary takes the unit for. In alphabetical order, the classes run from the least familiar."""
    if has_han(unit):
        return "gibberish" if not jieba.has_word(unit) else "word" if is_common_chinese(unit) else "name"
    found = lemma(unit, language)
    return "gibberish" if found is None else "word" if found.islower() else "name"


def _word_signals(written: str, meant: str, place: int) -> Signals:
    """The Chinese words in which two names differ. A slip breaks a word up, and 南京 for 北京 does not."""
    cuts = [jieba.cut(name, False) for name in (written, meant)]
    classes = []
    for words in cuts:
        word = words[min(bisect_right(list(accumulate(map(len, words))), place), len(words) - 1)]
        classes.append("character" if len(word) == 1 else _word_class(word, "zh"))
    more = max(min(len(cuts[0]) - len(cuts[1]), 2), -1)
    return {f"in {' for '.join(classes)}": 1, f"{more} more words": 1, "one word": len(cuts[0]) == 1}


def _slip_signals(slip: Slip, written: str) -> Signals:
    kind, place, characters = slip.kind, slip.place, slip.written + slip.meant
    before, after = written[:place][-1:], written[place + len(slip.written) :][:1]
    where = "first" if not before else "last" if not after else "inside"
    signals: Signals = {
        kind: 1,
        f"{kind} {where}": 1,
        f"{kind} {slip.written}>{slip.meant}": 1,
        "starts a word": before == " ",
        "ends a word": after == " ",
        "doubled": characters == before,
        "no letter": not any(map(str.isalnum, characters)),
    }
    if not after:
        signals[f"ending {before}{slip.written}>{slip.meant}"] = 1
    if kind == "changed" and has_han(characters):
        signals[f"sound gap {min(abs(sound_order(slip.written) - sound_order(slip.meant)).bit_length(), 9)}"] = 1
    return signals


@cache
def _bundled_weights() -> Weights:
    return msgspec.json.decode(BUNDLED_NEAR_ODDS.read_bytes(), type=Weights)
