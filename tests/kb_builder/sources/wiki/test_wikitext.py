import pytest
from hypothesis import given
from hypothesis import strategies as st

from kb_builder.sources.text.prose import resolve_conversions, tidy
from kb_builder.sources.text.titles import split_title
from kb_builder.sources.wiki.wikitext import Wikitext


@pytest.mark.parametrize(
    ("text", "lead"),
    [
        ("{{Infobox\n| a = {{b|c}}\n\n| d = <math>x_{y^{2}}</math>\n}}\n'''A''' is [[b|c]]s.\n\nMore.", "A is cs."),
        ("[[File:a.png|thumb|A [[b]] c.]]\n[[Bild:c|d]]A is b.[[Kategorie:C]] [[fr:A]]", "A is b."),
        ("{| class=x\n|-\n| a\n{|\n| b\n|}\nText in a cell.\n|}\nA is b.", "A is b."),
        (":''For other uses, see B.''\n''Not to be confused with C.''\n__NOTOC__\nA is b.", "A is b."),
        (
            "A<ref name=x/> is<ref>{{cite|a=}}\n\nb</ref> b<!-- c\n\nd -->.\n<!-- e -->\nIt is&nbsp;c.",
            "A is b. It is c.",
        ),
        ("'''A''' ({{IPA|x}}; German: {{audio|y}}; born 1950) is b ({{efn|c}}).", "A (born 1950) is b."),
        ("A ({{lang|de|Ah}}) is {{convert|3|to|4|km2}} of {{nowrap|[[b|c]]}}.", "A (Ah) is 3 to 4 km² of c."),
        ("'''甲'''（{{lang-en|A}}，{{x}}）是{{link-en|乙|B}}（{{y}}）。", "甲（A）是乙。"),
        ("A is [http://a.example b], H<sub>2</sub>O and x < y.", "A is b, H2O and x < y."),
        ("A is one of:\n* [[b]]\n* c\n\nMore.", "A is one of: b; c"),
        ("<center>A caption</center>\n\n'''A''' is b.", "A is b."),
        ("== History ==\nA was b.", "A was b."),
        ("-{{Infobox|a=b}}-\n\nA is b.", "A is b."),
        ("{{stub}}\n* a list", ""),
    ],
)
def test_the_lead_is_the_first_paragraph_of_prose_without_markup(text, lead):
    assert Wikitext("en", ["Bild", "Kategorie"]).lead(text) == lead


@pytest.mark.parametrize(
    ("text", "lang", "plain"),
    [
        ("-{zh-hant:邦; zh-hans:联邦州;}-", "zh", "联邦州"),
        ("-{zh-cn:域;zh-tw:體}-", "zh-Hant", "體"),
        ("-{zh-hk:包}-", "zh", "包"),
        ("主-{}-教练-{澄}-", "zh", "主教练澄"),
        ("-{H|zh-cn:a;zh-tw:b}--{A|zh-cn:c;zh-tw:d}--{R|e}-", "zh", "ce"),
    ],
)
def test_conversion_markup_gives_one_form(text, lang, plain):
    assert resolve_conversions(text, lang) == plain


@pytest.mark.parametrize(
    ("text", "plain"),
    [
        ("《甲》（）是乙（，；）。", "《甲》是乙。"),
        ("甲（（原名乙）；），是丙（，缩写为PC (AP)）。", "甲（（原名乙）），是丙（缩写为PC (AP)）。"),
        ("A ( or ) is b , c; .", "A is b, c."),
        ("printf() writes 1,000 (or 3:1) .NET files.", "printf() writes 1,000 (or 3:1) .NET files."),
    ],
)
def test_tidying_closes_gaps_and_leaves_sound_text(text, plain):
    assert tidy(text) == plain


@pytest.mark.parametrize(
    ("title", "name"),
    [
        *((title, "苹果") for title in ("苹果（水果）", "苹果 (水果)", "苹果(水果)", "苹果[水果]")),
        ("Aa (river (France))", "Aa"),
        *((title, title) for title in ("f(x)", "(Untitled)", "（无题）", "[1]")),
    ],
)
def test_only_a_qualifier_is_cut_from_a_title(title, name):
    assert split_title(title, square=True)[0] == name


PIECES = [
    "{{",
    "}}",
    "[[",
    "]]",
    "{|",
    "|}",
    "|",
    "<ref>",
    "</ref>",
    "<!--",
    "-->",
    "''",
    "\n",
    "a.",
    "-{",
    "}-",
    "{{bd|",
]


@given(st.lists(st.sampled_from(PIECES), max_size=30).map("".join))
def test_broken_markup_leaves_no_template_or_note_in_the_lead(text):
    lead = Wikitext("zh").lead(text)
    assert not any(mark in lead for mark in ("{{", "<ref>", "<!--", "\n"))
