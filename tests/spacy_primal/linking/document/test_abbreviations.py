import pytest
from hypothesis import given
from hypothesis import strategies as st

from spacy_primal import KnowledgeBase
from spacy_primal.linking.document.definitions import definitions
from spacy_primal.linking.linker import Linker
from spacy_primal.linking.mentions.passage import Passage


@pytest.fixture(scope="module")
def kb(kb_of, ranked):
    return kb_of(
        ranked("chronic kidney disease", ("ckd", "A lasting loss of the kidneys' function in a patient")),
        ranked("CKD", ("kit", "A kit of parts from which a car is assembled")),
        ranked("kidney injury", ("injury", "Harm to the kidneys of a patient")),
        ranked("AKI", ("airport", "An airport in Alaska")),
        ranked("glomerular filtration rate", ("gfr", "How fast the kidneys of a patient filter blood")),
        ranked("GFR decline", ("decline", "A fall in how fast the kidneys of a patient filter blood")),
        ranked("RRT", ("tree", "Rapidly exploring random tree"), ("dialysis", "Renal replacement therapy")),
        ranked("慢性肾脏病", ("肾病", "患者的肾脏功能长期受损的疾病")),
        ranked("世界卫生组织", ("世卫", "联合国负责卫生和疾病防治的机构")),
        ranked("蒂姆·库克", ("库克", "美国企业家，苹果公司的首席执行官")),
    )


@pytest.mark.parametrize(
    ("text", "short", "long_form"),
    [
        ("He has chronic kidney disease (CKD).", "CKD", "chronic kidney disease"),
        ("He has (besides chronic kidney disease [CKD]) gout.", "CKD", "chronic kidney disease"),
        ("He has CKD (chronic kidney disease).", "CKD", "chronic kidney disease"),
        ("It needs graphics processing units (GPUs; see below).", "GPUs", "graphics processing units"),
        ("Ask the Food and Drug Administration (hereafter the “FDA”).", "FDA", "Food and Drug Administration"),
        ("Use an advanced adaptive power controller (AAPC).", "AAPC", "advanced adaptive power controller"),
        ("It unwinds deoxyribonucleic acid (DNA).", "DNA", "deoxyribonucleic acid"),
        ("Give it in Coordinated Universal Time (UTC).", "UTC", "Coordinated Universal Time"),
        ("It ran at ten miles per hour (mph).", "mph", "miles per hour"),
        ("他患有慢性肾脏病（CKD）。", "CKD", "慢性肾脏病"),
        ("他患有CKD（慢性肾脏病）。", "CKD", "慢性肾脏病"),
        ("他患有慢性肾脏病（chronic kidney disease，CKD）。", "CKD", "慢性肾脏病"),
        ("这是首次公开发行（IPO）。", "IPO", "首次公开发行"),
        ("他致函世界衛生組織（以下簡稱「世衛」）。", "世衛", "世界衛生組織"),
        ("他考入北京大学（北大）。", "北大", "北京大学"),
        ("北京大学，简称北大，位于北京。", "北大", "北京大学"),
    ],
)
def test_a_definition_is_read(text, short, long_form):
    [definition] = definitions(Passage.of(text))
    assert (definition.short, text[slice(*definition.long_forms[0])]) == (short, long_form)


@pytest.mark.parametrize(
    "text",
    [
        "She moved to Portland in Oregon (Oregon).",
        "The swimmer Anna Berg (GER) won in 1998 (1999).",
        "It was cold. Keen dogs (CKD) barked.",
        "NASA (see below) said so.",
        "中国地质大学（中国）在北京（UTC+8）。",
    ],
)
def test_other_brackets_define_nothing(text):
    assert list(definitions(Passage.of(text))) == []


def test_an_abbreviation_takes_its_long_forms_link_wherever_it_stands(found, kb):
    text = "CKD is common. A patient with chronic kidney disease (CKD) needs care, and CKDs differ."
    assert found(kb, text) == [("CKD", "ckd"), ("chronic kidney disease", "ckd"), ("CKD", "ckd"), ("CKDs", "ckd")]


def test_one_that_the_kb_lacks_is_found_but_not_within_a_longer_name(found, kb):
    text = "The GFR (glomerular filtration rate) of a patient shows GFR decline, not eGFR."
    assert found(kb, text) == [("GFR", "gfr"), ("glomerular filtration rate", "gfr"), ("GFR decline", "decline")]


def test_one_whose_long_form_has_no_link_has_none(found, kb):
    links = found(kb, "The patient had acute kidney injury (AKI). AKI heals.")
    assert links == [("kidney injury", "injury"), ("AKI", None), ("AKI", None)]


def test_a_sense_that_spells_out_the_long_form_is_its_link(found, kb):
    assert found(kb, "They began renal replacement therapy (RRT).") == [("RRT", "dialysis")]


def test_a_second_definition_holds_from_there_on(found, kb):
    text = "A patient has chronic kidney disease (CKD). His car came completely knocked down (CKD). CKD is cheap."
    assert [id_ for name, id_ in found(kb, text) if name == "CKD"] == ["ckd", None, None]


def test_chinese_abbreviations_are_followed(found, kb):
    text = "世界卫生组织（简称世卫组织）关注患有慢性肾脏病（CKD）的患者。世卫组织说CKD是疾病。蒂姆·库克（CEO）也在。"
    assert [id_ for _, id_ in found(kb, text, "zh")] == ["世卫", "世卫", "肾病", "肾病", "世卫", "肾病", "库克"]


def test_a_marked_one_follows_a_long_form_that_nobody_marked(marked, kb):
    text = "A patient's glomerular filtration rate (GFR) shows acute kidney injury (AKI). [The GFR] fell with [AKI]."
    assert marked(kb, text) == ["gfr", None]


def test_it_is_a_little_less_sure_than_its_long_form_and_keeps_to_the_threshold(kb):
    store, text = KnowledgeBase.open(kb), "the glomerular filtration rate (GFR)"
    long_form, short = Linker(store, context="prior")(text)
    assert 0.9 < short.confidence < long_form.confidence
    assert [bool(each.sense) for each in Linker(store, context="prior", threshold=1)(text)] == [True, False]


def test_a_definition_holds_only_in_its_own_text(pipeline, kb):
    docs = pipeline(kb, context="prior").pipe(["chronic kidney disease (CKD)", "CKD"])
    assert [doc.spans["primal"][-1].kb_id_ for doc in docs] == ["ckd", "kit"]


PARTS = [
    *" (（)）,，.\n-·'",
    "CKD",
    "GFR",
    "chronic kidney disease",
    "世界卫生组织",
    "简称",
    "世卫",
    "库克",
    "Tom",
    "Lee",
    "s",
]


def test_any_text_gives_mentions_in_order_that_do_not_overlap(kb):
    linker = Linker(KnowledgeBase.open(kb), context="prior")

    @given(st.lists(st.sampled_from(PARTS), max_size=30).map("".join))
    def check(text):
        edges = [edge for mention in linker(text) for edge in (mention.start, mention.end)]
        assert [0, *edges, len(text)] == sorted([0, *edges, len(text)])

    check()


@pytest.mark.parametrize(("others", "id_"), [(["European Union"], "European Union"), ([], None)])
def test_one_that_spells_the_end_of_a_longer_name_does_not_follow_that_name(kb_of, others, id_):
    linker = Linker(kb_of("President of the European Union", *others), context="prior")
    mentions = linker("The President of the European Union (EU) spoke for the EU.")
    assert [mention.sense.id for mention in mentions[1:]] == ([id_] * 2 if id_ else [])
