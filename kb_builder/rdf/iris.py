"""The IRIs of a KB's resources. They depend on content alone, so they are the same in every build."""

import re
from collections.abc import Callable
from functools import cache
from urllib.parse import quote

import pyoxigraph

from spacy_primal.errors import PrimalError
from spacy_primal.text import expression_key

DEFAULT_BASE = "http://example.org/kb/"

# RFC 3987's `ucschar` in the planes that hold writing, less spaces (which rdflib takes for an IRI's end)
# and invisible formatting. Fixed ranges, because `\w` changes with Python's version of Unicode.
_READABLE = (
    "\xa1-\u167f\u1681-\u1fff\u2070-\u2fff\u3001-\ud7ff\uf900-\ufdcf\ufdf0-\ufefe\uff00-\uffef"
    "\U00020000-\U0002fffd\U00030000-\U0003fffd"
)
# These are compiled on first use, since such wide classes take milliseconds, which every command would pay.
_NOT_IN_SEGMENT = f"[^-A-Za-z0-9._~{_READABLE}]"
_NOT_IN_IRI = f"[^-A-Za-z0-9._~{_READABLE}:/?#@!$&'()*+,;=%]|%(?![0-9A-Fa-f]{{2}})"
_compiled: Callable[[str], re.Pattern[str]] = cache(re.compile)
_quoted = cache(quote)


def _escape(match: re.Match[str]) -> str:
    return _quoted(match[0], "")


def segment(name: str) -> str:
    """Any text as one step of a path. Different texts give different steps."""
    if name.isascii() and name.isalnum():
        return name
    if name in ("", ".", ".."):  # resolvers remove these steps, even when they are percent-encoded
        return f"${name}"
    return _compiled(_NOT_IN_SEGMENT).sub(_escape, name)


def usable_iri(given: str) -> str | None:
    """A source's IRI as it is, or with what an IRI cannot hold percent-encoded, or None if it is no absolute IRI."""
    if given.isprintable() and _is_iri(given):
        return given
    repaired = _compiled(_NOT_IN_IRI).sub(_escape, given.strip())
    return repaired if _is_iri(repaired) else None


def _is_iri(text: str) -> bool:
    try:
        pyoxigraph.NamedNode(text)
    except ValueError:
        return False
    return True


class Iris:
    """Mints IRIs under a base."""

    def __init__(self, base: str = DEFAULT_BASE) -> None:
        self.base = base if base.endswith(("/", "#", ":")) else f"{base}/"
        self.dataset = dataset_iri(self.base)
        """Names the dataset, and the graph in N-Quads."""
        self.documents = f"{self.base}documents"
        """Names the graph of linked texts in N-Quads."""
        if usable_iri(self.dataset) != self.dataset:
            raise PrimalError(f'The base "{base}" is not an absolute IRI.\nGive one such as https://example.com/kb/.')

    def lexical(self, expression: str, lang: str | None) -> tuple[str, str, str]:
        """An entry's IRI, its form's, and what its senses' begin with. They follow the folded expression."""
        # The code is taken as it is stored, since a KB may have one expression under both `en` and `eng`.
        language = (lang or "und").partition("-")[0]
        path = f"{language}/{segment(expression_key(expression))}"
        return f"{self.base}entry/{path}", f"{self.base}form/{path}", f"{self.base}sense/{path}/"

    def entity(self, id_: str, given: str | None = None) -> str:
        """The IRI that the source gave, if it is one, or else one minted from the id."""
        return (given and usable_iri(given)) or minted_entity(self.base, id_)

    def source(self, name: str) -> str:
        """The IRI of a file that the KB was built from."""
        return f"{self.base}source/{segment(name)}"

    def document(self, number: int) -> str:
        """The IRI of a linked text. It has no fragment, since NIF adds one."""
        return f"{self.base.replace('#', '/')}document/{number}"


def dataset_iri(base: str) -> str:
    """The IRI of the dataset that was exported under a base."""
    return f"{base}dataset"


def minted_entity(base: str, id_: str) -> str:
    """The IRI of an entity whose source gives none."""
    return f"{base}entity/{segment(id_)}"


def base_of(entry: str) -> str:
    """The base under which an entry's IRI was minted."""
    return entry.rsplit("/", 2)[0].removesuffix("entry")
