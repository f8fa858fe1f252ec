"""KBs and labelled documents made from the training texts that the networks did not see.

The signals are weighed on them. Each is linked as a user's would be: its KB is built and ranked by the bundled model.
"""

import random
import re
from collections import Counter, defaultdict
from collections.abc import Container, Iterable, Iterator, Mapping
from pathlib import Path
from typing import NamedTuple

import msgspec
from msgspec.structs import replace

import kb_builder
from benchmarks.linking_sets import LinkingSet
from bundle.linking_data import Lead, Text, bare_title, lead_and_body, records, title_matches
from kb_builder.io.documents import Document, Span
from spacy_primal import KnowledgeBase
from spacy_primal.entries import Entry, Sense
from spacy_primal.linking.mentions.grammar import is_common_chinese
from spacy_primal.text import expression_key

MENTIONS = 2500
"""How many mentions an episode has at most."""

REPEATS = 4
"""How many of them may be of one expression."""

GLOSSARY = "glossary"
"""The end of the name of an episode that lists for each expression one sense that its texts use."""

_DEFINING_WORDS = re.compile(r"\b(?:is|was|are|were) (?:an? |the )?((?:[^ .,]+ ?){1,7})|[是为]([^，。]{1,14})")

Senses = dict[str, list[Sense]]


class Labelled(NamedTuple):
    """A mention, with the id of its sense."""

    text: str
    start: int
    end: int
    expression: str
    id: str | None

    def in_sentence(self) -> "Labelled":
        """The mention with no more text than its sentence."""
        text = self.text
        low = max(text.rfind(mark, 0, self.start) for mark in (". ", "。", "\n")) + 1
        high = min((at for mark in (". ", "。", "\n") if (at := text.find(mark, self.end)) >= 0), default=len(text))
        return self._replace(text=text[low : high + 1], start=self.start - low, end=self.end - low)


def _is_noun(synset: str | None) -> bool:
    return (synset or "").endswith("-n")


def _has_qualifier(page: Sense) -> bool:
    return " (" in page.id


def _sample(mentions: list[Labelled]) -> list[Labelled]:
    seen: Counter[str] = Counter()
    kept = []
    for mention in random.Random(0).sample(mentions, len(mentions)):
        seen[mention.expression] += 1
        if seen[mention.expression] <= REPEATS:
            kept.append(mention)
    return kept[:MENTIONS]


def _episode(
    folder: Path,
    name: str,
    senses: Senses,
    mentions: list[Labelled],
    primals: Mapping[str, str] | None = None,
    lower_case: Container[str] = (),
) -> LinkingSet:
    """A KB of the senses that the mentions may mean. One whose sense is not among them deserves no link.

    `primals` labels each expression's primal sense. Pages' expressions get a capital, as an
    encyclopedia's titles do, except those in `lower_case`.
    """
    path, mentions = folder / f"{name}.kb", _sample(mentions)
    if not path.exists():
        used = dict.fromkeys(mention.expression for mention in mentions)
        spelled = {key: key if "semcor" in name or key in lower_case else key.capitalize() for key in used}
        entries = [{"expression": spelled[key], "lang": name[:2], "senses": senses[key]} for key in used]
        if primals:
            for entry, key in zip(entries, used, strict=True):
                entry["primal"] = primals[key]
        (source := folder / f"{name}.jsonl").write_bytes(msgspec.json.Encoder().encode_lines(entries))
        kb_builder.build(source, path)
    spans = defaultdict(list)
    for text, start, end, expression, id_ in mentions:
        listed = any(sense.id == id_ for sense in senses[expression])
        spans[text].append(Span(start=start, end=end, expression=expression, id=id_ if listed else None))
    return LinkingSet(name, KnowledgeBase.open(path), [Document(text=text, spans=own) for text, own in spans.items()])


def _full_and_glossary(folder: Path, name: str, senses: Senses, mentions: list[Labelled]) -> Iterator[LinkingSet]:
    """Whole texts with every sense listed; and bare sentences with one, which is listed as often as it is met."""
    yield _episode(folder, name, senses, [mention for mention in mentions if len(senses[mention.expression]) > 1])
    met = {mention.expression: mention.id for mention in random.Random(1).sample(mentions, len(mentions))}
    one = {key: [sense for sense in senses[key] if sense.id == id_] for key, id_ in met.items()}
    yield _episode(folder, f"{name}-{GLOSSARY}", one, [mention.in_sentence() for mention in mentions])


def _half_in_sentences(mentions: list[Labelled]) -> list[Labelled]:
    return [mention.in_sentence() if number % 2 else mention for number, mention in enumerate(mentions)]


def _held_out(texts: Iterable[Text]) -> list[Labelled]:
    return [Labelled(t.text, s.start, s.end, t.expression(s), s.id) for t in texts if t.held_out for s in t.spans]


def _semcor(folder: Path) -> tuple[Senses, list[Labelled]]:
    senses = {expression_key(entry.expression): list(entry.senses) for entry in records(folder, "kb", Entry)}
    return senses, _held_out(records(folder, "documents", Text))


def _english_wikipedia(folder: Path) -> tuple[Senses, list[Labelled]]:
    """An expression's senses are the pages that it names, and those that it is a link to."""
    leads = {lead.id: lead.description for lead in records(folder, "descriptions", Lead)}
    texts = list(records(folder, "articles", Text))
    pairs = [(bare_title(title), title) for title in leads]
    pairs += [(text.expression(span), span.id) for text in texts for span in text.spans if span.id in leads]
    senses = defaultdict(list)
    for expression, title in sorted(set(pairs)):
        senses[expression].append(Sense(id=title, title=title, description=leads[title]))
    return senses, [mention for mention in _held_out(texts) if mention.expression in senses]


def _one_page_each(pages: Senses) -> Senses:
    """For each expression, one of the pages that it names, without the title that would tell which it is."""
    choose = random.Random(2).choice
    named = {key: [page for page in own if bare_title(page.id) == key] for key, own in pages.items()}
    return {key: [replace(choose(own), title=None)] for key, own in named.items() if own}


def _half_in_brief(pages: Senses) -> Senses:
    """Every other page with a few words for its description, as in Wikidata: those after the first "is" of its lead."""

    def brief(page: Sense) -> Sense:
        match = _DEFINING_WORDS.search(page.description)
        return replace(page, description=match[1] or match[2]) if match else page

    return {key: list(map(brief, own)) if number % 2 else own for number, (key, own) in enumerate(pages.items())}


def _everyday_english(pages: Senses, concepts: Container[str | None], words: list[Labelled]) -> list[Labelled]:
    """SemCor's words, labelled with pages. A page that has a qualifier is not meant.

    One that has none, and is among the `concepts`, is meant by the word's commonest sense if that is a noun, and
    by no verb or adjective. The word's other nouns are left out, since WordNet's senses are finer than pages.
    """
    commonest = {key: id_ for (key, id_), _ in reversed(Counter((w.expression, w.id) for w in words).most_common())}
    mentions = []
    for word in words:
        for page in pages.get(word.expression, ()):
            if _has_qualifier(page):
                mentions.append(word._replace(id=None))
            elif page.id in concepts and (word.id == commonest[word.expression] or not _is_noun(word.id)):
                mentions.append(word._replace(id=page.id if _is_noun(word.id) else None))
    return mentions


def _everyday_chinese(pages: Senses, mentions: list[Labelled]) -> list[Labelled]:
    """The mentions of ordinary words. A page that is about a work is meant only where title marks say so."""
    kept = []
    for mention in mentions:
        if is_common_chinese(mention.expression):
            (page,) = pages[mention.expression]
            is_unmarked_work = page.description.startswith("《") and mention.text[mention.start - 1] != "《"
            kept.append(mention._replace(id=None) if is_unmarked_work else mention)
    return kept


def _namesakes(pages: Senses, links: list[Labelled], words: list[Labelled]) -> tuple[Senses, list[Labelled]]:
    """Only pages with a qualifier, such as "Yesterday (song)". Links to them mean them; SemCor's words do not."""
    senses = {
        key: own for key in pages if (own := [s for s in pages[key] if _has_qualifier(s) and bare_title(s.id) == key])
    }
    mentions = [link for link in links if any(sense.id == link.id for sense in senses.get(link.expression, ()))]
    mentions += [word for word in words if word.expression in senses]
    return senses, _half_in_sentences(mentions)


def _chinese_wikipedia(folder: Path) -> tuple[Senses, list[Labelled]]:
    """Outside its own page, a title means the page that has no qualifier, which the sample often lacks."""
    articles = list(records(folder, "articles", Text))
    senses = defaultdict(list)
    for article in articles:
        if len(expression := bare_title(title := article.title or "")) > 1:
            senses[expression].append(Sense(id=title, description=lead_and_body(article)[0]))
    mentions = []
    for article in articles:
        if article.held_out:
            title, body = article.title or "", lead_and_body(article)[1]
            for start, end, expression in title_matches(body, senses):
                plain = next((sense.id for sense in senses[expression] if not _has_qualifier(sense)), None)
                mentions.append(
                    Labelled(body, start, end, expression, title if expression == bare_title(title) else plain)
                )
    return senses, mentions


def episodes(data: Path, folder: Path) -> Iterator[LinkingSet]:
    """The episodes from the folder of public sets, `data`. Their KBs are kept in `folder`."""
    folder.mkdir(parents=True, exist_ok=True)
    training = data / "training"
    synsets, words = _semcor(training / "en-semcor")
    nouns = [mention for mention in words if _is_noun(mention.id)]
    yield from _full_and_glossary(folder, "en-semcor", synsets, nouns)
    first_nouns = {key: sense.id for key, own in synsets.items() for sense in reversed(own) if _is_noun(sense.id)}
    yield _episode(folder, "en-semcor-labelled", synsets, nouns, first_nouns)
    pages, links = _english_wikipedia(training / "en-wikipedia")
    described = [link for link in links if any(page.id == link.id for page in pages[link.expression])]
    yield from _full_and_glossary(folder, "en-wikipedia", pages, described)
    main_pages = {key: page.id for key, own in pages.items() for page in own if expression_key(page.id) == key}
    ambiguous = [link for link in described if link.expression in main_pages and len(pages[link.expression]) > 1]
    yield _episode(folder, "en-wikipedia-labelled", pages, _half_in_sentences(ambiguous), main_pages)
    yield _episode(folder, "en-namesakes", *_namesakes(pages, links, words))
    single = _half_in_brief(_one_page_each(pages))
    concepts = {link.id for link in links if link.text[link.start].islower()}
    lower_case = {key for key, (page,) in single.items() if page.id in concepts}
    for name, mentions in (
        ("en-titles", [link for link in links if link.expression in single]),
        ("en-everyday", _everyday_english(single, concepts, words)),
    ):
        yield _episode(folder, name, single, _half_in_sentences(mentions), lower_case=lower_case)
    pages, matches = _chinese_wikipedia(training / "zh-wikipedia")
    yield _episode(folder, "zh-wikipedia", pages, matches)
    single = _one_page_each(pages)
    yield _episode(
        folder, "zh-everyday", _half_in_brief(single), _half_in_sentences(_everyday_chinese(single, matches))
    )
