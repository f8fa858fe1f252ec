"""The odds that a near name is the one meant, against a rightly spelled name that the KB lacks.

`bundle.near_names` counts the words and fits the weights.
"""

import re
from collections.abc import Mapping, Sequence
from functools import cache
from math import exp, log

import msgspec
from marisa_trie import Trie
from msgspec import Struct

from spacy_primal._files.paths import PACKAGE_DATA
from spacy_primal.kb.near_names import sound_order
from spacy_primal.kb.slips import Slip, slip_between
from spacy_primal.text import HAN, has_han

BUNDLED_NEAR_ODDS = PACKAGE_DATA / "near_names.msgpack"

_UNIT = re.compile(rf"(?=([{HAN}]{{2}}))|([^\W{HAN}]+)")
_NUMBER = re.compile(r"\d+|[〇零一二三四五六七八九十]+|(?<![a-zà-ɏ'])(?:[ivx]+|[a-zα-ω])(?![a-zà-ɏ])")
_LONGEST = 12
"""Names and words of more characters than this count alike."""

Signals = dict[str, float]


def units(key: str) -> list[str]:
    """The words of a folded text, with each pair of neighbouring Chinese characters as one."""
    return [pair or word for pair, word in _UNIT.findall(key)]


def differ_in_number(written: str, meant: str) -> bool:
    """Whether two folded names have different numbers, Roman numerals or lone letters, as those of a series do."""
    return sorted(_NUMBER.findall(written)) != sorted(_NUMBER.findall(meant))


class Stored(Struct):
    """The bundled file."""

    words: bytes
    """A MARISA trie of `units`."""
    frequencies: bytes
    """By a unit's number in the trie, the number of binary digits in its count."""
    weights: dict[str, dict[str, float]]
    """By script, as `script_of` names it, and then by signal."""


def script_of(key: str) -> str:
    """Which weights hold for a name."""
    return "han" if has_han(key) else "alphabet"


class NearOdds:
    """A log-linear model of how two names differ, and of how usual the words are in which they do."""

    def __init__(self, stored: Stored) -> None:
        self._words = Trie().frombytes(stored.words)
        self._frequencies = stored.frequencies
        self._weights: Mapping[str, Mapping[str, float]] = stored.weights

    def chances(self, written: str, near: Sequence[str], names: int) -> list[float]:
        """The probability that each of the near keys is the one meant. What they leave is that of none."""
        weights = self._weights[script_of(written)]
        signals = [self.signals(written, meant, names, len(near)) for meant in near]
        odds = [exp(sum([weights.get(name, 0) * value for name, value in own.items()])) for own in signals]
        total = 1 + sum(odds)
        return [own / total for own in odds]

    def signals(self, written: str, meant: str, names: int, rivals: int) -> Signals:
        """What is weighed, by name.

        Args:
            written: The folded text.
            meant: A key that `NearSearch.slips` gave for it.
            names: The number of entries in the KB.
            rivals: The number of keys that the search gave. Where there are many, such names are crowded.
        """
        slip = slip_between(written, meant)
        kind, length = slip.kind if slip else "reordered", min(len(written), len(meant), _LONGEST)
        signals = {"bias": 1, kind: 1, f"length {length}": 1, "names": log(names), "rivals": log(rivals)}
        if differ_in_number(written, meant):
            return {"other number": 1}  # nothing else about such names may outweigh it
        own, other = set(units(written)), set(units(meant))
        if slip is None:
            signals |= {"comma": "," in written + meant, "two words": written.count(" ") == 1}
            signals[f"reordered, rarest word {min(map(self._frequency, own), default=0) // 2}"] = 1
        else:
            signals |= _slip_signals(slip, written)
        for side, differing in (("written", own - other), ("meant", other - own)):
            if differing:
                signals[f"{side} frequency {min(map(self._frequency, differing))}"] = 1
                signals[f"{side} word length {min(*map(len, differing), _LONGEST)}"] = 1
        if any(map(self._frequency, own - other)) and (shared := own & other):
            signals["real word beside others"] = 1
            signals["frequency of the others"] = min(map(self._frequency, shared))
        signals["shared words"] = log(1 + len(own & other))
        return signals

    def _frequency(self, unit: str) -> int:
        number = self._words.get(unit)
        return 0 if number is None else self._frequencies[number]


def _slip_signals(slip: Slip, written: str) -> Signals:
    kind, place, characters = slip.kind, slip.place, slip.written + slip.meant
    before, after = written[:place][-1:], written[place + len(slip.written) :][:1]
    where = "first" if not before else "last" if not after else "inside"
    signals: Signals = {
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
def bundled_near_odds() -> NearOdds:
    """The model that the package carries."""
    return NearOdds(msgspec.msgpack.decode(BUNDLED_NEAR_ODDS.read_bytes(), type=Stored))
