import pytest

from spacy_primal.errors import PrimalError

ONTOLOGY = r"""format-version: 1.2
remark: Boats, and their parts

[Term]
id: BT:2 ! oar
name: oar {source="x"} ! a comment
def: "A \"pole\" ! with a blade,\nof wood." [PMID: 1, an unquoted remark]
synonym: "scull" EXACT []
synonym: "stick" BROAD []
exact_synonym: "sweep" []
is_a: BT:1 {is_inferred="true"} ! part
[Term]
id: BT:3
name: paddle
is_obsolete: true

[Typedef]
id: part_of
name: part of
"""


def test_terms_come_with_exact_synonyms_and_parents_less_obsolete_ones(grouped, file):
    found = grouped(file(ONTOLOGY))
    (oar,) = found.entry("oar").senses
    assert found.expressions == {"oar", "scull", "sweep"}
    assert (oar.id, oar.description, oar.broader) == ("BT:2", 'A "pole" ! with a blade, of wood.', ("BT:1",))
    assert oar.iri == "http://purl.obolibrary.org/obo/BT_2"
    assert found.summary.left_out == {"obsolete terms": 1, "relations": 1}


def test_a_bad_stanza_is_named_or_set_aside(grouped, file):
    path = file(ONTOLOGY + '[Term]\nid: BT:4\nname: keel\ndef: "Cut short')
    with pytest.raises(PrimalError, match='line 20: the text of "def"'):
        grouped(path)
    assert grouped(path, skip_bad=True).summary.rejected == 1
