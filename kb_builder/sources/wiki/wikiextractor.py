"""The output of WikiExtractor: `<doc>` blocks, which are not XML, or JSON Lines."""

import html
import re
from collections.abc import Callable, Iterator
from functools import lru_cache
from urllib.parse import unquote

import msgspec

from kb_builder.io import limits
from kb_builder.io.json_records import json_records
from kb_builder.io.reading import Fault, Reading
from kb_builder.io.streams import HEAD_BYTES, Source, is_too_long, too_long
from kb_builder.sources.text.prose import resolve_conversions, tidy, without_html
from kb_builder.sources.text.titles import split_title
from kb_builder.sources.wiki import gaps
from kb_builder.sources.wiki.disambiguation import is_all_lead_in, is_lead_in
from kb_builder.sources.wiki.join import joined_entries
from kb_builder.sources.wiki.list_marks import has_disambiguation_title, is_stand_alone_list
from kb_builder.sources.wiki.pages import Article, Disambiguation, Links, Listed, Page, Site, StandAloneList
from kb_builder.sources.wiki.wikitext import is_hatnote, without_unpaired_markup
from spacy_primal.entries import Entry
from spacy_primal.errors import PrimalError
from spacy_primal.languages import language_tag

_END = "\n</doc>"
_START = re.compile(r'\s*<doc id="(\d{1,18})"[^\n]*? url="([^"\n]*)" title="(.*)">[ \t]*\n')
_HOST = re.compile(r"https?://([^./]+)[^/]*/")
_LINK = re.compile(r'(?:<|&lt;)a href="([^"#]*)"(?:>|&gt;)((?:[^<&]|&(?!lt;))*+)(?:<|&lt;)/a(?:>|&gt;)([a-z]*)')
_LINES = re.compile(r"[^\n]+")
_ITALIC_LINE = re.compile(r'(?:"[^"]*"[ .]*)+')  # WikiExtractor writes italics in quotation marks
# WikiExtractor drops templates without a trace, so a gap shows only in the words around it.
_BEFORE_GAP = re.compile(r" (?:is|was|of|the|an?|at|in|on|to|about) (?=[.,](?!\S))")
_WITHOUT_SUBJECT = re.compile(r"(?:[(（][^()（）]*[)）] ?)?(?:(?P<space>(?:is|are|was|were) )|[是，]|[为為](?!了))")
_HEADING_LENGTH = 40
_NAMESPACES = tuple(f"{name}:" for name in ("Wikipedia", "Help", "Category", "Template", "Portal", "File", "Draft"))


class Doc(msgspec.Struct, gc=False):
    """A page in plain text."""

    title: str
    text: str
    id: int | None = None
    url: str = ""


_DECODER = msgspec.json.Decoder(Doc, strict=False)  # ids are written as strings


def read(sources: list[Source], reading: Reading) -> Iterator[Entry]:
    """Stream the senses of all the files of a run."""
    return joined_entries(_pages, sources, reading)


def _pages(source: Source, reading: Reading) -> Iterator[Page]:
    for doc in _docs(source, reading):
        yield from text_pages(doc, reading, _unlinked_items)


def _docs(source: Source, reading: Reading) -> Iterator[Doc]:
    if not source.head_text.lstrip().startswith("<"):
        yield from json_records(source, reading, _DECODER, lambda doc: doc)
        return
    line, rest = 1, ""
    with source.text() as text:
        while chunk := text.read(max(HEAD_BYTES, len(rest))):
            *blocks, rest = (rest + chunk).split(_END)
            for block in blocks:
                if is_too_long(block):
                    raise too_long(f"{source.name}, line {line}")
                start = _START.match(block)
                body = block[start.end() :] if start else ""
                if start and not _holds(body, "\n<doc id="):
                    yield Doc(start[3], body, int(start[1]), start[2])
                else:
                    fault = Fault("this is not one whole <doc>.", "Correct it.")
                    reading.reject(fault.at(f"{source.name}, line {line + block.startswith(chr(10))}"), block)
                line += block.count("\n") + 1
            if len(rest) > limits.RECORD_BYTES:
                raise too_long(f"{source.name}, line {line}")
    if rest.strip():
        raise PrimalError(f"{source.name} is cut short: the <doc> at line {line + 1} has no end.\nExtract it again.")


def site_at(url: str, lang: str | None) -> Site:
    """The wiki that holds the page at this address. `lang` overrules the language that the address shows."""
    return _site(url[: url.find("/", len("https://")) + 1], lang)


@lru_cache(maxsize=256)
def _site(address: str, lang: str | None) -> Site:
    host = _HOST.match(address)
    if host is None:
        return Site(lang, None)
    stated = "en" if host[1] == "simple" else None if host[1] == "www" else language_tag(host[1])
    return Site(lang or stated, f"{host[0]}wiki/", is_case_sensitive=".wiktionary." in host[0])


def text_pages(doc: Doc, reading: Reading, items: Callable[[Doc, Iterator[str]], list[Listed]]) -> Iterator[Page]:
    """What a page in plain text is. `items` reads a disambiguation page, given its paragraphs after the lead."""
    site = site_at(doc.url, reading.default_lang)
    title = html.unescape(doc.title).strip() if "&" in doc.title else doc.title.strip()
    if title.startswith(_NAMESPACES):
        reading.left_out["pages outside the main namespace"] += 1
        return
    name = split_title(title)[0]
    lines = (match[0] for match in _LINES.finditer(doc.text) if match[0].strip() not in (title, doc.title))
    paragraphs = filter(None, (_plain(line, name, site) for line in lines))
    lead = next(paragraphs, "")
    if is_hatnote(lead) or _ITALIC_LINE.fullmatch(lead):
        lead = next(paragraphs, lead)
    if is_stand_alone_list(title, lead):
        yield StandAloneList(site, title)
    elif has_disambiguation_title(title) or is_lead_in(name, lead) or _only_introduces_a_list(name, lead, doc.text):
        yield Disambiguation(site, title, items(doc, paragraphs))
    elif not lead or not title:
        reading.left_out["pages with no text, such as redirects"] += 1
    else:
        reading.used["articles, as senses"] += 1
        yield Article(site, title, _with_subject(name, lead), doc.id, length=len(doc.text))
        if _holds(doc.text, 'a href="'):
            yield Links(site, [(unquote(to), anchor, trail) for to, anchor, trail in _LINK.findall(doc.text)])


def _unlinked_items(_: Doc, paragraphs: Iterator[str]) -> list[Listed]:
    """Lists survive only some versions' options, and without their links."""
    return [Listed("", item.lstrip("*-# ")) for item in paragraphs if not _is_heading(item)]


def _only_introduces_a_list(name: str, lead: str, text: str) -> bool:
    """Whether the lead announces namesakes, and nothing but headings and items follows it."""
    if not is_all_lead_in(name, lead):
        return False
    rest = re.split(r"[:：] *(?:\n|$)", text, maxsplit=1)[-1]
    return all(_is_heading(line) or line.startswith(("*", "-", " ")) for line in _LINES.findall(rest))


def _holds(text: str, markup: str) -> bool:
    """Whether the text holds this markup. Most has no `=` at all, and one character is found many times as fast."""
    return "=" in text and markup in text


def _with_subject(name: str, lead: str) -> str:
    """The lead, with the page's name in front if its subject was a template."""
    found = None if lead.startswith(name) else _WITHOUT_SUBJECT.match(lead)
    return lead if found is None else name + (" " if found["space"] else "") + lead


def _plain(line: str, name: str, site: Site) -> str:
    # Some versions escape the text, tags that they failed to remove and character references included.
    text = without_unpaired_markup(resolve_conversions(without_html(without_html(line)), site.lang))
    if (" ." in text or " ," in text) and _BEFORE_GAP.search(text):
        marked = _BEFORE_GAP.sub(rf"\g<0>{gaps.GAP}", text).replace(name, name + gaps.NAME_END, 1)
        text = gaps.without_stranded_words(marked)
    return tidy(text)


def _is_heading(line: str) -> bool:
    return line.endswith((":", "：")) or (len(line) < _HEADING_LENGTH and line.endswith(".") and "," not in line)
