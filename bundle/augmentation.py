"""More training examples, made by altering the labelled ones."""

import re
from collections.abc import Iterable, Iterator, Sequence
from random import Random

from msgspec.structs import replace

from spacy_primal.ranking.training.data import HELD_OUT_SHARE
from spacy_primal.ranking.training.examples import Example, split_hash

_BORROWED = (2, 5)
_PUNCTUATION_AND_SPACES = re.compile(r"[^\w-]+")


def recombined(examples: Sequence[Example], random: Random) -> Iterator[Example]:
    """Each example with more distractors: non-primal senses of other examples, rewritten to use its expression.

    The paper's entries set one concept against many works, firms and people, and the wiki sets have few like that.
    Held-out entries lend no sense.
    """
    namesakes = [
        (example.query.expression, text)
        for example in examples
        if split_hash(example.query.expression) >= HELD_OUT_SHARE
        for number, text in enumerate(example.query.descriptions)
        if number not in example.gold
    ]
    for example in examples:
        query = example.query
        borrowed = random.sample(namesakes, random.randint(*_BORROWED))
        renamed = tuple(text.replace(name, query.expression) for name, text in borrowed)
        yield replace(example, query=query._replace(descriptions=query.descriptions + renamed), positions=())


def unpunctuated(examples: Iterable[Example]) -> Iterator[Example]:
    """Each example without punctuation or spaces, as in text that was cleaned for word segmentation."""
    for example in examples:
        bare = tuple(_PUNCTUATION_AND_SPACES.sub("", text) or text for text in example.query.descriptions)
        yield replace(example, query=example.query._replace(descriptions=bare), positions=())


def without_primal(examples: Iterable[Example], least_senses: int) -> Iterator[Example]:
    """Each example less its primal sense and every other parent, which leaves namesakes with no primal meaning."""
    for example in examples:
        parents = {*example.gold, *(parent for parent, _ in example.derivations)}
        rest = tuple(text for number, text in enumerate(example.query.descriptions) if number not in parents)
        if example.gold and len(rest) >= least_senses:
            yield Example(example.query._replace(descriptions=rest), (), has_label=True, has_primal=False)
