from urllib.parse import unquote, urljoin

import pyoxigraph
import pytest
from hypothesis import given
from hypothesis import strategies as st

from kb_builder.rdf.iris import Iris, base_of, segment, usable_iri
from spacy_primal import PrimalError


def test_awkward_expressions_get_valid_distinct_iris():
    names = ["100%", "C#", "C", "a[1]", "AC/DC", ".", "..", "$..", "%2E%2E", "a b", "a_b", "a%20b", "a+b", "😀", "a?b"]
    minted = [iri for name in names for iri in (*Iris().lexical(name, "en"), Iris().entity(name))]
    assert len(set(minted)) == len(minted)
    for iri in minted:
        assert pyoxigraph.NamedNode(iri).value == urljoin("http://example.org/", iri) == iri


@given(st.text(st.characters(codec="utf-8")))
def test_any_id_can_be_read_back_from_its_iri(id_):
    step = segment(id_)
    pyoxigraph.NamedNode(f"http://example.org/{step}")
    assert unquote(step.removeprefix("$")) == id_
    assert not any(character.isspace() for character in step)


def test_an_entry_keeps_its_iri_under_any_spelling():
    assert Iris().lexical("蘋果", "zh-Hant") == Iris().lexical("苹果", "zh")
    assert Iris().lexical("Big  Apple", "en-US")[0] == "http://example.org/kb/entry/en/big%20apple"
    assert Iris().lexical("苹果", None)[0] == "http://example.org/kb/entry/und/苹果"


@pytest.mark.parametrize(
    ("given", "expected"),
    [
        ("http://dbpedia.org/resource/Caf%C3%A9_(film)", "http://dbpedia.org/resource/Caf%C3%A9_(film)"),
        ('http://x.org/"Weird Al" 100%', "http://x.org/%22Weird%20Al%22%20100%25"),
        (" http://x.org/a\u3000b[1] ", "http://x.org/a%E3%80%80b%5B1%5D"),
        ("http://x.org/a> <b", "http://x.org/a%3E%20%3Cb"),
        ("Q89", None),
    ],
)
def test_a_source_iri_is_kept_or_repaired(given, expected):
    assert usable_iri(given) == expected
    assert Iris().entity("Q89", given) == (expected or "http://example.org/kb/entity/Q89")


@pytest.mark.parametrize("base", ["https://x.org/kb/", "https://x.org/kb#", "urn:kb:", "https://x.org/entry/en/"])
def test_the_base_can_be_told_from_an_entry(base):
    assert base_of(Iris(base).lexical("AC/DC", "en")[0]) == base


def test_a_base_gets_its_closing_slash():
    assert Iris("https://x.org/kb").entity("1") == "https://x.org/kb/entity/1"


@pytest.mark.parametrize("base", ["", "kb/", "www.example.org", "http://x.org/my kb/", "http://x.org/a#b#"])
def test_a_base_that_is_no_iri_is_refused(base):
    with pytest.raises(PrimalError, match="not an absolute IRI"):
        Iris(base)
