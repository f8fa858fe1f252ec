"""Names, types and broader entities, as each reader gives them."""

import json

import pytest

from kb_builder import build
from spacy_primal import KnowledgeBase

EX = "http://example.org/"
PREFIXES = f"""
@prefix : <{EX}> . @prefix skos: <http://www.w3.org/2004/02/skos/core#> .
@prefix rdfs: <http://www.w3.org/2000/01/rdf-schema#> . @prefix owl: <http://www.w3.org/2002/07/owl#> .
@prefix ontolex: <http://www.w3.org/ns/lemon/ontolex#> . @prefix wn: <https://globalwordnet.github.io/schemas/wn#> .
"""
WORDNET = """<LexicalResource><Lexicon id="base" language="en">
<LexicalEntry id="e1"><Lemma writtenForm="Sol Invictus"/><Sense id="s1" synset="sun"/></LexicalEntry>
<LexicalEntry id="e2"><Lemma writtenForm="Sun"/><Sense id="s2" synset="sun"/></LexicalEntry>
<Synset id="sun" members="{members}"><Definition>our star</Definition>
  <SynsetRelation relType="instance_hypernym" target="star"/><SynsetRelation relType="hyponym" target="dawn"/>
  <SynsetRelation relType="hypernym" target="light"/><SynsetRelation relType="hypernym" target="body"/></Synset>
</Lexicon><LexiconExtension id="more" language="en"><Extends ref="base"/>
<ExternalSynset id="sun"><SynsetRelation relType="hypernym" target="deity"/></ExternalSynset>
</LexiconExtension></LexicalResource>"""


def relations(found, expression):
    (sense,) = found.entry(expression).senses
    return sense.types, sense.broader


@pytest.mark.parametrize("members", ["s2 s1", "e2 e1"], ids=["senses", "entries"])
def test_a_synset_is_named_by_its_first_member_and_has_its_hypernyms(file, tmp_path, members):
    build(file(WORDNET.format(members=members)), tmp_path / "wn.kb")
    with KnowledgeBase.open(tmp_path / "wn.kb") as kb:
        sun = kb.entity("sun")
        assert (sun.name, sun.aliases) == ("Sun", ("Sol Invictus",))
        assert (sun.types, sun.broader) == (("star",), ("light", "body", "deity"))
        assert [(sense.name, sense.title) for sense in kb.lookup("Sol Invictus").senses] == [("Sun", None)]


def test_wikidata_gives_classes_that_are_known_and_not_deprecated(grouped, file):
    def statement(value, rank="normal"):
        return {"mainsnak": {"datavalue": {"value": value}}, "rank": rank}

    claims = {
        "P31": [statement({"id": "Q5"}), statement({"id": "Q6"}, "deprecated"), statement({"numeric-id": 5})],
        "P279": [{"mainsnak": {"snaktype": "somevalue"}}, statement({"numeric-id": 7})],
    }
    item = {"id": "Q1", "labels": {"en": {"language": "en", "value": "elm"}}, "claims": claims}
    assert relations(grouped(file(json.dumps(item))), "elm") == (("Q5",), ("Q7",))


def test_skos_links_count_in_either_direction_and_once(grouped, file):
    text = """:tree a skos:Concept, :Concept; skos:prefLabel "tree"; skos:narrower :elm, :ash, :absent .
        :ash a skos:Concept, :Species; skos:prefLabel "ash"; skos:broader :tree .
        :elm a skos:Concept; skos:prefLabel "elm"; skos:broader :plant ."""
    found = grouped(file(PREFIXES + text))
    assert relations(found, "tree") == ((), ())
    assert relations(found, "ash") == ((EX + "Species",), (EX + "tree",))
    assert relations(found, "elm") == ((), (EX + "plant", EX + "tree"))
    assert found.summary.records == 3


def test_a_narrower_link_leaves_the_order_of_senses_alone(grouped, file):
    text = ':top skos:narrower :b . :a skos:prefLabel "elm" . :b skos:prefLabel "elm" .'
    assert grouped(file(PREFIXES + text)).senses("elm", "id") == [EX + "a", EX + "b"]


def test_owl_gives_named_superclasses_and_an_individual_s_classes(grouped, file):
    text = """:Elm a owl:Class; rdfs:label "elm"; rdfs:subClassOf :Tree, :Elm, owl:Thing, [ a owl:Restriction ] .
        :old a owl:NamedIndividual, :Elm; rdfs:label "Old Elm" .
        :Topic rdfs:label "topic"; rdfs:subClassOf skos:Concept ."""
    found = grouped(file(PREFIXES + text))
    assert relations(found, "elm") == ((), (EX + "Tree",))
    assert relations(found, "Old Elm") == ((EX + "Elm",), ())
    assert relations(found, "topic") == ((), ())


def test_a_wordnet_in_rdf_gives_its_synsets_names_and_hypernyms(grouped, file):
    text = """:e ontolex:canonicalForm [ ontolex:writtenRep "Sol"@en ];
            ontolex:sense [ ontolex:isLexicalizedSenseOf :sun; skos:definition "our star"@en ] .
        :sun a ontolex:LexicalConcept; rdfs:label "Sonne"@de, "Sun"@en; wn:instance_hypernym :star .
        :light wn:hyponym :sun ."""
    found = grouped(file(PREFIXES + text))
    assert (found.senses("Sol", "name"), relations(found, "Sol")) == (["Sun"], ((EX + "star",), (EX + "light",)))


def test_dbpedia_gives_its_instance_types(grouped, file):
    text = '<http://dbpedia.org/resource/Elm> a :Plant, owl:Thing; rdfs:label "Elm"@en .'
    assert relations(grouped(file(PREFIXES + text)), "Elm") == ((EX + "Plant",), ())


@pytest.mark.parametrize("given", [["Plant", "Food"], "Plant|Food"])
def test_duel_gives_its_types_from_a_list_or_a_text(grouped, file, given):
    record = {"subject_id": "1", "subject": "苹果", "type": given, "data": []}
    assert relations(grouped(file(json.dumps(record))), "苹果") == (("Plant", "Food"), ())


@pytest.mark.parametrize("header", ["types,broader", "Type,Parent ID", "类型,上位词"])
def test_a_table_s_cells_list_types_and_broader_entities(grouped, file, header):
    found = grouped(file(f"term,gloss,{header}\nelm,a tree,plant; wood,Q1|Q2\nash,a tree,N/A,-\n"))
    assert (relations(found, "elm"), relations(found, "ash")) == ((("plant", "wood"), ("Q1", "Q2")), ((), ()))


def test_a_column_of_types_can_be_chosen_or_turned_off(grouped, file):
    table = file("term,gloss,type,kingdom\nelm,a tree,noun,plant\n")
    assert grouped(table, columns={"types": "kingdom"}).senses("elm", "types") == [("plant",)]
    assert grouped(table, columns={"types": "type|kingdom"}).senses("elm", "types") == [("noun", "plant")]
    assert grouped(table, columns={"types": ""}).senses("elm", "types") == [()]


@pytest.mark.parametrize("flat", [True, False])
@pytest.mark.parametrize(
    ("given", "expected"),
    [
        (["a; b", "c|d", 7], ("a; b", "c|d", "7")),
        ("a", ("a",)),
        (7.0, ("7",)),
        (None, ()),
        ({"id": 1}, ()),
        ([[1]], ()),
    ],
)
def test_json_gives_texts_and_numbers_and_passes_over_nested_data(grouped, file, flat, given, expected):
    sense = {"description": "a tree", "types": given, "broader": given}
    found = grouped(file(json.dumps({"expression": "elm", **(sense if flat else {"senses": [sense]})})))
    assert relations(found, "elm") == (expected, expected)
    assert ("neither text nor ids" in found.text) == (given is not None and not expected)


def test_json_lines_give_a_name_that_is_no_title(grouped, file):
    senses = [{"description": "a state", "name": "Germany"}, {"description": "a gas", "name": {"en": "?"}}]
    found = grouped(file(json.dumps({"expression": "FRG", "senses": senses})))
    assert (found.senses("FRG", "name"), found.expressions) == (["Germany", None], {"FRG"})
