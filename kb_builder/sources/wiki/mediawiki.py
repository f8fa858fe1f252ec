"""MediaWiki's XML dumps and exports."""

import re
from collections.abc import Iterator

from kb_builder.sources.reading import Fault, Reading
from kb_builder.sources.streams import Source
from kb_builder.sources.titles import split_title
from kb_builder.sources.wiki.disambiguation import is_marked_so, is_qualified_so, listed_senses
from kb_builder.sources.wiki.join import joined_entries
from kb_builder.sources.wiki.pages import Article, Disambiguation, Links, Page, Redirect, Site
from kb_builder.sources.wiki.wikitext import Wikitext
from kb_builder.sources.xml_elements import Element, elements, local_name
from spacy_primal.entries import Entry
from spacy_primal.text import HAN, base_language, language_tag

_FILE_AND_CATEGORY = ("6", "14")
_REDIRECT = re.compile(r"\s*#(?:REDIRECT|重定向)\s*:?\s*\[\[([^\[\]|]+)", re.IGNORECASE)
_LINK = r"\[\[([^\[\]|{}<>#\n]++)(?:\|([^\[\]|\n]*+))?\]\]"
_LINKS = re.compile(_LINK + "([a-z]*+)")
_CHINESE_LINKS = re.compile(_LINK + "()")
_HAN = re.compile(f"[{HAN}]")
_KANA_OR_HANGUL = re.compile("[ぁ-ヺ가-힣]")


def read(sources: list[Source], reading: Reading) -> Iterator[Entry]:
    """Stream the senses of all the parts of a dump."""
    pages = (page for source in sources for page in _Dump(source, reading).pages())
    return joined_entries(pages, reading, sources[0].path.name)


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
            fields = {local_name(child): child for child in element}  # of several revisions, the last stays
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
        self._site = Site(lang, main_page[0] if main_page else None, counts_links=True)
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
        text = (fields["revision"].findtext("{*}text") if "revision" in fields else None) or ""
        stated = fields["redirect"].get("title") if "redirect" in fields else None
        if target := stated or ((redirect := _REDIRECT.match(text)) and redirect[1].partition("#")[0]):
            yield Redirect(site, title, target)
        elif not text.strip():
            self._reading.left_out["pages with no text"] += 1
        elif is_qualified_so(title) or is_marked_so(text):
            yield Disambiguation(site, title, list(listed_senses(split_title(title)[0], text, self._markup)))
        else:
            lead = self._markup.lead(text.replace("{{PAGENAME}}", title))
            article = Article(site, title, "" if lead == title else lead, int(number) if number else None)
            if self._is_chinese_in_disguise(article):
                # The header is not this page's, so neither is the address that it gives.
                article.site = site = Site("zh", None, counts_links=True)
            self._reading.used["articles, as senses"] += 1
            yield article
            yield Links(site, (_CHINESE_LINKS if base_language(site.lang) == "zh" else _LINKS).findall(text))

    def _is_chinese_in_disguise(self, article: Article) -> bool:
        """Pages cut from a dump come with no header, or under a stock English one."""
        text = article.description
        if self._reading.default_lang or self._site.lang not in (None, "en") or not _HAN.search(article.title):
            return False
        found = 3 * len(_HAN.findall(text)) > len(text) and not _KANA_OR_HANGUL.search(text)
        self._reading.summary.remarks["Pages taken as Chinese by their text (--lang overrides)"] += found
        return found


def _text(fields: dict[str, Element], name: str) -> str:
    return (fields[name].text or "").strip() if name in fields else ""
