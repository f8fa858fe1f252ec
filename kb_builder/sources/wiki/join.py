"""From pages that refer to each other to senses with their aliases, counts and labels. The join is on disk."""

import sqlite3
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from zlib import crc32

import msgspec

from kb_builder.io.reading import Reading
from kb_builder.io.scratch import Inserter, insert_rows, scratch_database
from kb_builder.io.spreading import fill_tables
from kb_builder.io.streams import Source
from kb_builder.sources.text.prose import resolve_conversions, without_html
from kb_builder.sources.text.titles import split_title
from kb_builder.sources.wiki.list_marks import has_disambiguation_title, is_stand_alone_list
from kb_builder.sources.wiki.pages import Article, Disambiguation, Links, Page, Redirect, Site, StandAloneList
from spacy_primal.entries import Entry, Sense, derived_id
from spacy_primal.languages import base_language
from spacy_primal.text import expression_key, standardize

PageReader = Callable[[Source, Reading], Iterable[Page]]

MIN_LINKS = 2
MIN_SHARE = 0.01
"""An anchor is a page's alias if it leads there this often, and in this share of its uses. Others are mostly prose."""

_LINKS_IN_MEMORY = 100_000
_LONGEST_ANCHOR = 100
_LISTED, _PRIMARY, _REDIRECT, _ALIAS_ANCHOR, _RARE_ANCHOR = range(5)

# `address` is a site and a page's name. Chinese wikis find a page under either script, so there `folded` is
# the address in one script. `names` says which article an address of either kind leads to: 0 for a list.
# `incoming` holds each name under which a list, a redirect or links lead to an article.
_SCHEMA = """
    CREATE TABLE articles (address, folded, number, bare_key, article);
    CREATE TABLE lists (address, folded, bare_key);
    CREATE TABLE qualified (bare_address);
    CREATE TABLE redirects (address, folded, name, target, folded_target);
    CREATE TABLE listed (kind, name, target, folded_target, article);
    CREATE TABLE links (anchor, target, folded_target, n);
    CREATE TABLE names (address PRIMARY KEY, page) WITHOUT ROWID;
    CREATE TABLE incoming (page, kind, name, n);
"""
_PAGE = """coalesce(
    (SELECT page FROM names WHERE names.address = target), (SELECT page FROM names WHERE names.address = folded_target)
)"""
_NAME = """
    INSERT OR IGNORE INTO names SELECT address, page FROM ({0}) WHERE page NOT NULL ORDER BY address;
    INSERT OR IGNORE INTO names SELECT folded, page FROM ({0}) WHERE page NOT NULL AND folded != '';
"""
_JOIN = f"""
    {_NAME.format("SELECT address, folded, rowid AS page FROM articles")}
    {_NAME.format("SELECT address, folded, 0 AS page FROM lists")}
    -- Twice, for redirects to redirects.
    {_NAME.format(f"SELECT address, folded, {_PAGE} AS page FROM redirects") * 2}
    -- A listed page that the source lacks is described by the first item that lists it.
    INSERT INTO articles SELECT target, folded_target, NULL, NULL, article FROM (
        SELECT *, min(rowid) AS first FROM listed WHERE {_PAGE} IS NULL GROUP BY target
    ) ORDER BY first;
    {_NAME.format("SELECT address, folded, rowid AS page FROM articles WHERE bare_key IS NULL")}
    INSERT INTO incoming SELECT {_PAGE}, kind, name, 0 FROM listed;
    INSERT INTO incoming
        SELECT {_PAGE}, iif(address IN qualified, {_PRIMARY}, {_REDIRECT}), name, 0 FROM redirects;
    INSERT INTO incoming
        SELECT page, iif(n >= max({MIN_LINKS}, {MIN_SHARE} * uses), {_ALIAS_ANCHOR}, {_RARE_ANCHOR}), anchor, n FROM (
            SELECT page, anchor, sum(n) AS n, sum(sum(n)) OVER (PARTITION BY anchor) AS uses
            FROM (SELECT {_PAGE} AS page, anchor, n FROM links LIMIT -1) WHERE page GROUP BY anchor, page
        );
    CREATE INDEX by_page ON incoming (page, kind, n DESC, name);
"""
_ARTICLES = """
    SELECT iif(rowid IN (SELECT page FROM incoming), rowid, 0), bare_key IS NULL,
        bare_key != '' AND bare_key NOT IN (SELECT bare_key FROM lists), article
    FROM articles ORDER BY number NULLS LAST, rowid
"""
_INCOMING = "SELECT kind, name, n FROM incoming WHERE page = ? ORDER BY kind, n DESC, name"
_encode = msgspec.msgpack.Encoder().encode
_decode = msgspec.msgpack.Decoder(Article).decode


def joined_entries(pages_of: PageReader, sources: list[Source], reading: Reading) -> Iterator[Entry]:
    """Stream the senses of the files of a wiki. `pages_of` reads one file."""
    with scratch_database(_SCHEMA) as db:
        fill_tables(db, partial(_fill, pages_of), sources, sources, reading)
        yield from _joined(db, reading, sources[0].path.name)


def joined_pages(pages: Iterable[Page], reading: Reading, label_source: str) -> Iterator[Entry]:
    """Stream the senses of a wiki's pages."""
    with scratch_database(_SCHEMA) as db:
        _Tables(db, reading).fill(pages)
        yield from _joined(db, reading, label_source)


def _fill(pages_of: PageReader, db: sqlite3.Connection, sources: Sequence[Source], reading: Reading) -> None:
    _Tables(db, reading).fill(page for source in sources for page in pages_of(source, reading))


def _joined(db: sqlite3.Connection, reading: Reading, label_source: str) -> Iterator[Entry]:
    """Stream a part for each name of each article, in the order in which the articles were created."""
    db.executescript(_JOIN)
    redirects = dict(db.execute(f"SELECT min({_PAGE}, 1), count(*) FROM redirects GROUP BY 1"))
    reading.used["redirects, as aliases"] += redirects.get(1, 0)
    reading.left_out["redirects to lists and disambiguation pages"] += redirects.get(0, 0)
    reading.left_out["redirects to pages that the source lacks"] += redirects.get(None, 0)
    for page, is_only_listed, is_primal, packed in db.execute(_ARTICLES):
        article = _decode(packed)
        incoming = db.execute(_INCOMING, (page,)).fetchall() if page else []
        if is_only_listed:
            reading.summary.remarks["Senses known only from a disambiguation page"] += 1
        else:
            incoming.insert(0, (_PRIMARY if is_primal else _LISTED, split_title(article.title)[0], 0))
        yield from _parts(article, incoming, label_source)


class _Scopes(dict[tuple[str | None, str | None], tuple[str, bool]]):
    """For a site's language and IRIs: its addresses' prefix, the same in every process, and whether it is Chinese."""

    def __missing__(self, site: tuple[str | None, str | None]) -> tuple[str, bool]:
        self[site] = f"{crc32(repr(site).encode()):x}:", base_language(site[0]) == "zh"
        return self[site]


class _Tables:
    """Puts pages into the tables of `_SCHEMA`."""

    def __init__(self, db: sqlite3.Connection, reading: Reading) -> None:
        self._db = db
        self._reading = reading
        self._scopes = _Scopes()
        self._tables = {name: Inserter(db, name) for name in ("articles", "lists", "qualified", "redirects", "listed")}
        self._links: dict[Site, Counter[tuple[str, str, str]]] = defaultdict(Counter)

    def fill(self, pages: Iterable[Page]) -> None:
        for page in pages:
            site = page.site
            if isinstance(page, Article):
                addresses = self._addresses(site, page.name or page.title)
                self._tables["articles"].add(*addresses, page.number, self._bare_key(site, page.title), _encode(page))
            elif isinstance(page, Links):
                self._links[site].update(page.links)
                if len(self._links[site]) > _LINKS_IN_MEMORY:
                    self._add_links(site)
            elif isinstance(page, Redirect):
                own, target = self._addresses(site, page.title), self._addresses(site, page.target)
                self._tables["redirects"].add(*own, split_title(page.title)[0], *target)
            elif isinstance(page, StandAloneList):
                self._tables["lists"].add(*self._addresses(site, page.title), "")
                self._reading.left_out["lists of other pages"] += 1
            else:
                self._add_list(page)
        for site in list(self._links):
            self._add_links(site)
        for table in self._tables.values():
            table.flush()

    def _addresses(self, site: Site, title: str) -> tuple[str, str]:
        prefix, is_chinese = self._scopes[site.lang, site.iri_prefix]
        address = prefix + site.page_name(title)
        return address, "~" + standardize(address) if is_chinese else ""

    def _bare_key(self, site: Site, title: str) -> str:
        """What a title without a qualifier is grouped by. A qualified one is noted, and has none."""
        name, qualifier = split_title(title)
        if qualifier:
            self._tables["qualified"].add(self._addresses(site, name)[0])
            return ""
        return self._scopes[site.lang, site.iri_prefix][0] + expression_key(name)

    def _add_list(self, page: Disambiguation) -> None:
        site, name = page.site, split_title(page.title)[0]
        self._tables["lists"].add(*self._addresses(site, page.title), self._bare_key(site, page.title))
        for target, description, is_guessed in page.senses:
            if has_disambiguation_title(target) or is_stand_alone_list(target, description):
                continue
            # An item with no page of its own gets an address that no title can have.
            addresses = self._addresses(site, target or f"{name}|{description}")
            kind = _PRIMARY if site.page_name(target) == name else _LISTED
            self._tables["listed"].add(
                kind,
                name,
                *addresses,
                _encode(Article(site, "" if is_guessed else site.page_name(target), description)),
            )
        if page.senses:
            self._reading.used["disambiguation pages, for the senses that they list"] += 1
        else:
            self._reading.left_out["disambiguation pages without their lists"] += 1

    def _add_links(self, site: Site) -> None:
        """Links are most of a wiki's rows, so this does the work of `_addresses` in line."""
        prefix, is_chinese = self._scopes[site.lang, site.iri_prefix]
        rows = (
            (anchor, address := prefix + site.page_name(target), "~" + standardize(address) if is_chinese else "", n)
            for (target, shown, trail), n in self._links.pop(site).items()
            if (anchor := _anchor((shown or target) + trail, site))
        )
        insert_rows(self._db, "links", rows)


def _anchor(text: str, site: Site) -> str:
    if "''" in text or "&" in text or "{" in text or "<" in text:
        text = without_html(resolve_conversions(text.replace("'''", "").replace("''", ""), site.lang))
        if "{" in text:
            return ""
    return text.strip() if len(text) <= _LONGEST_ANCHOR else ""


def _parts(article: Article, incoming: list[tuple[int, str, int]], label_source: str) -> Iterator[Entry]:
    """The article as a sense of its own name and of those that list it, and with a count under each alias."""
    own_names: dict[str, str] = {}
    aliases: dict[str, str] = {}
    primal: set[str] = set()
    counts: dict[str, int] = {}
    for kind, name, n in incoming:
        key = expression_key(name)
        if kind <= _PRIMARY:
            own_names.setdefault(key, name)
        if kind == _PRIMARY:
            primal.add(key)
        if _PRIMARY <= kind <= _ALIAS_ANCHOR:
            aliases.setdefault(key, name)
        if n:
            counts[key] = counts.get(key, 0) + n
    site, title = article.site, article.title
    lang = site.lang
    own_key, own_name = next(iter(own_names.items()), ("", ""))
    aliases.pop(own_key, None)
    id_ = (article.name or title).replace(" ", "_") or derived_id(lang, own_name, article.description)
    iri = article.iri or (site.iri(title) if title else None)
    for key, name in (own_names | {key: name for key, name in aliases.items() if key not in own_names}).items():
        if key in own_names or key in counts:
            sense = Sense(
                id=id_,
                description=article.description,
                title=title or None,
                aliases=tuple(aliases.values()) if key == own_key else (),
                iri=iri,
                count=counts.get(key, 0 if site.counts_links else None),
                by_alias=key not in own_names,
                types=article.types,
                popularity=(("length", article.length),) if article.length else (),
            )
            yield Entry(
                expression=name,
                senses=(sense,),
                lang=lang,
                labels=(id_,) if key in primal else None,
                label_source=label_source if key in primal else None,
                ordered=site.is_ordered and key in own_names,
            )
