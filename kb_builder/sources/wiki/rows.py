"""Wikipedia with a page in each row of JSON or Parquet, from Hugging Face or Wikimedia Enterprise."""

from collections.abc import Iterator
from functools import lru_cache

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from kb_builder.io.json_records import json_records
from kb_builder.io.parquet import is_parquet, parquet_rows
from kb_builder.io.reading import Fault, Reading
from kb_builder.io.streams import Source
from kb_builder.sources.text.prose import tidy
from kb_builder.sources.text.titles import split_title
from kb_builder.sources.wiki.disambiguation import plain_listed_senses
from kb_builder.sources.wiki.join import joined_entries
from kb_builder.sources.wiki.mediawiki import wikitext_pages
from kb_builder.sources.wiki.pages import Article, Disambiguation, Listed, Page, Redirect
from kb_builder.sources.wiki.wikiextractor import Doc, site_at, text_pages
from kb_builder.sources.wiki.wikitext import Wikitext
from spacy_primal.entries import Entry


class _Reference(Struct, gc=False):
    name: str | None = None
    identifier: int | str | None = None


class _Body(Struct, gc=False):
    wikitext: str | None = None


class _Row(Struct, gc=False):
    """Hugging Face has the first four fields, and Enterprise has `url` and the rest."""

    id: int | None = None
    title: str | None = None
    text: str | None = None
    url: str | None = None
    identifier: int | None = None
    name: str | None = None
    abstract: str | None = None
    description: str | None = None
    namespace: _Reference | None = None
    redirects: list[_Reference] | None = None
    article_body: _Body | None = None


_DECODER = msgspec.json.Decoder(_Row, strict=False)  # ids may be written as strings
_DESCRIPTION_OF_A_LIST = "Topics referred to by the same term"
"""What the English Wikipedia's disambiguation templates set as the short description."""
_markup = lru_cache(maxsize=16)(Wikitext)


def read(sources: list[Source], reading: Reading) -> Iterator[Entry]:
    """Stream the senses of all the files of a run."""
    return joined_entries(_pages, sources, reading)


def _pages(source: Source, reading: Reading) -> Iterator[Page]:
    for row in _rows(source, reading):
        if row.namespace and row.namespace.identifier not in (None, 0, "0"):
            reading.left_out["pages outside the main namespace"] += 1
            continue
        title, url = (row.title or row.name or "").strip(), row.url or ""
        number = row.identifier if row.id is None else row.id
        site = site_at(url, reading.default_lang)
        if title and row.article_body and row.article_body.wikitext:
            # The abstract has its templates expanded. The wikitext gives what a dump does: lists and links.
            site = replace(site, counts_links=True)
            lead = tidy((row.abstract or "").strip().partition("\n")[0])
            page = Article(site, title, lead, number, length=len(row.article_body.wikitext))
            yield from wikitext_pages(page, row.article_body.wikitext, _markup(site.lang), reading)
        elif row.description == _DESCRIPTION_OF_A_LIST:
            yield Disambiguation(site, title, ())
        else:
            doc = Doc(title, row.text or row.abstract or row.description or "", number, url)
            yield from text_pages(doc, reading, _items)
        yield from (Redirect(site, redirect.name, title) for redirect in row.redirects or () if redirect.name)


def _rows(source: Source, reading: Reading) -> Iterator[_Row]:
    if not is_parquet(source):
        yield from json_records(source, reading, _DECODER, _checked)
        return
    for number, record in parquet_rows(source, _Row.__struct_fields__):
        try:
            yield _checked(msgspec.convert(record, _Row, strict=False))
        except (msgspec.ValidationError, Fault) as error:
            fault = error if isinstance(error, Fault) else Fault(f"{error}.", "Correct the row.")
            reading.reject(fault.at(f"{source.name}, row {number}"), str(record.get("title") or record.get("name")))


def _checked(row: _Row) -> _Row:
    if not (row.title or row.name) or abs(row.id or row.identifier or 0) >= 2**63:
        raise Fault("the page has no title, or its id is too large.", "Correct the page.")
    return row


def _items(doc: Doc, _: Iterator[str]) -> list[Listed]:
    return plain_listed_senses(split_title(doc.title)[0], doc.text.strip())
