"""The pages of English and Chinese Wikipedia that may train the ranker, each with how often other pages refer to it."""

from collections import Counter
from functools import cache
from pathlib import Path
from typing import NamedTuple

from marisa_trie import Trie

from bundle.data import evaluation_expressions
from bundle.linking_data import Lead, Text, records
from spacy_primal.text import expression_key, standardize

_CHARACTERS_READ = 400
_LONGEST_COUNTED_NAME = 10


class Page(NamedTuple):
    """An article. Its title is `name (qualifier)`, or the bare name."""

    name: str
    qualifier: str
    lead: str
    references: int
    """The number of links to it, or in Chinese of other articles that have its name."""
    lang: str

    @property
    def title(self) -> str:
        """The name with the qualifier."""
        return f"{self.name} ({self.qualifier})" if self.qualifier else self.name


def _page(title: str, lead: str, references: int, lang: str) -> Page:
    name, _, qualifier = standardize(title).partition(" (")
    return Page(name, qualifier.removesuffix(")"), " ".join(standardize(lead).split()), references, lang)


def _permitted(pages: list[Page], data: Path) -> list[Page]:
    return [page for page in pages if page.lead and expression_key(page.name) not in evaluation_expressions(data)]


@cache
def english_pages(data: Path) -> list[Page]:
    """The English leads."""
    leads = records(data / "training" / "en-wikipedia", "descriptions", Lead)
    return _permitted([_page(lead.id, lead.description, lead.links, "en") for lead in leads], data)


@cache
def chinese_articles(data: Path) -> list[Text]:
    """The starts of the Chinese articles."""
    articles = records(data / "training" / "zh-wikipedia", "articles", Text)
    return [Text(standardize(article.text[:_CHARACTERS_READ]), article.title) for article in articles]


@cache
def chinese_pages(data: Path) -> list[Page]:
    """The Chinese leads. The text has no links, so a name's mentions count for the page that has the bare title."""
    articles = chinese_articles(data)
    pages = [_page(article.title or "", article.text.partition("\n")[0], 0, "zh") for article in articles]
    names = Trie(page.name for page in pages if len(page.name) <= _LONGEST_COUNTED_NAME)
    mentions: Counter[str] = Counter()
    for page, text in zip(pages, (article.text for article in articles), strict=True):
        starts = (text[start : start + _LONGEST_COUNTED_NAME] for start in range(len(text)))
        mentions.update({name for start in starts for name in names.prefixes(start)} - {page.name})
    counted = [page if page.qualifier else page._replace(references=mentions[page.name]) for page in pages]
    return _permitted(counted, data)
