import re
import unicodedata

import pytest
from hypothesis import given
from hypothesis import strategies as st

from spacy_primal.languages import base_language, is_language, language_tag
from spacy_primal.text import expression_key, simplify, standardize


@pytest.mark.parametrize(
    "forms", [("ＡＰＰＬＥ", "apple"), ("蘋果", "苹果"), ("O’Neil", "o'neil"), (" a \n ß", "A SS")]
)
def test_forms_of_one_expression_share_a_key(forms):
    assert expression_key(forms[0]) == expression_key(forms[1])


@given(st.text(st.characters(min_codepoint=0x3400, max_codepoint=0x9FFF) | st.characters()))
def test_simplifying_keeps_offsets_and_is_final(text):
    assert len(simplify(text)) == len(text)
    assert simplify(simplify(text)) == simplify(text)


def test_language_tags_are_well_formed_or_absent():
    assert [language_tag(tag) for tag in ("zh_CN", "ZH-hans", "Chinese", None)] == ["zh-CN", "zh-Hans", None, None]


@pytest.mark.parametrize(
    ("tag", "spellings"),
    [
        ("en", "eng ENG simple en-USA"),
        ("de", "deu ger"),
        ("zh", "cmn zho chi zh-cmn"),
        ("zh-Hans", "cmn-Hans zh-cmn-Hans"),
        ("yue", "zh-yue"),
        ("nan", "zh-min-nan"),
        ("lzh", "zh-classical"),
        ("be-tarask", "be-x-old"),
        ("sr-Latn", "sr-el"),
        ("nb", "no nob nor"),
        ("tl", "tgl fil"),
        ("he", "iw heb"),
        ("ku", "kmr"),
        *((code, "") for code in ["xx", "mul", "nn", "sr", "sh", "als", "pnb", "arz", "grc"]),
    ],
)
def test_the_codes_of_iso_wikis_and_spacy_agree(tag, spellings):
    codes = [tag, *spellings.split()]
    assert {language_tag(code) for code in codes} == {tag}
    assert all(map(is_language, codes))


def test_a_code_that_is_no_language_is_told_apart_and_still_has_a_base():
    codes = ["CN", "jp", "zz", "Chinese", "und"]
    assert not any(map(is_language, codes))
    assert [base_language(code) for code in codes] == ["zh", "ja", "zz", "", ""]


@given(st.from_regex(r"[a-zA-Z]{1,4}([-_][a-z0-9]{1,9}){0,4}", fullmatch=True) | st.text())
def test_any_text_gives_a_final_tag_or_none(text):
    assert language_tag(language_tag(text)) == language_tag(text)


@given(st.text(st.sampled_from("蘋果，ｶﾞ’ŉ각é́̈⾦豈") | st.characters()))
def test_standardizing_does_not_depend_on_whether_chinese_stands_beside_the_text(text):
    expected = simplify(re.sub("[‘’ʼ]", "'", unicodedata.normalize("NFKC", text)))
    assert (standardize(text), standardize(f"蘋 {text}")) == (expected, f"苹 {expected}")
