"""Short labels from leads, as Wikidata and Baike describe a sense: a few words on what it is, without its name."""

import re
from collections.abc import Iterable, Iterator

from msgspec.structs import replace

from spacy_primal.ranking.training.examples import Example

_BRACKETED = re.compile(r"\s*\([^()]*\)")
_PREDICATES = {
    "en": re.compile(r"\b(?:is|was|are|were) (?:an?|the) (.{3,90}?)(?:[.,;:](?: |$)| (?:that|which|who|and is) |$)"),
    "zh": re.compile(
        r"(?:是|为|指|\),)(?:是|为|指|位于|一[个种位名部款座条]|[男女],|.族,)*([^,。;]{3,30})(?:[,。;]|$)"
    ),
    "ko": re.compile(r"[은는] (.{3,50}?)(?:이?다\.|으?로,|이며|이자)"),
}
_CHINESE_FILLER = re.compile(r"的?一[个种位名部款座条]|中华人民共和国")


def short_label(lead: str, lang: str) -> str | None:
    """What the lead's first sentence says that its subject is, or None if it has no usual form."""
    found = _PREDICATES[lang].search(lead if lang == "zh" else _BRACKETED.sub("", lead), 0, 200)
    return _CHINESE_FILLER.sub("", _BRACKETED.sub("", found[1])) if found else None


def shortened(examples: Iterable[Example]) -> Iterator[Example]:
    """Each example with short labels for descriptions, less the senses that have none, if its gold sense has one."""
    for example in examples:
        query = example.query
        labels = [short_label(text, query.lang or "") for text in query.descriptions]
        kept = {number: label for number, label in enumerate(labels) if label and labels.count(label) == 1}
        if len(kept) > 1 and kept.keys() >= set(example.gold):
            short, gold = query._replace(descriptions=tuple(kept.values())), tuple(map([*kept].index, example.gold))
            yield replace(example, query=short, gold=gold, derivations=(), positions=())
