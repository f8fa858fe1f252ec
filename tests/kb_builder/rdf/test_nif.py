import json
from decimal import Decimal

import pytest
from hypothesis import given
from hypothesis import strategies as st
from msgspec import UNSET
from rdflib import RDF, Graph, Literal, Namespace, URIRef

from kb_builder import to_graph
from kb_builder.io.documents import Document, Span
from kb_builder.rdf.gold import gold_ids
from kb_builder.rdf.nif import read_nif, write_nif
from kb_builder.rdf.syntaxes import SYNTAXES
from spacy_primal import KnowledgeBase, PrimalError

NIF = Namespace("http://persistence.uni-leipzig.org/nlp2rdf/ontologies/nif-core#")
ITSRDF = Namespace("http://www.w3.org/2005/11/its/rdf#")
XSD = Namespace("http://www.w3.org/2001/XMLSchema#")
CORPUS = f"""
@prefix nif: <{NIF}> . @prefix itsrdf: <{ITSRDF}> . @prefix : <http://corpus.example/> .
:firm nif:referenceContext :text ; nif:beginIndex 11 ; nif:endIndex 16 ; nif:anchorOf "Apple" ;
    itsrdf:taIdentRef <http://elsewhere.example/1>, <http://www.wikidata.org/entity/Q312> .
:text a nif:Context ; nif:isString "😀 apple of Apple in Newtown"@en ; nif:referenceContext :text .
:sentence a nif:Sentence ; nif:referenceContext :text ; nif:beginIndex 0 ; nif:endIndex 27 .
<http://corpus.example/1#char=2,7> nif:referenceContext :text ; itsrdf:taIdentRef <https://www.wikidata.org/wiki/Q89> .
:town nif:referenceContext :text ; nif:beginIndex 20 ; nif:endIndex 27 ;
    itsrdf:taIdentRef <http://aksw.org/notInWiki/N> .
:other a nif:Context ; nif:isString "Nothing here." .
"""


@pytest.fixture(scope="module")
def store(kb):
    return KnowledgeBase.open(kb)


@pytest.fixture
def corpus(tmp_path):
    def write(text=CORPUS):
        (tmp_path / "corpus.ttl").write_text(text, "utf-8")
        return tmp_path / "corpus.ttl"

    return write


def test_a_link_is_a_phrase_with_the_exports_iri_and_a_confidence(store, tmp_path):
    spans = [Span(start=2, end=7, id="Q312", confidence=0.00001), Span(start=8, end=11, id=None, confidence=0.0)]
    write_nif([Document(text="😀 Apple pie", spans=spans, extra={"lang": "en"})], tmp_path / "out.ttl", store)
    graph = Graph().parse(tmp_path / "out.ttl")
    text = Namespace("http://example.org/kb/document/1#char=")
    assert graph.value(text["0,11"], NIF.isString) == Literal("😀 Apple pie", "en")
    assert set(graph.predicate_objects(text["2,7"])) == {
        (RDF.type, NIF.Phrase),
        (RDF.type, NIF.RFC5147String),
        (NIF.referenceContext, text["0,11"]),
        (NIF.anchorOf, Literal("Apple", "en")),
        (NIF.beginIndex, Literal(2, datatype=XSD.nonNegativeInteger)),
        (NIF.endIndex, Literal(7, datatype=XSD.nonNegativeInteger)),
        (ITSRDF.taIdentRef, URIRef("http://example.org/kb/entity/Q312")),
        (ITSRDF.taConfidence, Literal(Decimal("0.00001"))),
    }
    assert graph.value(text["2,7"], ITSRDF.taIdentRef) in set(to_graph(store).subjects())
    assert graph.value(text["8,11"], ITSRDF.taIdentRef) is None


@given(
    text=st.text(
        st.characters(codec="utf-8", min_codepoint=32, exclude_categories=["Cn"]) | st.sampled_from('\r\n"\\'),
        min_size=1,
    ),
    data=st.data(),
)
def test_any_document_reads_back_from_any_syntax(store, tmp_path_factory, text, data):
    ends = data.draw(st.sets(st.integers(1, len(text)), min_size=1, max_size=3))
    spans = [
        Span(start=0, end=end, expression="apple", id=data.draw(st.sampled_from(["Q89", "Q312", UNSET])))
        for end in sorted(ends)
    ]
    path = tmp_path_factory.mktemp("nif") / f"out.{data.draw(st.sampled_from(SYNTAXES))}.gz"
    write_nif([Document(text=text, spans=spans, extra={"id": "d1"}), Document(text="")], path, store, base="urn:my#")
    document, empty = read_nif(path, store)
    assert (document.text, document.extra["id"], empty.text, empty.spans) == (text, "d1", "", [])
    assert [(s.start, s.end, s.id) for s in document.spans] == [(s.start, s.end, s.id) for s in spans]


def test_a_corpus_gives_mentions_with_the_kbs_ids(corpus, store):
    first, second = read_nif(corpus(), store)
    assert [(s.start, s.end, s.id) for s in first.spans] == [(2, 7, "Q89"), (11, 16, "Q312"), (20, 27, None)]
    assert (first.extra, second.spans) == ({"iri": "http://corpus.example/text", "lang": "en"}, [])


def test_a_corpus_that_marks_nothing_leaves_the_mentions_to_be_found(corpus, store):
    (document,) = read_nif(corpus(f'<urn:text> <{NIF.isString}> "an apple" .'), store)
    assert document.spans is None


def test_a_dbpedia_link_finds_the_wikipedia_page(make_kb, entry):
    store = KnowledgeBase.open(
        make_kb(entry("café", {"id": "7", "iri": "https://en.wikipedia.org/wiki/Caf%C3%A9_(film)"}))
    )
    known = ["http://dbpedia.org/resource/Café_(film)", "http://dbpedia.org/page/Caf%C3%A9_%28film%29"]
    unknown = ["http://de.dbpedia.org/resource/Café_(film)", "http://dbpedia.org/resource/7"]
    assert gold_ids(known + unknown, store) == dict.fromkeys(known, "7")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (CORPUS.replace("beginIndex 11", "beginIndex 12"), r'firm>: its nif:anchorOf is "Apple".*\n.*code points'),
        (CORPUS.replace("nif:endIndex 16 ;", ""), "firm>: a nif:endIndex is missing"),
        (CORPUS.replace("char=2,7", "char=2,70"), "outside its text"),
        (CORPUS.replace(":town nif:referenceContext :text", ":town nif:referenceContext :gone"), "town>: the mention"),
        (CORPUS.replace("nif:Sentence ;", "nif:Sentence"), "line 6: broken RDF"),
        ("<urn:a> <urn:b> <urn:c> .\n" * 3, "has no nif:isString"),
        ("<urn:a> <urn:b> <urn:c> .\n" * 3 + "<urn:a> .\n", r"line 4: broken RDF.*\nCorrect the statement\.$"),
    ],
)
def test_a_broken_corpus_gets_an_error_that_names_the_place(corpus, store, text, message):
    with pytest.raises(PrimalError, match=f"corpus.ttl.*{message}"):
        list(read_nif(corpus(text), store))


def test_link_reads_and_writes_nif_and_evaluate_reads_it(corpus, kb, primal, tmp_path):
    assert primal("link", kb, corpus(), "-o", tmp_path / "linked.ttl", "--context", "prior").status == 0
    graph = Graph().parse(tmp_path / "linked.ttl")
    mention = URIRef("http://corpus.example/text#char=2,7")
    assert graph.value(mention, ITSRDF.taIdentRef) == URIRef("http://www.wikidata.org/entity/Q89")
    assert graph.value(mention, NIF.referenceContext) == URIRef("http://corpus.example/text")
    figures = json.loads(primal("evaluate", tmp_path / "linked.ttl", "--kb", kb, "--context", "prior", "--json").out)
    assert figures["prior"]["accuracy"] == 1


def test_rss_500_is_read_whole_and_keeps_its_iris(shared, store, tmp_path):
    path = shared / "formats/nif/RSS-500.ttl"
    documents = list(read_nif(path, store))
    ids = [span.id for document in documents for span in document.spans]
    assert (len(documents), len(ids), ids.count(None)) == (500, 1000, 476)
    write_nif(documents, tmp_path / "out.nt", store)
    mentions = [set(Graph().parse(file).subject_objects(NIF.referenceContext)) for file in (path, tmp_path / "out.nt")]
    assert mentions[0] == mentions[1]


def test_two_texts_with_one_iri_are_refused(primal, kb, tmp_path):
    lines = [json.dumps({"text": text, "iri": "http://corpus.example/page"}) for text in ("An apple.", "A pear.")]
    (tmp_path / "docs.jsonl").write_text("\n".join(lines))
    outcome = primal("link", kb, tmp_path / "docs.jsonl", "-o", tmp_path / "linked.ttl", "--context", "prior")
    assert outcome.status == 1 and "line 2: <http://corpus.example/page> also names" in outcome.err
    assert not (tmp_path / "linked.ttl").exists()


@pytest.fixture
def marked(corpus, store):
    """The spans of "an apple", given what is said of its second word and any further statements."""

    def read(about, more=""):
        text = f"""@prefix nif: <{NIF}> . @prefix itsrdf: <{ITSRDF}> . @prefix : <http://corpus.example/> .
        @prefix owl: <http://www.w3.org/2002/07/owl#> . @prefix wd: <http://www.wikidata.org/entity/> .
        :text nif:isString "an apple" . :offset_3_8 nif:referenceContext :text ; {about} . {more}"""
        (document,) = read_nif(corpus(text), store)
        return [(span.start, span.end, span.id) for span in document.spans]

    return read


@pytest.mark.parametrize(
    ("link", "more", "expected"),
    [
        (":a", ":a owl:sameAs wd:Q89 .", "Q89"),
        (":a", ":b owl:sameAs :a, wd:Q89 . :a owl:sameAs :b .", "Q89"),
        (":a", "wd:Q89 owl:sameAs :a .", "Q89"),
        (":a", ":a owl:sameAs wd:Q1 .", "http://www.wikidata.org/entity/Q1"),
        (":a", "", "http://corpus.example/a"),
        ("<http://aksw.org/notInWiki>", "", None),
        ("<http://aksw.org/unknown_entity/a>", "", None),
        ("<http://aksw.org/notInWiki/a>", "<http://aksw.org/notInWiki/a> owl:sameAs wd:Q89 .", "Q89"),
        (":a", "<http://aksw.org/notInWiki> owl:sameAs :a, wd:Q89 .", None),
    ],
)
def test_a_gold_link_is_followed_through_same_as(marked, link, more, expected):
    assert marked(f"itsrdf:taIdentRef {link}", more) == [(3, 8, expected)]


def test_a_corpus_s_own_entity_with_no_same_as_is_unknown_where_others_have_one(marked):
    more = ":offset_0_2 nif:referenceContext :text ; itsrdf:taIdentRef :b . :b owl:sameAs wd:Q312 ."
    assert marked("itsrdf:taIdentRef :a", more) == [(0, 2, "Q312"), (3, 8, None)]


@pytest.mark.parametrize(
    "about",
    [
        "nif:annotationUnit [ a nif:AnnotationUnit ; itsrdf:taIdentRef wd:Q89 ]",
        "nif:annotationUnit [ itsrdf:taIdentRef wd:Q312 ; itsrdf:taConfidence 0.2 ], [ itsrdf:taClassRef :Food ],"
        "[ itsrdf:taIdentRef wd:Q89 ; nif:taIdentConf 0.7 ]",
        "itsrdf:taIdentRef wd:Q89 ; nif:annotationUnit [ itsrdf:taIdentRef wd:Q312 ]",
    ],
)
def test_nif_2_1_gives_the_string_s_own_link_or_else_its_most_confident_unit(marked, about):
    assert marked(about) == [(3, 8, "Q89")]


@pytest.mark.parametrize(
    "more",
    [
        ":offset_0_8 a nif:Section, nif:OffsetBasedString ; nif:referenceContext :text .",
        ":offset_0_8 a nif:Page ; nif:referenceContext :text .",
        ":text nif:topic [ a nif:Annotation ; itsrdf:taIdentRef wd:Q312 ] .",
        ":text nif:annotationUnit [ itsrdf:taIdentRef wd:Q312 ] .",
    ],
)
def test_parts_and_topics_of_a_text_are_no_mentions(marked, more):
    assert marked("a nif:Word ; itsrdf:taIdentRef wd:Q89", more) == [(3, 8, "Q89")]


def test_the_predominant_language_is_that_of_an_untagged_text(corpus, store):
    text = f'<urn:text> <{NIF.isString}> "苹果" ; <{NIF.predLang}> <http://lexvo.org/id/iso639-3/cmn> .'
    assert [document.lang for document in read_nif(corpus(text), store)] == ["zh"]
