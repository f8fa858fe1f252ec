"""MediaWiki's XML dumps and exports."""

import re
from collections.abc import Iterator

from kb_builder.io.reading import Fault, Reading
from kb_builder.io.streams import Source
from kb_builder.io.xml_elements import Element, elements, local_name
from kb_builder.sources.text.titles import split_title
from kb_builder.sources.wiki.disambiguation import is_list_of_senses, listed_senses
from kb_builder.sources.wiki.join import joined_entries
from kb_builder.sources.wiki.list_marks import (
    has_disambiguation_template,
    has_disambiguation_title,
    is_stand_alone_list,
)
from kb_builder.sources.wiki.pages import Article, Disambiguation, Links, Page, Redirect, Site, StandAloneList
from kb_builder.sources.wiki.wikitext import Wikitext
from spacy_primal.entries import Entry
from spacy_primal.errors import PrimalError
from spacy_primal.languages import base_language, language_tag
from spacy_primal.text import HAN

_FILE_AND_CATEGORY = ("6", "14")
_REDIRECT = re.compile(r"\s*#(?:REDIRECT|重定向)\s*:?\s*\[\[([^\[\]|]+)", re.IGNORECASE)
# Each wiki has its own word for REDIRECT, and a page's <redirect> element omits the section.
_TO_SECTION = re.compile(r"\s*#[^\[\n]*\s*\[\[[^\[\]|#]*#\s*[^\s\]|]")
_LINK = r"\[\[([^\[\]|{}<>#\n]++)(?:\|([^\[\]|\n]*+))?\]\]"
_LINKS = re.compile(_LINK + "([a-z]*+)")
_CHINESE_LINKS = re.compile(_LINK + "()")
_HAN = re.compile(f"[{HAN}]")
_KANA_OR_HANGUL = re.compile("[ぁ-ヺ가-힣]")


def read(sources: list[Source], reading: Reading) -> Iterator[Entry]:
    """Stream the senses of all the parts of a dump."""
    return joined_entries(_pages, sources, reading)


def _pages(source: Source, reading: Reading) -> Iterator[Page]:
    return _Dump(source, reading).pages()


class _Dump:
    def __init__(self, source: Source, reading: Reading) -> None:
        self._source = source
        self._reading = reading
        self._site = Site(reading.default_lang, None, counts_links=True)
        self._namespaces: dict[str, str] = {}
        self._markup = Wikitext(reading.default_lang)

    def pages(self) -> Iterator[Page]:
        for element in elements(self._source, "siteinfo", "page"):
            if local_name(element) == "siteinfo":
                self._read_header(element)
                continue
            fields = {local_name(child): child for child in element}
            if len(fields) < len(element) and (revisions := element.findall("{*}revision")):
                fields["revision"] = max(reversed(revisions), key=_recency)
            try:
                yield from self._page(fields)
            except Fault as fault:
                self._reading.reject(
                    fault.at(f"{self._source.name}, line {element.sourceline}"), _text(fields, "title")
                )

    def _read_header(self, header: Element) -> None:
        root = header.getparent()
        stated = None if root is None else root.get("{http://www.w3.org/XML/1998/namespace}lang")
        lang = self._reading.default_lang or language_tag(stated)
        main_page = re.match(r"https?://[^/]+/(?:wiki/|(?:[^/]+/)*?index\.php/)?", header.findtext("{*}base") or "")
        main_space = header.find("{*}namespaces/{*}namespace[@key='0'][@case]")
        case = header.findtext("{*}case", "").strip() if main_space is None else main_space.get("case")
        iri_prefix = main_page[0] if main_page else None
        self._site = Site(lang, iri_prefix, counts_links=True, is_case_sensitive=case == "case-sensitive")
        self._namespaces = {space.text: space.get("key", "") for space in header.iter("{*}namespace") if space.text}
        self._markup = Wikitext(lang, [name for name, key in self._namespaces.items() if key in _FILE_AND_CATEGORY])

    def _page(self, fields: dict[str, Element]) -> Iterator[Page]:
        site, title, number = self._site, _text(fields, "title"), _text(fields, "id")
        if not title or (number and not (number.isdecimal() and len(number) < 18)):
            raise Fault("the page has no title, or its id is no number.", "Correct the page.")
        # Exports before 2012 have no <ns>.
        prefix, colon, _ = title.partition(":")
        if (_text(fields, "ns") or (colon and self._namespaces.get(prefix)) or "0") != "0":
            self._reading.left_out["pages outside the main namespace"] += 1
            return
        revision = {local_name(child): child for child in fields.get("revision", ())}
        model = _text(revision, "model") or "wikitext"
        if model.startswith("wikibase-"):
            raise PrimalError(
                f"{self._source.name} holds Wikibase entities, such as {title}, and not articles.\n"
                "Build from the JSON dump instead: for Wikidata, latest-all.json.gz."
            )
        text = (revision["text"].text if "text" in revision else None) or ""
        stated = fields["redirect"].get("title") if "redirect" in fields else None
        if target := stated or ((redirect := _REDIRECT.match(text)) and redirect[1].partition("#")[0]):
            if _TO_SECTION.match(text):
                # It names something that the page only mentions.
                self._reading.left_out["redirects to a section of a page"] += 1
            else:
                yield Redirect(site, title, target)
        elif model != "wikitext":
            self._reading.left_out["pages of code or data"] += 1
        elif not text.strip():
            self._reading.left_out["pages with no text"] += 1
        else:
            page = Article(site, title, "", int(number) if number else None, length=len(text))
            yield from wikitext_pages(page, text, self._markup, self._reading)


def wikitext_pages(page: Article, text: str, markup: Wikitext, reading: Reading) -> Iterator[Page]:
    """What a page with this wikitext is, and its links. A page that has no description yet gets its lead."""
    site, title = page.site, page.title
    name = split_title(title)[0]
    if "{{PAGENAME" in text:
        text = text.replace("{{PAGENAME}}", title).replace("{{PAGENAMEBASE}}", name)
    is_marked = has_disambiguation_title(title) or has_disambiguation_template(text, site.lang)
    lead = "" if is_marked else page.description or markup.lead(text, name)
    if is_stand_alone_list(title, lead):
        yield StandAloneList(site, title)
    elif is_marked or is_list_of_senses(name, lead, text, markup):
        yield Disambiguation(site, title, list(listed_senses(name, text, markup)))
        return
    else:
        page.description = "" if lead == title else lead
        if _is_unlabelled_chinese(page, reading):
            # The header is not this page's, so neither is the address that it gives.
            page.site = site = Site("zh", None, counts_links=True)
        reading.used["articles, as senses"] += 1
        yield page
    yield Links(site, (_CHINESE_LINKS if base_language(site.lang) == "zh" else _LINKS).findall(text))


def _is_unlabelled_chinese(article: Article, reading: Reading) -> bool:
    """Pages cut from a dump come with no header, or under a stock English one."""
    text = article.description
    if reading.default_lang or article.site.lang not in (None, "en") or not _HAN.search(article.title):
        return False
    found = 3 * len(_HAN.findall(text)) > len(text) and not _KANA_OR_HANGUL.search(text)
    reading.summary.remarks["Pages taken as Chinese by their text (`lang=` overrides)"] += found
    return found


def _recency(revision: Element) -> tuple[bool, str, int, str]:
    """Sorts revisions by their time and then by id. One whose text was hidden comes before all others."""
    number = revision.findtext("{*}id", "").strip()
    is_shown = revision.find("{*}text[@deleted]") is None
    return is_shown, revision.findtext("{*}timestamp", "").strip(), len(number), number


def _text(fields: dict[str, Element], name: str) -> str:
    return (fields[name].text or "").strip() if name in fields else ""
