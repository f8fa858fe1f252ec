"""Streaming XML, with no DTD fetched and no entity expanded."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import lru_cache
from typing import Any

from lxml import etree

from kb_builder.io.streams import Source
from spacy_primal.errors import PrimalError

Element = etree._Element

SAFE: dict[str, Any] = {"resolve_entities": False, "load_dtd": False, "no_network": True}
"""Without `huge_tree`, libxml2 also refuses more than 256 levels of nesting and 10 MB of text in one element."""

_CHUNK, _ROOT_CHUNK = 2**16, 2**11


def root_name(source: Source) -> str:
    """The local name of the root element. A file that declares entities is refused."""
    parser: Any = etree.XMLPullParser(events=("start",), recover=True, encoding="utf-8", **SAFE)
    text = source.head_text.lstrip()
    if "<!ENTITY" in text.partition("]>")[0] and "<!DOCTYPE" in text:
        raise declares_entities(source)
    for at in range(0, len(text), _ROOT_CHUNK):
        parser.feed(text[at : at + _ROOT_CHUNK].encode())
        for _, element in parser.read_events():
            return local_name(element)
    raise PrimalError(f"{source.name} has no XML element near its start.\nCheck the file and its format.")


def declares_entities(source: Source) -> PrimalError:
    """The error for a file with `<!ENTITY`."""
    return PrimalError(
        f"{source.name} declares XML entities, which are never expanded.\n"
        "If you trust the file, expand them first: xmllint --noent --dropdtd FILE."
    )


def local_name(element: Element) -> str:
    """An element's name without its namespace."""
    return _without_namespace(element.tag)


@lru_cache(maxsize=256)
def _without_namespace(tag: object) -> str:
    return str(tag).rpartition("}")[2].rpartition(":")[2]


def elements(source: Source, *names: str) -> Iterator[Element]:
    """Each whole element with one of these names, in any namespace. Earlier ones are dropped from the tree."""
    root_name(source)
    parser: Any = etree.XMLPullParser(
        tag=[f"{{*}}{name}" for name in names],
        remove_comments=True,
        encoding="utf-8" if source.encoding else None,
        **SAFE,
    )
    with xml_errors(source):
        for chunk in _chunks(source):
            if chunk:
                parser.feed(chunk)
            else:
                parser.close()
            element = None
            for _, element in parser.read_events():
                yield element
            if element is not None and (parent := element.getparent()) is not None:
                del parent[: parent.index(element)]


def _chunks(source: Source) -> Iterator[bytes]:
    """The bytes, and then an empty chunk. XML states its own encoding, unless the user names one."""
    if source.encoding:
        with source.text() as text:
            yield from iter(lambda: text.read(_CHUNK).encode(), b"")
    else:
        with source.binary() as stream:
            yield from iter(lambda: stream.read(_CHUNK), b"")
    yield b""


@contextmanager
def xml_errors(source: Source) -> Iterator[None]:
    """Turn the parser's errors into ours."""
    try:
        yield
    except etree.XMLSyntaxError as error:
        if "XML_PARSE_HUGE" in error.msg:
            raise PrimalError(
                f"{source.name}, line {error.lineno}: the XML passes the limit of 256 levels, or of 10 MB of text in "
                "one element.\nRemove that record."
            ) from error
        raise PrimalError(
            f"{source.name}: the XML is broken or cut short: {error.msg}.\nRepair the file, or fetch it again."
        ) from error
