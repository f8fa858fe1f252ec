"""The pages of a wiki, whichever format brought them."""

from collections.abc import Sequence
from typing import NamedTuple
from urllib.parse import quote

from msgspec import Struct


class Site(Struct, frozen=True, array_like=True, gc=False):
    """One wiki. Titles are unique within it."""

    lang: str | None
    iri_prefix: str | None
    """What stands before a page's name in its IRI."""
    counts_links: bool = False
    is_ordered: bool = True
    """Its pages come with their ids."""
    is_case_sensitive: bool = False
    """The first letter's case tells its titles apart, as in Wiktionary."""

    def page_name(self, title: str) -> str:
        """A title as MediaWiki stores it, however a link spells it."""
        name = " ".join(title.replace("_", " ").split()) if "_" in title or "  " in title else title.strip()
        first = name[:1]
        if first.islower() and not self.is_case_sensitive and first != "ß":
            return first.upper() + name[1:]
        return name

    def iri(self, name: str) -> str | None:
        """A page's IRI, escaped as MediaWiki escapes it."""
        return self.iri_prefix and self.iri_prefix + quote(name.replace(" ", "_"), safe=";@$!*(),/~:")


class Article(Struct, array_like=True, gc=False):
    """A page about one thing."""

    site: Site
    title: str
    description: str
    number: int | None = None
    """The page id, which grows with the time of creation."""
    name: str | None = None
    """What other pages call it, where that is not its title."""
    iri: str | None = None
    types: tuple[str, ...] = ()
    length: int = 0
    """The characters of its whole text, where the source has that."""


class Redirect(NamedTuple):
    """Another name for a page."""

    site: Site
    title: str
    target: str


class Listed(NamedTuple):
    """An item of a disambiguation page. It has no target if it links to no page of its own."""

    target: str
    description: str
    is_guessed: bool = False
    """The target is only the item's first words, so it is no title unless the source has such a page."""


class Disambiguation(NamedTuple):
    """A list of a name's senses."""

    site: Site
    title: str
    senses: Sequence[Listed]


class StandAloneList(NamedTuple):
    """A page such as "List of rivers". It is no sense, and its items are not senses of its title."""

    site: Site
    title: str


class Links(NamedTuple):
    """The links in an article's text."""

    site: Site
    links: Sequence[tuple[str, str, str]]
    """The target; the anchor, if it differs; and letters after the link that are shown as part of it."""


Page = Article | Redirect | Disambiguation | StandAloneList | Links
