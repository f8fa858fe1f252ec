"""Names in the forms that people write them in. In each text, the expected mentions stand in ⟦brackets⟧."""

import json
import re
import shutil

import pytest
import spacy

import kb_builder
from spacy_primal import Linker, PrimalError

CASES = {
    "plural names": ("en", "Telescopes; Exoplanets; Nebulae", "A ⟦telescope⟧ saw an ⟦exoplanet⟧ in a ⟦nebula⟧."),
    "plural text": ("en", "CPU; iPad; wolf; criterion", "Two ⟦CPUs⟧, three ⟦iPads⟧, ⟦wolves⟧ and ⟦criteria⟧."),
    "plural head": ("en", "point of sale", "All ⟦points of sale⟧ closed."),
    "plurals that are verbs too": (
        "en",
        "analysis; leaf; Graf; basis; Shelves",
        "Two ⟦analyses⟧ of ⟦leaves⟧ on graves, bases and a ⟦shelf⟧.",
    ),
    "a given name is no singular": ("en", "roberts", "He left. Robert wrote."),
    "a preposition takes no hyphen": ("en", "in-fighting; make-up", "They died in fighting to make up for it."),
    "no plurals": ("en", "physic; Mars; lens; Spokes; Corpses", "In physics, the corps spoke of len and mar."),
    "russian": ("ru", "сервер; база данных", "На ⟦серверах⟧ нет ⟦базы данных⟧."),
    "russian plural name": ("ru", "планеты", "Мы видели ⟦планету⟧."),
    "german": ("de", "Haus; Vertrag", "In den ⟦Häusern⟧ liegen die ⟦Verträge⟧."),
    "german umlauts": ("de", "München; Höhe; Bär", "In ⟦Muenchen⟧ suchen ⟦Bären⟧ das Höhere."),
    "a word is no form of a name": ("ru", "Перу; Собака", "Он писал пером о ⟦собаке⟧."),
    "korean": ("ko", "서울; 컴퓨터; 에", "⟦서울에서도⟧ ⟦컴퓨터들이⟧ 많다. 그 '도시'에서는 없다."),
    "ligature": ("fr", "œuvre", "C'est l'⟦oeuvre⟧."),
    "french": ("fr", "cheval; réseau social", "Les ⟦chevaux⟧ et les ⟦réseaux sociaux⟧."),
    "spanish": ("es", "canción", "Oímos dos ⟦canciones⟧."),
    "polish": ("pl", "komputer", "Pracuję na ⟦komputerze⟧."),
    "finnish": ("fi", "talo", "Asun ⟦talossa⟧."),
    "british": ("en", "brain tumor; haemoglobin; fiber", "⟦Brain tumours⟧, ⟦hemoglobin⟧ and ⟦fibre⟧."),
    "no british": ("en", "Cesar; for; canes; Boeing", "We saw Caesar being in four canoes."),
    "dashes": ("en", "X-ray tube; deep learning", "An ⟦X ray tube⟧ and ⟦deep–learning⟧ tools."),
    "solid": ("en", "cooperation; IL-6; GPT4; aside", "In ⟦co-operation⟧, ⟦IL6⟧, ⟦GPT-4⟧ and an A-side."),
    "a pause is no hyphen": ("en", "dog house", "We fed the dog — house rules."),
    "broken words": ("en", "message; mess; age", "A ⟦mess-\nage⟧ and a ⟦mess\xadage⟧."),
    "broken chinese": ("zh", "机器学习; 学习", "他研究⟦机器 学习⟧和⟦机器\n学习⟧。"),
    "parts of chinese names": ("zh", "张燕; 马", "记者马云亮、张燕瑾报道，⟦张燕⟧称，她有一匹⟦马⟧。"),
    "accents": ("en", "São Paulo; Malmö", "From ⟦Sao Paulo⟧ to ⟦Malmo\u0308⟧."),
    "an accent makes another word": ("es", "año", "El ano y el ⟦año⟧."),
    "turkish": ("tr", "İstanbul; ışık", "⟦İSTANBUL⟧ ve ⟦istanbul⟧. ⟦Işık⟧ var."),
    "acronym first": ("en", "TLS (Transport Layer Security)", "⟦TLS⟧ means ⟦transport layer security⟧."),
    "acronym last": ("en", "Intrusion Detection System (IDS)", "An ⟦IDS⟧ is an ⟦intrusion detection system⟧."),
    "loose acronyms": (
        "en",
        "XSS (Cross-Site Scripting); InfoSec (Information Security); C2 (Command and Control); "
        "ACL(Access Control List)",
        "⟦Cross-site scripting⟧, ⟦information security⟧, ⟦command and control⟧ and ⟦ACLs⟧.",
    ),
    "no acronym": ("en", "Green Party (UK); AIM (software)", "The UK has software."),
    "qualifier": ("en", "power (physics)", "The ⟦power⟧ rose, as physics says."),
    "inverted": ("en", "Leukemia, myeloid", "She has ⟦myeloid leukemia⟧."),
    "aside": ("en", "magnetic resonance imaging", "We used ⟦magnetic resonance (MR) imaging⟧ twice."),
    "possessive": ("en", "Crohn disease; Ohm's law; dog house", "⟦Crohn's disease⟧, ⟦Ohm law⟧, the dog's house."),
    "a source in capitals": ("en", "ESSENTIAL TREMOR; SAD; KD", "An ⟦essential tremor⟧ is sad at 20 kD."),
    "longest": ("en", "red giant; giant molecular cloud", "A red ⟦giant molecular cloud⟧."),
    "letters": ("en", "D; J", "We use ⟦D⟧ and ⟦J⟧, but not R&D or J++."),
    "glued": ("en", "WebGL; HER2; EGFR", "It has ⟦WebGL⟧. We saw ⟦HER2⟧/⟦EGFR⟧ too."),
    "parts of numbers": ("en", "38", "It rose by 20.38 points."),
}


@pytest.fixture(params=["Linker", "no language", "pipe"])
def offsets(request, pipeline):
    def run(kb, text, lang):
        if request.param == "pipe":
            doc = pipeline(kb, lang if _has_tokenizer(lang) else "xx")(text)
            return [span._.offsets for span in doc.spans["primal"]]
        return [(each.start, each.end) for each in Linker(kb, lang=lang if request.param == "Linker" else None)(text)]

    return run


def _has_tokenizer(lang):
    try:
        return bool(spacy.blank(lang))
    except ImportError:
        return False


def written(offsets, kb, text, lang):
    return [text[start:end] for start, end in offsets(kb, text, lang)]


def expected(annotated):
    return re.sub("[⟦⟧]", "", annotated), re.findall("⟦(.*?)⟧", annotated, re.DOTALL)


@pytest.mark.parametrize(("lang", "names", "annotated"), CASES.values(), ids=CASES)
def test_a_name_is_found_as_it_is_written(offsets, kb_of, ranked, lang, names, annotated):
    text, mentions = expected(annotated)
    kb = kb_of(*(ranked(name, name, lang=lang) for name in names.split("; ")))
    assert written(offsets, kb, text, lang) == mentions


def test_the_public_faults(offsets, kb_of, ranked, shared):
    for line in (shared / "faults/mentions.jsonl").read_text("utf-8").splitlines():
        case = json.loads(line)
        kb = kb_of(*(ranked(name, (name, description), lang=case["lang"]) for name, description in case["kb"]))
        assert written(offsets, kb, case["text"], case["lang"]) == case["expect"]


def test_a_unit_is_not_the_code_of_a_country(shared, tmp_path):
    kb_builder.build(shared / "faults/wikidata/code-alias.json", tmp_path / "codes.kb")
    linker = Linker(tmp_path / "codes.kb", context="prior")
    assert (len(linker("Add 5 ml of water")), len(linker("She flew to Mali"))) == (0, 1)


def test_an_exact_spelling_wins_over_another_form(kb_of):
    linker = Linker(kb_of("pâte", "pâté", "pate", "Labour Party", "Labor Party", "glass", "glasses"), context="prior")
    names = ["pâté", "pate", "pâte", "Labour Party", "Labor Party", "glasses", "glass"]
    assert [mention.sense.id for mention in linker(", ".join(names))] == names


def test_qualified_namesakes_are_the_senses_of_the_bare_term(kb_of, ranked):
    kb = kb_of(
        ranked("cell (biology)", ("unit", "The smallest unit of a living organism, with a nucleus and a membrane")),
        ranked("cell (prison)", ("room", "A locked room in a jail for a prisoner")),
    )
    texts = ("The guard locked the prisoner in his cell.", "The nucleus of the cell lies within its membrane.")
    assert [Linker(kb)(text)[0].sense.id for text in texts] == ["room", "unit"]


@pytest.mark.parametrize("compiled_entries", [0, 5000])
def test_a_released_kb_finds_other_forms(kb_of, as_format_1, tmp_path, monkeypatch, compiled_entries):
    monkeypatch.setattr("spacy_primal.kb.format_1.ENTRIES_COMPILED_AT_ONCE", compiled_entries)
    kb = as_format_1(shutil.copy(kb_of("Black holes", "blood-brain barrier", "İzmir"), tmp_path / "old.kb"))
    text, mentions = expected("A ⟦black hole⟧, the ⟦blood brain barrier⟧ and ⟦İzmir⟧.")
    assert [text[each.start : each.end] for each in Linker(kb, lang="en")(text)] == mentions


def test_a_language_that_the_kb_lacks_is_refused(kb_of, ranked):
    with pytest.raises(PrimalError, match='no entries in "fr", only in en'):
        Linker(kb_of(ranked("apple", "fruit", lang="en")), lang="fr")
