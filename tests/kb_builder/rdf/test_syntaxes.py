import re
import struct
from decimal import Decimal

import pyoxigraph
import pytest
import rdflib
from hypothesis import given
from hypothesis import strategies as st

from kb_builder import export, to_graph
from kb_builder.rdf.notation import decimal_digits, expand
from kb_builder.rdf.syntaxes import SYNTAXES

# rdflib's own N-Quads and JSON-LD parsers use what it has deprecated.
pytestmark = pytest.mark.filterwarnings("ignore::DeprecationWarning:rdflib")


def by_oxigraph(path):
    """The file's triples in order, with each object as its text, language and datatype."""

    def plain(term):
        if isinstance(term, pyoxigraph.NamedNode):
            return term.value, None, "iri"
        return term.value, term.language, None if term.language else term.datatype.value

    return [(s.value, p.value, *plain(o)) for s, p, o, _ in pyoxigraph.parse(path=path)]


def by_rdflib(path):
    dataset = rdflib.Dataset(default_union=True)
    dataset.parse(path)
    return set(dataset.triples((None, None, None)))


def exported(kb, syntax):
    export(kb, kb.with_suffix(f".{syntax}"))
    return kb.with_suffix(f".{syntax}")


def as_xml_holds(text):
    return re.sub("[^\t\n\r\x20-\ud7ff\ue000-\ufffd\U00010000-\U0010ffff]", "\ufffd", text)


@given(data=st.data())
def test_both_parsers_read_any_text_back_from_every_syntax(make_kb, arbitrary_entries, data):
    entries = data.draw(arbitrary_entries)
    kb = make_kb(*entries)
    triples = by_oxigraph(exported(kb, "nt"))
    graph = set(to_graph(kb))
    assert len(set(triples)) == len(triples) == len(graph)
    texts = {e.expression for e in entries} | {s.description for e in entries for s in e.senses if s.description}
    assert all(triple[2] for triple in triples)
    assert texts <= {triple[2] for triple in triples}
    assert texts <= {str(o) for _, _, o in graph}
    for syntax in ("ttl", "nt", "nq", "jsonld"):
        assert by_oxigraph(exported(kb, syntax)) == triples
        assert by_rdflib(exported(kb, syntax)) == graph
    xml = exported(kb, "rdf")
    assert set(by_oxigraph(xml)) == {(s, p, as_xml_holds(o), *rest) for s, p, o, *rest in triples}
    assert {(s, p, str(o)) for s, p, o in by_rdflib(xml)} == {(s, p, as_xml_holds(o)) for s, p, o in graph}


def test_rdf_xml_keeps_returns_and_reports_what_it_cannot_hold(make_kb, entry, primal, tmp_path):
    kb = make_kb(entry("bell", {"id": "1", "description": "a\r\nb\x01c\x07"}))
    assert "2 became U+FFFD" in primal("export", kb, "-o", tmp_path / "kb.rdf").err
    assert "a\r\nb\ufffdc\ufffd" in {str(o) for _, _, o in by_rdflib(tmp_path / "kb.rdf")}


@pytest.mark.parametrize("syntax", SYNTAXES)
def test_a_small_float32_prior_is_a_decimal_that_a_store_can_compare(make_kb, entry, syntax):
    (small,) = struct.unpack("f", struct.pack("f", 0.00001234))
    path = exported(make_kb(entry("a", {"id": "1", "prior": 1 - small}, {"id": "2", "prior": small})), syntax)
    assert ("0.000012339999557298", None, expand("xsd:decimal")) in {triple[2:] for triple in by_oxigraph(path)}
    store = pyoxigraph.Store()
    store.load(path=path)
    assert store.query("ASK { ?s <urn:spacy-primal:prior> ?p FILTER (?p < 0.001) }", use_default_graph_as_union=True)


@given(st.floats(0, 1))
def test_a_probability_has_no_exponent_and_at_most_18_places(number):
    digits = decimal_digits(number)
    assert re.fullmatch(r"[01]\.\d{1,18}", digits)
    assert float(digits) == number if number >= 0.01 else abs(Decimal(digits) - Decimal(number)) <= Decimal("5e-19")


@pytest.mark.parametrize(
    ("lang", "tag"), [("zh_CN", "zh-cn"), ("ZH-hans", "zh-hans"), (None, None), ("Chinese?", None)]
)
def test_a_language_is_a_well_formed_tag_or_none(make_kb, entry, lang, tag):
    triples = by_oxigraph(exported(make_kb(entry("苹果", {"id": "1"}, lang=lang)), "ttl"))
    assert [triple[3] for triple in triples if triple[1] == expand("ontolex:writtenRep")] == [tag]


def test_no_prefix_is_bound_for_a_resource(make_kb, entry):
    def prefixes(count):
        kb = make_kb(*(entry(f"w{i}", {"id": str(i), "iri": f"http://host{i}.example/x"}) for i in range(count)))
        bound = len(list(to_graph(kb).namespaces()))
        return bound, exported(kb, "ttl").read_text().count("@prefix"), exported(kb, "rdf").read_text().count("xmlns")

    assert prefixes(1) == prefixes(20)


def test_n_quads_names_one_graph(kb):
    assert {q.graph_name.value for q in pyoxigraph.parse(path=exported(kb, "nq"))} == {"http://example.org/kb/dataset"}
