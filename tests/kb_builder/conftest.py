import shutil
from typing import NamedTuple
from xml.sax.saxutils import escape, quoteattr

import pytest

from kb_builder.grouping.entries import group
from kb_builder.io.options import ReadOptions
from kb_builder.io.summary import SourceSummary
from spacy_primal.entries import RankedEntry, RankedSense
from spacy_primal.kb.format import KbInfo
from spacy_primal.kb.writer import write_kb


class Grouped(NamedTuple):
    entries: list
    summary: SourceSummary

    def entry(self, expression, lang=...):
        (found,) = (e for e in self.entries if e.expression == expression and lang in (..., e.lang))
        return found

    def senses(self, expression, field="description", lang=...):
        return [getattr(sense, field) for sense in self.entry(expression, lang).senses]

    @property
    def expressions(self):
        return {entry.expression for entry in self.entries}

    @property
    def text(self):
        return "\n".join(self.summary.lines())


@pytest.fixture
def grouped(tmp_path):
    """Group sources as a build does."""

    def run(*sources, aliases=True, jobs=1, **options):
        summary = SourceSummary()
        reading = ReadOptions(rejects=tmp_path / "rejects.jsonl", **options)
        return Grouped(list(group(sources, reading, summary, aliases=aliases, jobs=jobs)), summary)

    return run


@pytest.fixture
def file(tmp_path):
    """Write text or bytes under a name that says nothing of the format."""

    def write(content, name="source", encoding="utf-8"):
        path = tmp_path / name
        path.parent.mkdir(exist_ok=True)
        path.write_bytes(content.encode(encoding) if isinstance(content, str) else content)
        return path

    return write


@pytest.fixture
def dump(file):
    """Write a MediaWiki dump of (id, title, wikitext) pages."""

    def page(number, title, text):
        target = text.removeprefix("#REDIRECT [[").removesuffix("]]") if text.startswith("#REDIRECT") else None
        redirect = f"<redirect title={quoteattr(target)}/>" if target else ""
        return (
            f"<page><title>{escape(title)}</title><ns>{14 if title.startswith('Category:') else 0}</ns>"
            f"<id>{number}</id>{redirect}<revision><id>9</id><text>{escape(text)}</text></revision></page>\n"
        )

    def write(pages, lang="en", name="dump"):
        return file(
            f'<mediawiki xmlns="http://www.mediawiki.org/xml/export-0.11/" xml:lang="{lang}">\n'
            f"<siteinfo><base>https://{lang}.wiki.example/wiki/Main_Page</base></siteinfo>\n"
            f"{''.join(page(*fields) for fields in pages)}</mediawiki>",
            name,
        )

    return write


@pytest.fixture
def parquet(tmp_path):
    """Write dicts as the rows of a Parquet file."""
    pyarrow, writer = pytest.importorskip("pyarrow"), pytest.importorskip("pyarrow.parquet")

    def write(rows):
        writer.write_table(pyarrow.Table.from_pylist(rows), tmp_path / "rows")
        return tmp_path / "rows"

    return write


@pytest.fixture(scope="session")
def ranked():
    """Make a ranked entry from senses given as (id, description, score, other fields)."""

    def make(expression, *senses, lang="en", has_primal=1.0, **fields):
        senses = senses or [(expression, f"What {expression} means.", 1.0, {})]
        made = tuple(
            RankedSense(**{"id": id_, "description": text, "rank": rank, "score": score, "prior": score} | more)
            for rank, (id_, text, score, more) in enumerate(senses, 1)
        )
        return RankedEntry(expression=expression, lang=lang, has_primal=has_primal, senses=made, **fields)

    return make


@pytest.fixture
def make_kb(tmp_path):
    def make(entries, name="test.kb"):
        write_kb(tmp_path / name, entries, KbInfo(sources=("entries.jsonl",), scorer="hybrid", model="f00d"))
        return tmp_path / name

    return make


@pytest.fixture(scope="module")
def browser():
    path = shutil.which("chromium") or shutil.which("chromium-browser")
    if path is None:
        pytest.skip("there is no chromium on PATH")
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path, args=["--disable-gpu", "--disable-quic"])


@pytest.fixture
def visit(browser):
    """Open a file or an address. A script error, or a request for anything outside it, fails the test."""
    faults, pages = [], []

    def open_page(path, **options):
        address = path if isinstance(path, str) else path.as_uri()
        page = browser.new_page(**options)
        page.on("pageerror", faults.append)
        page.on("console", lambda message: faults.append(message.text))
        page.on("request", lambda request: request.url.startswith(address) or faults.append(request.url))
        page.goto(address)
        pages.append(page)
        return page

    yield open_page
    for page in pages:
        page.close()
    assert faults == []
