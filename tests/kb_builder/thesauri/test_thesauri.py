import io

import pytest
from hypothesis import given
from hypothesis import strategies as st

from kb_builder.thesauri import hierarchy, read_thesaurus
from kb_builder.thesauri.wordnet import one_sense_words, read_database
from spacy_primal.errors import PrimalError
from spacy_primal.linking.space.corpus import Corpus

CILIN = (
    "Aa01A01= 人类 人民 人民\u3000群众\r\nAa01B02# 居民 市民 农民\r\n\r\nBh07A14@ 苹果\r\nBh07A15= 水果 果实 人民\r\n"
)
NOUNS = """\
  1 The licence stands in lines that start with two spaces.
00000001 05 n 01 animal 0 000 | a living thing
00000002 05 n 02 Cat 0 true_cat 0 001 @ 00000001 n 0000 | a small feline; "the cat purred"
00000003 05 n 01 mouse 0 002 ~ 00000009 n 0000 @ 00000001 n 0000 | a small rodent
00000004 06 n 01 device 0 000 | a made thing
00000005 06 n 01 mouse 1 001 @ 00000004 n 0000 | a pointing device
00000006 23 n 02 inch 0 in 0 000 | a unit of length
"""
LMF = """<?xml version="1.0" encoding="UTF-8"?>
<!DOCTYPE LexicalResource SYSTEM "WN-LMF-1.1.dtd">
<LexicalResource><Lexicon id="x" language="de">
<LexicalEntry id="a"><Lemma writtenForm="Tier" partOfSpeech="n"/><Sense id="a1" synset="s1"/></LexicalEntry>
<LexicalEntry id="b"><Lemma writtenForm="Maus" partOfSpeech="n"/><Form writtenForm="Mäuse"/>
<Sense id="b1" synset="s2"/></LexicalEntry>
<Synset id="s1" partOfSpeech="n"><SynsetRelation relType="hypernym" target="elsewhere"/></Synset>
<Synset id="s2" partOfSpeech="n"><SynsetRelation relType="hypernym" target="s1"/></Synset>
</Lexicon></LexicalResource>"""


def classes(path, text=""):
    codebook = read_thesaurus(path)(Corpus([text], io.BytesIO()))
    return {word: [codebook.names[code] for code in codes] for word, codes in codebook.codes.items()}


@pytest.fixture
def database(tmp_path):
    (tmp_path / "data.noun").write_text(NOUNS)
    (tmp_path / "noun.exc").write_text("mice mouse\n")
    (tmp_path / "data.adj").write_text("00000001 01 a 01 feline(a) 0 001 \\ 00000002 n 0101 | of cats\n")
    (tmp_path / "data.verb").write_text(
        "00000001 41 v 01 restrain 0 001 @ 00000002 v 0000 01 + 08 00 | hold back\n"
        "00000002 41 v 01 inhibit 0 001 @ 00000001 v 0000 01 + 08 00 | keep in check\n"
    )
    return tmp_path


@pytest.mark.parametrize("encoding", ["gbk", "utf-8", "utf-8-sig", "utf-16"])
def test_cilin_gives_its_minor_classes_in_any_usual_encoding(tmp_path, encoding):
    (path := tmp_path / "cilin.txt").write_bytes(CILIN.encode(encoding))
    found = classes(path)
    assert (len(found), found["人民"], found["群众"], found["苹果"]) == (9, ["Aa01", "Bh07"], ["Aa01"], ["Bh07"])


def test_the_headings_of_cilin_give_no_words(tmp_path):
    (path := tmp_path / "cilin.txt").write_text("A 人\nAa 泛称\nAa01 人类\nAa01A 众人\nAa01A01= 人民 群众\n", "utf-8")
    assert classes(path) == {"人民": ["Aa01"], "群众": ["Aa01"]}


@given(
    st.dictionaries(st.text("人山水火", min_size=1), st.from_regex(r"[A-L][a-n][0-9]{2}", fullmatch=True), min_size=1)
)
def test_every_word_of_cilin_comes_back_with_its_class(tmp_path_factory, words):
    path = tmp_path_factory.getbasetemp() / "written-cilin.txt"
    path.write_text("".join(f"{code}A01= {word}\n" for word, code in words.items()), "utf-8")
    assert classes(path) == {word: [code] for word, code in words.items()}


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (CILIN + "人 士\n", "line 6: this line does not start with a Cilin class"),
        ("", "holds no words"),
        (LMF[:-30], "broken or cut short"),
        ("<html/>", "holds no WN-LMF synsets"),
    ],
)
def test_a_file_that_is_no_thesaurus_is_refused(tmp_path, content, message):
    (path := tmp_path / "thesaurus").write_bytes(content.encode())
    with pytest.raises(PrimalError, match=message):
        classes(path)


def test_the_real_cilin_has_the_papers_number_of_classes_less_three(shared):
    assert len({name for names in classes(shared / "formats/thesaurus/cilin.txt").values() for name in names}) == 1425


def test_wordnet_classes_gather_synsets_under_one_that_is_used_enough(database, monkeypatch):
    monkeypatch.setattr(hierarchy, "_LEAST_WEIGHT", 2.0)
    found = classes(database, "animal cat cats mice feline device in restrained")
    assert found["cats"] == found["cat"] == found["feline"]
    assert found["mice"] == found["mouse"] == [*found["animal"], "noun.06"]
    assert found["cat"] != found["device"]
    assert found["restrained"] == found["inhibit"] == ["verb.41"]  # their hypernyms make a cycle
    assert "in" not in found


def test_one_sense_words_come_with_their_glosses_less_the_examples(database):
    found = one_sense_words(read_database(database))
    assert (found["cat"], found["feline"], "mouse" in found) == ("a small feline", "of cats", False)


def test_a_broken_synset_is_named_by_file_and_line(database):
    (database / "data.noun").write_text(NOUNS + "00000007 05 n 02 dog")
    with pytest.raises(PrimalError, match=r"data\.noun, line 8"):
        read_database(database)


def test_lmf_gives_classes_by_hypernym_and_inflects_by_its_own_forms(tmp_path, monkeypatch):
    monkeypatch.setattr(hierarchy, "_LEAST_WEIGHT", 2.0)
    (path := tmp_path / "wordnet.xml").write_text(LMF, "utf-8")
    assert classes(path, "Tier Tiers Maus Mäuse") == {word: ["tier.n"] for word in ("tier", "maus", "mäuse")}
