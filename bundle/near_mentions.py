"""Names as they are written beside the names that they mean, from Wikipedia, and slips made in them."""

import random
import re
from collections import Counter
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from typing import NamedTuple

import msgspec
import rjieba

from kb_builder.io.streams import Source
from spacy_primal.kb.slips import slips_between
from spacy_primal.text import expression_key, has_han

_QUALIFIER = re.compile(r" ?\(.*\)$|#.*")
_OTHER_NAME = re.compile(r"(?:^|[又或也亦][译称作名][为作]?)[\"“「]?(\w+?)(?=[\W是]|$)")
_KEYBOARD = ("qwertyuiop", "asdfghjkl", "zxcvbnm")
_VOWELS = "aeiouy"
_ARTICLES_FOR_EACH_TAGGED = 8
_COMMON_HAN = "".join(bytes([row, cell]).decode("gbk") for row in range(0xB0, 0xD7) for cell in range(0xA1, 0xFF))
"""Nearly all of GB 2312's first level, which stands in the order of pinyin."""
_ALIKE = 7


class Use(NamedTuple):
    """A folded name in a text, and the folded name of what it means."""

    written: str
    meant: str


class _Link(msgspec.Struct):
    start: int
    end: int
    id: str


class _Article(msgspec.Struct):
    text: str
    title: str | None = None
    spans: list[_Link] = []


def read_uses(folder: Path) -> Counter[Use]:
    """Those in every other article of a folder. They are its links, or in Chinese its title and nouns."""
    uses: Counter[Use] = Counter()
    lines = (line for path in sorted(folder.glob("articles*")) for _, line in Source(path).placed_lines())
    for number, line in enumerate(islice(lines, 0, None, 2)):
        article = msgspec.json.decode(line, type=_Article)
        if article.spans:
            for link in article.spans:
                uses[Use(expression_key(article.text[link.start : link.end]), _name(link.id))] += 1
        elif article.title and has_han(article.title):
            uses.update(_chinese_uses(article, tagged=number % _ARTICLES_FOR_EACH_TAGGED == 0))
    return uses


def _name(title: str) -> str:
    return expression_key(_QUALIFIER.sub("", title))


def _chinese_uses(article: _Article, *, tagged: bool) -> Iterator[Use]:
    """The title, any other spelling of it that the first sentence gives, and the nouns, which mean themselves."""
    title, text = _name(article.title or ""), expression_key(article.text)
    yield Use(title, title)
    for other in _OTHER_NAME.findall(text.partition("。")[0]):
        if has_han(other) and len(slips_between(other, title)) == 1:
            yield Use(other, title)
    if tagged:
        yield from (Use(word, word) for word, tag in rjieba.tag(text) if tag[0] == "n" and len(word) > 1)


def with_slip(name: str, rng: random.Random) -> str:
    """The name with one slip of a kind that typists make, each kind as often as any other. It may come out the same."""
    at, words = rng.randrange(len(name)), name.split()
    head, own, tail = name[:at], name[at], name[at + 1 :]
    slips = [head + tail, head + tail[:1] + own + tail[1:], head + own + own + tail]
    if has_han(own):  # an input method offers the characters of one sound
        place = _COMMON_HAN.find(own)
        alike = _COMMON_HAN[max(place - _ALIKE, 0) : place + _ALIKE + 1] if place >= 0 else _COMMON_HAN
        slips += [head + rng.choice(alike) + tail, head + rng.choice(_COMMON_HAN) + tail]
        if len(words := rjieba.cut(name)) > 1:
            slips.append("".join([*words[1:], words[0]]))
        return rng.choice(slips)
    if beside := [row[i] for row in _KEYBOARD if own in row for i in range(len(row)) if abs(i - row.index(own)) == 1]:
        slips += [head + rng.choice(beside) + tail, head + own + rng.choice(beside) + tail]
    if vowels := [i for i, letter in enumerate(name) if letter in _VOWELS]:
        at = rng.choice(vowels)
        slips.append(name[:at] + rng.choice(_VOWELS) + name[at + 1 :])
    if doubled := re.search(r"([a-z])\1", name):
        slips.append(name[: doubled.start()] + name[doubled.start() + 1 :])
    if len(words) > 1:
        slips.append(words[-1] + rng.choice([" ", ", "]) + " ".join(words[:-1]))
    return expression_key(rng.choice(slips))
