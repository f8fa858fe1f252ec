import re
import unicodedata

import pytest
from hypothesis import given
from hypothesis import strategies as st

from spacy_primal.text import expression_key, language_tag, simplify, standardize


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


@given(st.text(st.sampled_from("蘋果，ｶﾞ’ŉ각é́̈⾦豈") | st.characters()))
def test_standardizing_does_not_depend_on_whether_chinese_stands_beside_the_text(text):
    expected = simplify(re.sub("[‘’ʼ]", "'", unicodedata.normalize("NFKC", text)))
    assert (standardize(text), standardize(f"蘋 {text}")) == (expected, f"苹 {expected}")
