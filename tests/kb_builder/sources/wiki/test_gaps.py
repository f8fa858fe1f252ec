import pytest
from hypothesis import given
from hypothesis import strategies as st

from kb_builder.sources.wiki.wikitext import Wikitext


@pytest.mark.parametrize(
    ("text", "lead"),
    [
        ("'''Ely''', né le {{x|1}} à Lyon, est un guide.", "Ely est un guide."),
        (
            "'''Ely''', né le {{Date de naissance|3|mai|1900}}, vit à {{unité|9|m}}.",
            "Ely, né le 3 mai 1900, vit à 9 m.",
        ),
        ("'''Ely''' is a town. It has {{x|1}} people. It is old.", "Ely is a town. It is old."),
        ("'''Ely''' is a town, near {{x|1}}.", "Ely is a town."),
        ("'''Ely''' is a [[station]] on the {{x|1}}.", "Ely is a station."),
        ("'''Ely''' ({{x}} (Gray, 1758), {{x}}; born {{x}}) is a cat.", "Ely is a cat."),
        ("'''Ely''' {{IPAc-en|i}} is a town{{x}} {{fact}}.{{x}} It is old.", "Ely is a town. It is old."),
        ("'''甲'''是一座小镇，面积为{{x|1}}。", "甲是一座小镇。"),
        ("{{x|1}} is a town.", "Ely is a town."),
        ("The {{x|'''ely'''|y}} is a coat.", "The ely is a coat."),
        ("{{USS|Ely|DE-3|6}} was a {{sclass|Ely|frigate}}.", "USS Ely was a Ely-class frigate."),
        ("{{Short description|A town}}\n'''Ely''' is {{x}}.\n\nIt rains.", "A town"),
        ("{{Header}}\n== Events ==\n=== May ===\nIt rained.", ""),
    ],
)
def test_a_sentence_is_whole_or_the_stranded_words_go_too(text, lead):
    assert Wikitext("en").lead(text, "Ely") == lead


@pytest.mark.parametrize(
    ("text", "lead"),
    [(" is a town.", "Ely is a town."), ("Ely is a town. It has an area of . It is old.", "Ely is a town. It is old.")],
)
def test_extracted_text_is_made_whole(grouped, file, text, lead):
    assert grouped(file(f'<doc id="1" url="?curid=1" title="Ely">\nEly\n\n{text}\n</doc>\n')).senses("Ely") == [lead]


PIECES = ["{{x}}", "{{IPA}}", "'''A'''", "[[b]]", " is a c", ", ", ". ", "，", "。", "(", ")", ":\n* ", "\n"]


@given(st.lists(st.sampled_from(PIECES), max_size=20).map("".join))
def test_no_marker_reaches_a_description(text):
    assert Wikitext("en").lead(text, "A").isprintable()
