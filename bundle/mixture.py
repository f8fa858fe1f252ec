"""Which examples train the bundled scorers, and how much each kind counts."""

from collections.abc import Iterable, Iterator
from functools import cache
from pathlib import Path
from random import Random

from msgspec.structs import replace

from bundle import made_examples, pages
from bundle.augmentation import recombined, unpunctuated
from bundle.data import permitted_examples
from bundle.shortening import shortened
from bundle.translation import in_german
from spacy_primal.ranking.training.examples import Example

TRANSLATIONS = Path("output/translations.json")

WEIGHTS = {
    "en-wiki": 1,
    "ko-wiki": 0.8,
    "zh-wiki": 2,
    "sample": 1,
    "de-wiki, translated": 0.5,
    "en titles": 0.2,
    "zh titles": 0.4,
    "en links": 1,
    "SemCor": 0.15,
    "Wiktionary": 0.3,
    "WordNet labels": 2.5,
    "zh sense labels": 2,
    "zh glosses": 2.5,
    "en-wiki, short": 0.5,
    "ko-wiki, short": 0.4,
    "en titles, short": 0.3,
    "zh titles, short": 0.2,
    "sample, short": 0.5,
    "zh titles, unpunctuated": 0.3,
    "sample, unpunctuated": 0.5,
    "sample, recombined": 0.3,
    "zh sense labels, recombined": 0.5,
}
"""The weight of an example of each kind, where a label in `en-wiki` has 1. They were chosen on held-out entries."""


def labelled(examples: Iterable[Example], lang: str | None = None) -> list[Example]:
    """The examples that have a real label for a primal sense, in one language or in any."""
    return [e for e in examples if e.has_label and e.gold and lang in (None, e.query.lang)]


@cache
def kinds(data: Path) -> dict[str, list[Example]]:
    """The examples of each kind in `WEIGHTS`, held-out ones included. Of the largest kinds, only a part is taken."""
    made: dict[str, Iterable[Example]] = {
        **{name: permitted_examples(data, name) for name in ("en-wiki", "ko-wiki", "zh-wiki")},
        "sample": permitted_examples(data, "assets"),
        "en titles": made_examples.title_examples(pages.english_pages(data), 25, Random(0)),
        "zh titles": made_examples.title_examples(pages.chinese_pages(data), 4, Random(0)),
        "en links": (counted.example for counted in made_examples.link_examples(data) if counted.example.gold),
        "SemCor": (counted.example for counted in made_examples.semcor_examples(data) if counted.example.gold),
        "Wiktionary": list(made_examples.wiktionary_examples(data))[::2],
        "WordNet labels": made_examples.wordnet_examples(data),
        "zh sense labels": made_examples.written_examples(data, "zh-labels"),
        "zh glosses": made_examples.written_examples(data, "zh-glosses"),
    }
    found = {kind: list(examples) for kind, examples in made.items()}
    chinese_sample = labelled(found["sample"], "zh")
    altered = {
        "de-wiki, translated": in_german(labelled(found["en-wiki"]), TRANSLATIONS),
        "en-wiki, short": shortened(labelled(found["en-wiki"])),
        "ko-wiki, short": shortened(labelled(found["ko-wiki"])[::2]),
        "en titles, short": shortened(found["en titles"][::2]),
        "zh titles, short": shortened(found["zh titles"]),
        "sample, short": shortened(labelled(found["sample"])),
        "zh titles, unpunctuated": unpunctuated(found["zh titles"][::2]),
        "sample, unpunctuated": unpunctuated(chinese_sample),
        "sample, recombined": recombined(chinese_sample, Random(0)),
        "zh sense labels, recombined": recombined(found["zh sense labels"], Random(0)),
    }
    return found | {kind: list(examples) for kind, examples in altered.items()}


def weighted_examples(by_kind: dict[str, list[Example]]) -> Iterator[Example]:
    """The examples of all these kinds, each with its weight. A first-listed sense keeps the weight that it has."""
    for kind, examples in by_kind.items():
        yield from (replace(e, weight=WEIGHTS[kind]) if e.has_label else e for e in examples)
