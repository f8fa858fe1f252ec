import pytest

import kb_builder

SHIP = ("ship", "A destroyer of the United States Navy")


@pytest.fixture(scope="module")
def kb(kb_of, ranked):
    def typed(id_, *types):
        return {"id": id_, "description": "", "types": types}

    return kb_of(
        ranked(
            "Bush", SHIP, ("band", "A British rock band"), ("man", "43rd president"), ("town", "A town in Illinois")
        ),
        ranked("Kidd", SHIP),
        ranked("中山", ("舰", "民国时期的一艘军舰"), ("人", "中国近代的革命家"), ("市", "广东省下辖的地级市")),
        ranked("Lincoln", typed("car", "http://example.org/MotorVehicle"), typed("abe", "Q5"), typed("city", "City")),
        ranked("human", ("Q5", "A member of our species")),
        ranked("Ataxin", typed("protein", "Protein"), typed("gene", "Gene")),
    )


@pytest.mark.parametrize(
    ("span", "id_"),
    [
        ("Bush|PERSON", "man"),
        ("Bush|per", "man"),
        ("Bush|ORG", "band"),
        ("Bush|GPE", "town"),
        ("Bush|PRODUCT", "ship"),
        ("Kidd|PERSON", None),
        ("中山|PERSON", "人"),
        ("中山|GPE", "市"),
        ("Lincoln|PERSON", "abe"),
        ("Lincoln|LOC", "city"),
        ("Ataxin|GENE", "gene"),
    ],
)
def test_a_label_chooses_by_description_or_type(marked, kb, span, id_):
    assert marked(kb, f"[{span}]") == [id_]


def test_a_label_counts_beside_a_context(marked, kb):
    assert marked(kb, "The navy was waiting for [Bush|PERSON] and [Kidd|PERSON] that day.") == ["man", None]


def test_an_entity_labels_the_match_at_its_place(pipeline, kb, context):
    nlp = pipeline(kb, context=context)
    nlp.add_pipe("entity_ruler", first=True).add_patterns([{"label": "PERSON", "pattern": "Bush"}])
    doc = nlp("We saw Bush there.")
    assert [span.kb_id_ for span in (*doc.spans["primal"], *doc.ents)] == ["man", "man"]


def test_an_unknown_label_changes_nothing_and_passes_through(kb, context):
    spans = [{"start": 7, "end": 11} | label for label in ({}, {"label": "SOMETHING"}, {"label": 3})]
    texts = [{"text": "We saw Bush there.", "spans": [span]} for span in spans]
    linked = [document.spans[0] for document in kb_builder.link(kb, texts=texts, context=context)]
    assert len({(span.id, span.confidence) for span in linked}) == 1
    assert linked[1].to_dict()["label"] == "SOMETHING"
