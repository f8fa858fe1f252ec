import pyoxigraph
import pytest

from kb_builder.io.streams import HEAD_BYTES
from kb_builder.sources.rdf import usage
from spacy_primal.errors import PrimalError

PREFIXES = """
@prefix : <http://example.org/> . @prefix skos: <http://www.w3.org/2004/02/skos/core#> .
@prefix rdfs: <http://www.w3.org/2000/01/rdf-schema#> . @prefix owl: <http://www.w3.org/2002/07/owl#> .
@prefix ontolex: <http://www.w3.org/ns/lemon/ontolex#> . @prefix xl: <http://www.w3.org/2008/05/skos-xl#> .
@prefix dbr: <http://dbpedia.org/resource/> . @prefix dbo: <http://dbpedia.org/ontology/> .
"""
THESAURUS = """
:a a skos:Concept; skos:prefLabel "bank"@en, "Ufer"@de; skos:altLabel "shore"@en-GB; skos:definition "a slope"@en .
:b xl:prefLabel [ xl:literalForm "bank"@en ]; skos:scopeNote "a firm" .
:old a skos:Concept; skos:prefLabel "banke"@en; owl:deprecated true .
:scheme a skos:ConceptScheme; skos:prefLabel "Things"@en .
:Concept a owl:Class; rdfs:label "Concept"@en .
"""


@pytest.mark.parametrize("syntax", ["TURTLE", "N_TRIPLES", "N_QUADS", "RDF_XML", "JSON_LD", "TRIG"])
def test_a_thesaurus_gives_its_concepts_in_any_syntax(grouped, file, syntax):
    triples = pyoxigraph.parse(PREFIXES + THESAURUS, pyoxigraph.RdfFormat.TURTLE)
    found = grouped(file(pyoxigraph.serialize(triples, format=getattr(pyoxigraph.RdfFormat, syntax))))
    assert found.expressions == {"bank", "shore", "Ufer"}
    assert found.senses("bank") == ["a slope", "a firm"]
    assert (found.senses("Ufer", "iri"), found.senses("Ufer")) == (["http://example.org/a"], [""])


@pytest.mark.parametrize("encoding", ["ISO-8859-1", "UTF-16"])
def test_rdf_xml_is_read_in_the_encoding_that_it_declares(grouped, file, encoding):
    triples = pyoxigraph.parse(PREFIXES + ':a skos:prefLabel "Bär" .', pyoxigraph.RdfFormat.TURTLE)
    text = pyoxigraph.serialize(triples, format=pyoxigraph.RdfFormat.RDF_XML).decode().replace("UTF-8", encoding)
    assert grouped(file(text, encoding=encoding)).expressions == {"Bär"}


def test_a_json_ld_context_is_never_fetched(grouped, file):
    context = file('{"@context": {"name": "http://schema.org/name"}}', "context")
    with pytest.raises(PrimalError, match="none is ever fetched"):
        grouped(file(f'{{"@context": "{context.as_uri()}", "@id": "urn:a", "name": "bank"}}'))


def test_lang_picks_from_a_multilingual_source(grouped, file):
    assert grouped(file(PREFIXES + THESAURUS), lang="de").expressions == {"Ufer"}


def test_an_ontology_without_skos_gives_its_labelled_things(grouped, file):
    text = ':A a owl:Class; rdfs:label "cell"; rdfs:comment "a unit" . :p a owl:ObjectProperty; rdfs:label "has" .'
    assert grouped(file(PREFIXES + text)).expressions == {"cell"}


def test_a_lexicon_s_senses_find_their_definitions_in_another_file(grouped, file):
    lexicon = """
    :bank ontolex:canonicalForm [ ontolex:writtenRep "bank"@en ]; ontolex:sense :s1, :s2;
        ontolex:otherForm [ ontolex:writtenRep "banks"@en ] .
    :s1 skos:definition "a slope"@en . :s2 ontolex:reference :Firm .
    :s3 ontolex:isSenseOf :bank; skos:definition "a row" .
    """
    found = grouped(file(PREFIXES + lexicon), file(PREFIXES + ':Firm rdfs:comment "a firm"@en .', "other"))
    assert found.senses("bank") == found.senses("banks") == ["a slope", "a firm", "a row"]
    assert found.senses("bank", "id")[1] == "http://example.org/Firm"


def test_dbpedia_s_files_are_joined_as_a_wiki(grouped, file):
    band = "<http://dbpedia.org/resource/Apple_(band)>"
    parts = [
        f'dbr:Apple rdfs:label "Apple"@en . {band} rdfs:label "Apple (band)"@en . dbr:Malus rdfs:label "Malus"@en .',
        f'dbr:Apple rdfs:comment "A fruit ()."@en . {band} rdfs:comment "A band."@en .',
        'dbr:Fiona rdfs:comment "A singer."@en .',
        "dbr:Malus dbo:wikiPageRedirects dbr:Apple .",
        "<http://dbpedia.org/resource/Apple_(disambiguation)> dbo:wikiPageDisambiguates dbr:Fiona .",
    ]
    found = grouped(*(file(PREFIXES + text, f"part{n}") for n, text in enumerate(parts)))
    assert found.senses("Apple") == ["A fruit.", "A band.", "A singer."]
    assert (found.entry("Apple").labels, found.entry("Apple").ordered) == (("Apple",), False)
    assert found.senses("Malus", "iri") == ["http://dbpedia.org/resource/Apple"]


def test_a_bad_line_of_n_triples_can_be_skipped_and_broken_turtle_cannot(grouped, file):
    lines = [f'<urn:{n}> <http://www.w3.org/2004/02/skos/core#prefLabel> "w{n}" .\n' for n in range(4)]
    lines[1] = lines[1].replace('"w1"', "w1 w1")
    with pytest.raises(PrimalError, match="source, line 2: broken RDF"):
        grouped(file("".join(lines)))
    found = grouped(file("".join(lines)), skip_bad=True)
    assert (found.expressions, found.summary.rejected) == ({"w0", "w2", "w3"}, 1)
    with pytest.raises(PrimalError, match="line 6: broken RDF"):
        grouped(file(PREFIXES + ":a :b"), skip_bad=True)


def test_the_script_that_is_asked_for_gives_the_expression_and_the_definition(grouped, file):
    concept = ':a skos:prefLabel "蘋果"@zh-Hant, "苹果"@zh-Hans; skos:definition "水果"@zh-Hans, "果實"@zh-Hant .'
    path = file(PREFIXES + concept)
    assert grouped(path, lang="zh-Hans").senses("苹果") == ["水果"]
    assert grouped(path, lang="zh-Hant").senses("蘋果") == ["果實"]


def test_a_node_is_followed_whatever_its_scheme_and_text_that_starts_like_one_is_kept(grouped, file):
    concept = """:a xl:prefLabel <tag:x,1>; xl:hiddenLabel [ xl:literalForm "ulr" ];
        skos:definition "https:// starts one" . <tag:x,1> xl:literalForm "URL" ."""
    found = grouped(file(PREFIXES + concept))
    assert (found.expressions, found.senses("URL")) == ({"URL", "ulr"}, ["https:// starts one"])


@pytest.mark.parametrize(("given", "plain"), [("<p>A <b>fast</b> star</p>", "A fast star"), ("The mean <v>",) * 2])
def test_a_definition_in_html_loses_its_tags(grouped, file, given, plain):
    assert grouped(file(PREFIXES + f':a skos:prefLabel "a"; skos:definition "{given}" .')).senses("a") == [plain]


def test_senses_are_found_however_far_they_stand_from_their_entries(grouped, file):
    entries = "".join(f':e{n} rdfs:label "w{n}"; ontolex:sense :s{n} .\n' for n in range(300))
    senses = "".join(f':s{n} skos:definition "d{n}" .\n' for n in range(300))
    found = grouped(file(PREFIXES + entries + senses))
    assert {e.expression: e.senses[0].description for e in found.entries} == {f"w{n}": f"d{n}" for n in range(300)}


def test_a_dbpedia_abstract_loses_the_caption_of_the_sound_icon(grouped, file):
    found = grouped(file(PREFIXES + 'dbr:Hebei rdfs:comment "Hebei (About this sound Héběi) is a province."@en .'))
    assert found.senses("Hebei") == ["Hebei (Héběi) is a province."]


def test_n_quads_are_told_though_the_inspected_start_ends_after_a_comma(grouped, file):
    quad = '<http://e.example/{}> <http://www.w3.org/2000/01/rdf-schema#{}> "{}" <http://e.example/g> .\n'.format
    text = quad(1, "label", "a") + quad(2, "label", "b") + quad(2, "seeAlso", "," * HEAD_BYTES)
    assert grouped(file(text)).expressions == {"a", "b"}


@pytest.mark.parametrize("marked", ['skos:prefLabel "oak"', 'a skos:Concept; rdfs:label "oak"'])
def test_a_little_skos_in_an_ontology_hides_none_of_its_classes(grouped, file, marked):
    text = f':A a owl:Class; rdfs:label "elm" . :B a owl:Class; rdfs:label "ash" . :C a owl:Class; {marked} .'
    found = grouped(file(PREFIXES + text))
    assert (found.expressions, found.summary.used) == ({"elm", "ash", "oak"}, {"concepts, as senses": 3})


def test_beside_a_thesaurus_defined_classes_are_read_and_its_metadata_is_counted_as_left_out(grouped, file):
    thesaurus = "".join(f':c{n} a skos:Concept, :Kind; skos:prefLabel "w{n}" .' for n in range(3))
    metadata = ':Kind a owl:Class; rdfs:label "Kind"; rdfs:comment "ours" . :us a :Agent; rdfs:label "Library" .'
    ontology = file(PREFIXES + ':Elm a owl:Class; rdfs:label "elm"; rdfs:comment "a tree" .', "ontology")
    found = grouped(file(PREFIXES + thesaurus + metadata), ontology)
    assert found.expressions == {"w0", "w1", "w2", "elm"}
    assert (found.summary.used.total(), found.summary.left_out.total()) == (4, 2)


def test_a_preferred_label_hides_plain_labels_only_in_its_own_language(grouped, file):
    text = ':a skos:prefLabel "elm"@en; rdfs:label "Ulmus (genus)"@en-GB, "Ulme"@de .'
    assert grouped(file(PREFIXES + text)).expressions == {"elm", "Ulme"}


def test_owl_s_own_constructs_are_no_senses_but_things_of_a_class_named_like_them_are(grouped, file):
    text = """[] a owl:Axiom; rdfs:label "see the paper" . [] a owl:Restriction; rdfs:label "some part" .
        :t a rdfs:Datatype; rdfs:label "percent" . owl:Thing a owl:Class; rdfs:label "Thing" .
        :p a owl:NamedIndividual, :IntellectualProperty; rdfs:label "patent" ."""
    found = grouped(file(PREFIXES + text))
    assert (found.expressions, found.summary.left_out.total()) == ({"patent"}, 4)


@pytest.mark.parametrize(
    "links",
    [
        ":e ontolex:sense :s; ontolex:evokes :c; ontolex:denotes :R ."
        ":s ontolex:reference :R; ontolex:isLexicalizedSenseOf :c .",
        ":s ontolex:isSenseOf :e . :R ontolex:isReferenceOf :s . :c ontolex:lexicalizedSense :s .",
        ":R ontolex:isDenotedBy :e; ontolex:concept :c . :c ontolex:isEvokedBy :e .",
        ":e ontolex:sense :s; ontolex:evokes :c . :s ontolex:reference :R . :c ontolex:isConceptOf :R .",
        ":e ontolex:evokes :c; ontolex:denotes :R .",
    ],
)
@pytest.mark.parametrize("other", ["", ":e ontolex:sense :s2 . :s2 ontolex:reference :R2 ."])
def test_one_meaning_is_one_sense_by_whichever_links_it_is_stated(grouped, file, links, other):
    nodes = ':e rdfs:label "elm"@en . :c a ontolex:LexicalConcept; skos:definition "a tree"@en .'
    senses = grouped(file(PREFIXES + nodes + links + other)).entry("elm").senses
    found = {sense.id.removeprefix("http://example.org/"): sense.description for sense in senses}
    if other and "ontolex:concept" not in links and ":s " not in links:  # nothing says which entity is the concept's
        assert found == {"R": "", "R2": "", "c": "a tree"}
    else:
        assert found == {"R": "a tree"} | ({"R2": ""} if other else {})


def test_an_evoked_concept_takes_its_entity_s_definition_and_its_label_doubles_nothing(grouped, file):
    text = """:e rdfs:label "elm"; ontolex:evokes :c . :c ontolex:isConceptOf :R . :R rdfs:comment "a tree" .
        :f rdfs:label "ash"; ontolex:sense [ ontolex:reference :S; ontolex:isLexicalizedSenseOf :d ] .
        :d a ontolex:LexicalConcept; skos:prefLabel "ash"; skos:definition "what fire leaves" ."""
    found = grouped(file(PREFIXES + text))
    assert (found.senses("elm"), found.senses("ash")) == (["a tree"], ["what fire leaves"])


@pytest.mark.parametrize(
    "predicate",
    [
        "https://globalwordnet.github.io/schemas/wn#definition",
        "http://globalwordnet.github.io/schemas/wn#iliDefinition",
        "http://wordnet-rdf.princeton.edu/ontology#definition",
    ],
)
def test_a_wordnet_in_rdf_gives_the_definition_in_the_word_s_language(grouped, file, predicate):
    value = "<http://www.w3.org/1999/02/22-rdf-syntax-ns#value>"
    text = f""":e ontolex:canonicalForm [ ontolex:writtenRep "elm"@en ]; ontolex:sense [ ontolex:reference :c ] .
        :c <{predicate}> [ {value} "un arbre"@fr ], [ {value} "a tree"@en ] ."""
    assert grouped(file(PREFIXES + text)).senses("elm") == ["a tree"]


@pytest.mark.parametrize("held", [1, 2**14])
def test_only_what_a_sense_drew_on_is_counted_as_used(grouped, file, monkeypatch, held):
    monkeypatch.setattr(usage, "_HELD_IN_MEMORY", held)
    senses = "".join(f':s{n} skos:definition "d{n}" .' for n in range(9))
    entries = ':a rdfs:label "elm"@en; ontolex:sense :s0, :s1, :s8 . :b rdfs:label "Ulme"@de; ontolex:sense :s2 .'
    summary = grouped(file(PREFIXES + senses + entries), lang="en").summary
    assert (summary.used.total(), summary.left_out.total()) == (4, 7)


def test_beside_a_thesaurus_a_described_individual_is_read_unless_it_is_the_dataset(grouped, file):
    thesaurus = "".join(f':c{n} a skos:Concept; skos:prefLabel "w{n}" .' for n in range(3))
    city = ':Paris a :City; rdfs:label "Paris"; rdfs:comment "a city" .'
    dataset = ':d a <http://rdfs.org/ns/void#Dataset>; rdfs:label "Our terms"; rdfs:comment "a thesaurus" .'
    assert grouped(file(PREFIXES + thesaurus + city + dataset)).expressions == {"w0", "w1", "w2", "Paris"}
