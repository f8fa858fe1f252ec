"""Examples that are made from the training sets' titles, links and sense counts, which no one labelled as entries."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from functools import cache
from pathlib import Path
from random import Random
from typing import NamedTuple

from msgspec.structs import replace

from bundle import pages
from bundle.data import evaluation_expressions, permitted_entries
from bundle.linking_data import Text, records
from bundle.pages import Page
from spacy_primal.entries import Entry, Sense
from spacy_primal.ranking.training.examples import Example, make_example
from spacy_primal.text import expression_key

_ENTRIES = Path(__file__).with_name("entries")
_MOST_RIVALS = 3
_MOST_OF_A_KIND = 100
_LONGEST_PART = 4
"""In words, or Chinese characters: the longest part of a title that is looked for among the other titles."""
_MOST_PARTS = 10
"""A name of up to four words or characters has fewer."""
_LEAST_MENTIONS = 5
_MOST_GLOSSES = 8


class Counted(NamedTuple):
    """An example and the mentions of each description. A sense is gold if it has twice as many as any other."""

    example: Example
    counts: tuple[int, ...]


def labelled_example(expression: str, primal: str, others: Sequence[str], lang: str) -> Example | None:
    """The example with these descriptions, or None if they leave nothing to choose."""
    senses = tuple(Sense(id=str(n), description=text) for n, text in enumerate(dict.fromkeys([primal, *others])))
    return make_example(Entry(expression=expression, senses=senses, lang=lang, labels=("0",)), weak=False)


def _parts(page: Page) -> list[str]:
    """The shorter runs of words or characters in a page's name."""
    joint, units = ("", list(page.name)) if page.lang == "zh" else (" ", page.name.split())
    lengths = range(1, min(_LONGEST_PART + 1, len(units)))
    return sorted({joint.join(units[i : i + n]) for n in lengths for i in range(len(units) - n + 1)})


def _names_itself(page: Page) -> bool:
    return 0 <= page.lead.casefold().find(page.name.casefold()) < 40 and page.qualifier != "disambiguation"


def _stand_ins(named: Sequence[Page], random: Random) -> list[Page]:
    """Qualified pages, with few of any one kind of qualifier, or else one country's villages would be most of them."""
    kinds: defaultdict[str, list[Page]] = defaultdict(list)
    for page in named:
        if page.qualifier and page.name in page.lead:
            kinds[page.qualifier[-1] if page.lang == "zh" else page.qualifier.split()[-1]].append(page)
    return [page for kind in kinds.values() for page in random.sample(kind, min(len(kind), _MOST_OF_A_KIND))]


def rivals_of(all_pages: Sequence[Page]) -> dict[Page, list[Page]]:
    """For pages at a bare title: their namesakes, and the pages whose longer name only contains theirs."""
    named = list(filter(_names_itself, all_pages))
    bare = {page.name.casefold(): page for page in named if not page.qualifier}
    rivals: defaultdict[Page, list[Page]] = defaultdict(list)
    for rival in named:
        for name in _parts(rival) + [rival.name] * bool(rival.qualifier):
            if page := bare.get(name.casefold()):
                rivals[page].append(rival)
    return rivals


def title_examples(all_pages: Sequence[Page], least_references: int, random: Random) -> Iterator[Example]:
    """Each page at a bare title against some of its rivals.

    Those are few, so a page with a short name and `least_references` also gets the rivals of other pages, renamed.
    """
    named = list(filter(_names_itself, all_pages))
    # Where a longer name is far better known, the short one may well stand for it.
    lesser = ((p, [r for r in own if r.references <= 2 * p.references + 1]) for p, own in rivals_of(named).items())
    rivals = {page: own for page, own in lesser if own}
    namesakes = [(page.name, page.lead) for page in _stand_ins(named, random)]
    longer = [(page.name, rival.lead) for page, own in rivals.items() for rival in own[:3] if rival.name != page.name]
    for page in {page.name.casefold(): page for page in named if not page.qualifier}.values():
        own = rivals.get(page, [])
        is_known = page.references >= least_references and len(_parts(page)) < _MOST_PARTS
        if is_known or any(rival.name != page.name for rival in own):
            others = [rival.lead for rival in random.sample(own, min(len(own), random.randint(1, _MOST_RIVALS)))]
            if is_known:
                borrowed = random.sample(namesakes, random.randint(1, _MOST_RIVALS))
                borrowed += random.sample(longer, random.randint(0, 1))
                others += [lead.replace(name, page.name) for name, lead in borrowed if name in lead]
            if example := labelled_example(page.name, page.lead, others, page.lang):
                yield example


def _counted(expression: str, counts: Mapping[str, int]) -> list[Counted]:
    """The example for descriptions with these numbers of mentions, or none if there are too few of either."""
    first = max(counts, key=counts.__getitem__)
    example = labelled_example(expression, first, [*counts], "en") if counts[first] >= _LEAST_MENTIONS else None
    if example is None:
        return []
    is_clear = counts[first] >= 2 * sorted(counts.values())[-2]
    own = tuple(counts.get(text, 0) for text in example.query.descriptions)
    return [Counted(example if is_clear else replace(example, gold=(), has_label=False, has_primal=None), own)]


@cache
def link_examples(data: Path) -> list[Counted]:
    """A link text against the pages that it leads to, and the pages with that name that it never leads to."""
    english = pages.english_pages(data)
    by_title = {page.title: page for page in english}
    named: defaultdict[str, list[Page]] = defaultdict(list)
    for page in filter(_names_itself, english):
        named[expression_key(page.name)].append(page)
    targets: defaultdict[str, Counter[str]] = defaultdict(Counter)
    spellings: defaultdict[str, Counter[str]] = defaultdict(Counter)
    for text in records(data / "training" / "en-wikipedia", "articles", Text):
        for span in text.spans:
            targets[key := text.expression(span)][span.id] += 1
            spellings[key][text.text[span.start : span.end]] += 1
    examples = []
    for key, links in targets.items():
        if key in evaluation_expressions(data) or links.most_common(1)[0][0] not in by_title:
            continue
        counts = {page.lead: 0 for page in named.get(key, ())}
        # A link may lead to a page that is only related, as from "Irish" to a famine.
        for title, count in links.items():
            if title in by_title and key in f"{title} {by_title[title].lead[:150]}".casefold():
                counts[by_title[title].lead] = count
        if 2 * max(counts.values(), default=0) > links.total():
            examples += _counted(spellings[key].most_common(1)[0][0], counts)
    return examples


def _dictionary(data: Path, name: str) -> Iterator[Entry]:
    entries = records(data / "training" / name, "kb", Entry)
    return (entry for entry in entries if expression_key(entry.expression) not in evaluation_expressions(data))


@cache
def semcor_examples(data: Path) -> list[Counted]:
    """A word's WordNet glosses, with their numbers of mentions in SemCor."""
    texts = records(data / "training" / "en-semcor", "documents", Text)
    mentions = Counter((text.expression(span), span.id) for text in texts for span in text.spans)
    examples = []
    for entry in _dictionary(data, "en-semcor"):
        key = expression_key(entry.expression)
        examples += _counted(entry.expression, {s.description: mentions[key, s.id] for s in entry.senses})
    return examples


def wiktionary_examples(data: Path) -> Iterator[Example]:
    """A word's first glosses in Wiktionary, where the first of all stands for the primal one."""
    for entry in _dictionary(data, "en-wiktionary"):
        first, *others = (sense.description for sense in entry.senses[:_MOST_GLOSSES])
        if example := labelled_example(entry.expression, first, others, "en"):
            yield example


def written_examples(data: Path, name: str) -> Iterator[Example]:
    """The model-written entries of a file in `entries/`. A line has an expression, its primal sense, and the others."""
    for line in (_ENTRIES / f"{name}.txt").read_text("utf-8").splitlines():
        expression, primal, *others = line.split("|")
        if expression_key(expression) not in evaluation_expressions(data):
            yield from filter(None, [labelled_example(expression, primal, others, name.partition("-")[0])])


def wordnet_examples(data: Path) -> Iterator[Example]:
    """WordNet's glosses of the nouns in `entries/wordnet-labels.txt`, which has the model-labelled primal's number."""
    numbers = dict(map(str.split, (_ENTRIES / "wordnet-labels.txt").read_text("utf-8").splitlines()))
    for entry in permitted_entries(data, "en-chainnet"):
        if entry.expression in numbers:
            labels = (entry.senses[int(numbers[entry.expression]) - 1].id,)
            yield from filter(None, [make_example(replace(entry, labels=labels, ordered=False), weak=False)])
