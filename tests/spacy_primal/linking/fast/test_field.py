from itertools import product

from spacy_primal import KnowledgeBase, Linker
from spacy_primal.linking.fast.field import SAMPLED_ENTRIES, field_of
from spacy_primal.linking.fast.senses import bundled_reader
from spacy_primal.linking.pipe.resources import STARTER_KB

PARTS = ["socket", "buffer", "pointer", "compiler", "thread", "bytecode", "mutex", "parser", "register", "kernel"]


def test_a_glossary_of_one_field_links_an_everyday_word_only_in_that_fields_text(kb_of, ranked):
    entries = [
        ranked(f"{a} {b}", (f"{a}-{b}", f"A function of the interpreter that passes a {a} object to the {b} module."))
        for a, b in product(PARTS, PARTS)
    ]
    kind = ranked("type", ("type", "What kind of object a value is, which decides the functions that take it."))
    linker = Linker(KnowledgeBase.open(kb_of(kind, *entries)))
    general, own = "This type of meteorite is rare in the desert.", "The function checks the type of each object."
    assert [linker(text)[0].sense is not None for text in (general, own)] == [False, True]


def test_a_kb_of_many_subjects_has_next_to_no_focus():
    entries = KnowledgeBase.open(STARTER_KB).tables.sample("en", SAMPLED_ENTRIES)
    assert 0 <= field_of(entries, bundled_reader()).focus < 0.3
