"""Terms and statements as the text of Turtle, N-Triples or N-Quads.

These three are written as strings because making an object for each term would cost more than all the
rest of an export. `syntaxes` has pyoxigraph turn N-Triples into the other two.
"""

from functools import cache
from json.encoder import encode_basestring

NAMESPACES = {
    "dct": "http://purl.org/dc/terms/",
    "itsrdf": "http://www.w3.org/2005/11/its/rdf#",
    "nif": "http://persistence.uni-leipzig.org/nlp2rdf/ontologies/nif-core#",
    "ontolex": "http://www.w3.org/ns/lemon/ontolex#",
    "primal": "urn:spacy-primal:",
    "rdf": "http://www.w3.org/1999/02/22-rdf-syntax-ns#",
    "rdfs": "http://www.w3.org/2000/01/rdf-schema#",
    "skos": "http://www.w3.org/2004/02/skos/core#",
    "void": "http://rdfs.org/ns/void#",
    "xsd": "http://www.w3.org/2001/XMLSchema#",
}

_DECIMAL_PLACES = 18
"""Oxigraph takes a decimal with more places for an opaque string, which sorts wrongly."""


@cache
def expand(name: str) -> str:
    """The IRI of a prefixed name."""
    prefix, _, local = name.partition(":")
    return NAMESPACES[prefix] + local


def language_suffix(lang: str | None) -> str:
    """What follows a literal in this language. Lower case, as stores normalise it, so that all syntaxes agree."""
    return f"@{lang.lower()}" if lang else ""


def decimal_digits(number: float) -> str:
    """The number as an `xsd:decimal`, which has no exponent. From 0.01 up, it reads back as the same float."""
    if number >= 0.01:
        return repr(number)
    digits = f"{number:.{_DECIMAL_PLACES}f}".rstrip("0")
    return f"{digits}0" if digits.endswith(".") else digits


class _Terms(dict[str, str]):
    def __init__(self, prefixed: bool) -> None:
        super().__init__(a="a" if prefixed else f"<{expand('rdf:type')}>")
        self._prefixed = prefixed

    def __missing__(self, name: str) -> str:
        self[name] = term = name if self._prefixed else f"<{expand(name)}>"
        return term


class Notation:
    """N-Triples, or N-Quads if a graph is named. A statement is a predicate, a space and an object."""

    def __init__(self, graph: str | None = None) -> None:
        self.terms: dict[str, str] = _Terms(prefixed=False)
        """The spelling of each prefixed name, and of `a`."""
        self._end = f" <{graph}> .\n" if graph else " .\n"
        self._integer, self._decimal, self._boolean = (
            self.terms[f"xsd:{t}"] for t in ("integer", "decimal", "boolean")
        )

    # JSON's string escapes are a subset of Turtle's, and cover every character that Turtle must escape.
    text = staticmethod(encode_basestring)

    def integer(self, number: int) -> str:
        """An `xsd:integer`."""
        return f'"{number}"^^{self._integer}'

    def decimal(self, number: float) -> str:
        """An `xsd:decimal`."""
        return f'"{decimal_digits(number)}"^^{self._decimal}'

    def true(self) -> str:
        """The `xsd:boolean`."""
        return f'"true"^^{self._boolean}'

    def resource(self, subject: str, statements: list[str]) -> str:
        """The lines that make these statements about a subject."""
        return f"<{subject}> {f'{self._end}<{subject}> '.join(statements)}{self._end}"


class Turtle(Notation):
    """Turtle. Only the vocabularies have prefixes, so a resource costs the same however many there are."""

    def __init__(self) -> None:
        self.terms = _Terms(prefixed=True)

    def integer(self, number: int) -> str:
        return str(number)

    def decimal(self, number: float) -> str:
        return decimal_digits(number)

    def true(self) -> str:
        return "true"

    def resource(self, subject: str, statements: list[str]) -> str:
        body = " ;\n    ".join(statements)
        return f"\n<{subject}> {body} .\n"
