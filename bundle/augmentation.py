"""More Chinese training examples, made from the few labelled ones."""

import re
from collections.abc import Iterator, Sequence

import numpy as np
from msgspec.structs import replace

from spacy_primal.ranking.training.data import HELD_OUT_SHARE
from spacy_primal.ranking.training.examples import Example, split_hash

_BORROWED = (2, 6)
_PUNCTUATION_AND_SPACES = re.compile(r"[^\w-]+")


def augmented(examples: Sequence[Example]) -> list[Example]:
    """The examples, followed by altered copies of the labelled Chinese ones. Held-out entries are never copied."""
    labelled = (e for e in examples if e.query.lang == "zh" and e.has_label and e.gold)
    chinese = [example for example in labelled if split_hash(example.query.expression) >= HELD_OUT_SHARE]
    return [*examples, *unpunctuated(chinese), *recombined(chinese, np.random.default_rng(0))]


def recombined(examples: Sequence[Example], random: np.random.Generator) -> Iterator[Example]:
    """Each example with more distractors: non-primal senses of other examples, rewritten to use its expression.

    The paper's entries set one concept against many works, firms and people, and the wiki sets have few like that.
    """
    namesakes = [
        (example.query.expression, text)
        for example in examples
        for number, text in enumerate(example.query.descriptions)
        if number not in example.gold
    ]
    for example in examples:
        query = example.query
        borrowed = (namesakes[i] for i in random.integers(len(namesakes), size=random.integers(*_BORROWED)))
        renamed = tuple(text.replace(name, query.expression) for name, text in borrowed)
        yield replace(example, query=query._replace(descriptions=query.descriptions + renamed), positions=())


def unpunctuated(examples: Sequence[Example]) -> Iterator[Example]:
    """Each example without punctuation or spaces, as in text that was cleaned for word segmentation."""
    for example in examples:
        bare = tuple(_PUNCTUATION_AND_SPACES.sub("", text) or text for text in example.query.descriptions)
        yield replace(example, query=example.query._replace(descriptions=bare))
