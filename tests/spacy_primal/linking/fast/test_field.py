from itertools import product

from spacy_primal import KnowledgeBase, Linker
from spacy_primal.linking.fast.field import field_of
from spacy_primal.linking.fast.senses import bundled_reader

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


def test_a_wiki_with_a_wording_of_its_own_is_not_taken_for_one_field(kb_of, ranked):
    def focus(subjects):
        wording = "This is a simple page that children can read, and it tells about {} and {}."
        entries = [ranked(f"{a} {b}", (f"{a}-{b}", wording.format(a, b))) for a, b in product(subjects, subjects)]
        return field_of(list(KnowledgeBase.open(kb_of(*entries))), bundled_reader()).focus

    mixed = ["volcanoes", "football", "violins", "elections", "cheese", "Egypt", "algebra", "sharks", "poetry", "banks"]
    assert focus(mixed) < 0.7 * focus(PARTS)
