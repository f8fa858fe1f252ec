"""The labelled mentions and running text that train the `fast` context model: `training/` and two Wikipedia corpora."""

import gzip
from collections import defaultdict
from collections.abc import Container, Iterator
from pathlib import Path
from typing import TypeVar
from zlib import crc32

import msgspec

from spacy_primal.entries import Entry
from spacy_primal.linking.fast.training.corpus import Corpus, CorpusBuilder, Link
from spacy_primal.linking.mentions.words import split_words
from spacy_primal.text import expression_key, simplify

HELD_OUT = 16
"""One text in this many is kept from the networks, so that their signals can be weighed on text that is new to them."""

_LEAD_CHARACTERS = 90
"""A Chinese article's description ends with the last sentence that starts within this many characters."""

Record = TypeVar("Record")


class Span(msgspec.Struct):
    start: int
    end: int
    id: str
    expression: str | None = None


class Text(msgspec.Struct):
    text: str
    title: str | None = None
    spans: list[Span] = []

    @property
    def held_out(self) -> bool:
        return crc32(self.text[:200].encode()) % HELD_OUT == 0

    def expression(self, span: Span) -> str:
        return expression_key(span.expression or self.text[span.start : span.end])


class Lead(msgspec.Struct):
    id: str
    description: str
    links: int


def records(folder: Path, name: str, kind: type[Record]) -> Iterator[Record]:
    """The lines of the files in a folder whose names start with `name`."""
    decoder = msgspec.json.Decoder(kind)
    for path in sorted(folder.glob(f"{name}*.jsonl.gz")):
        with gzip.open(path) as file:
            yield from map(decoder.decode, file)


def bare_title(title: str) -> str:
    """A page's expression: its title without a qualifier."""
    return expression_key(title.partition(" (")[0])


def lead_and_body(article: Text) -> tuple[str, str]:
    """A Chinese article's first sentences, and the rest of it."""
    text = simplify(article.text)
    end = text.find("。", _LEAD_CHARACTERS // 2, 2 * _LEAD_CHARACTERS) + 1 or _LEAD_CHARACTERS
    return text[:end], text[end:]


def title_matches(text: str, titles: Container[str]) -> Iterator[tuple[int, int, str]]:
    """The longest runs of up to four Chinese words that are titles, with their offsets."""
    words, starts = split_words(text)
    resume = 0
    for first, start in enumerate(starts):
        if start >= resume:
            for stop in range(min(first + 4, len(words)), first, -1):
                end = starts[stop - 1] + len(words[stop - 1])
                if text[start:end] in titles:
                    yield start, (resume := end), text[start:end]
                    break


def _add_dictionary(builder: CorpusBuilder, data: Path, source: str) -> None:
    folder = data / "training" / source
    for entry in records(folder, "kb", Entry):
        for sense in entry.senses:
            builder.describe(sense.id, sense.description)
            builder.list_sense(source, expression_key(entry.expression), sense.id)
    for text in records(folder, "documents", Text):
        if not text.held_out:
            builder.add_text(source, text.text, [Link(s.start, s.end, text.expression(s), s.id) for s in text.spans])


def _add_english_wikipedia(builder: CorpusBuilder, data: Path) -> None:
    """A link whose target has no lead is described by the target's title, and counts as a source of its own."""
    folder = data / "training" / "en-wikipedia"
    leads = {lead.id: lead.description for lead in records(folder, "descriptions", Lead)}
    for title, description in leads.items():
        builder.describe(title, description)
        builder.list_sense("en-wikipedia", bare_title(title), title)
        builder.add_text("en-leads", description)
    for text in records(folder, "articles", Text):
        if text.held_out:
            continue
        for span in text.spans:
            builder.describe(span.id, span.id)
        links = [Link(span.start, span.end, text.expression(span), span.id) for span in text.spans]
        subject = f"subject of {text.text[:400]}"
        builder.describe(subject, text.text[:400])
        builder.add_text("en-wikipedia", text.text, links, subject)


def _add_chinese_wikipedia(builder: CorpusBuilder, data: Path) -> None:
    """There are no links, so a title stands for its page: in that page, and elsewhere if it has no qualifier."""
    articles = list(records(data / "training" / "zh-wikipedia", "articles", Text))
    pages: defaultdict[str, list[str]] = defaultdict(list)
    for article in articles:
        title = article.title or ""
        builder.describe(f"zh {title}", lead_and_body(article)[0])
        if len(expression := bare_title(title)) > 1:
            builder.list_sense("zh-wikipedia", expression, f"zh {title}")
            pages[expression].append(title)
    for article in articles:
        if article.held_out:
            continue
        lead, body = lead_and_body(article)
        for part, subject in ((lead, None), (body, f"zh {article.title}")):
            links = []
            for start, end, expression in title_matches(part, pages):
                if expression != bare_title(article.title or ""):
                    links += [Link(start, end, expression, f"zh {t}") for t in pages[expression] if " (" not in t][:1]
                elif subject:
                    links.append(Link(start, end, expression, subject))
            builder.add_text("zh-wikipedia", part, links, subject)


def training_corpus(data: Path) -> Corpus:
    """Everything that the networks learn from. `data` is the folder of public sets."""
    builder = CorpusBuilder()
    _add_dictionary(builder, data, "en-semcor")
    _add_dictionary(builder, data, "en-wiktionary")
    _add_english_wikipedia(builder, data)
    _add_chinese_wikipedia(builder, data)
    for source in ("en-simplewiki", "zh-wiki"):
        for text in records(data / "corpora", source, Text):
            builder.add_text(source, text.text)
    return builder.build()
