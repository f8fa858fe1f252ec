from typing import NamedTuple
from xml.sax.saxutils import escape, quoteattr

import pytest

from kb_builder.grouping.entries import group
from kb_builder.io.options import ReadOptions
from kb_builder.io.summary import SourceSummary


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
