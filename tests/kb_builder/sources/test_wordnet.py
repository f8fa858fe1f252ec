import pytest

BASE = """<Lexicon id="base" language="en">
<LexicalEntry id="elm"><Lemma writtenForm="elm" partOfSpeech="n"/>
  <Sense id="elm1" synset="tree"><Count>2</Count></Sense><Sense id="elm2" synset="wood"/></LexicalEntry>
<LexicalEntry id="ash"><Lemma writtenForm="ash" partOfSpeech="n"/></LexicalEntry>
<Synset id="tree" ili="i1"><Definition language="de">ein Baum</Definition><Definition>a tree</Definition></Synset>
<Synset id="wood" ili=""/></Lexicon>"""
EXTENSION = """<LexiconExtension id="more" language="en"><Extends ref="base"/>
<ExternalLexicalEntry id="elm"><Form writtenForm="elms"/><Sense id="elm3" synset="code"/>
  <ExternalSense id="elm1"><Count>3</Count></ExternalSense></ExternalLexicalEntry>
<ExternalLexicalEntry id="ash"><Sense id="ash1" synset="tree"/></ExternalLexicalEntry>
<Synset id="code" ili=""><Definition>a language</Definition></Synset>
<ExternalSynset id="wood"><Definition>its wood</Definition></ExternalSynset></LexiconExtension>"""


@pytest.fixture
def wordnets(file):
    def write(*contents):
        return [file(f"<LexicalResource>{text}</LexicalResource>", f"wn{n}") for n, text in enumerate(contents)]

    return write


@pytest.mark.parametrize("contents", [[BASE + EXTENSION], [BASE, EXTENSION], [EXTENSION, BASE]], ids=range(3))
def test_an_extension_adds_senses_forms_counts_and_definitions(grouped, wordnets, contents):
    found = grouped(*wordnets(*contents))
    assert found.senses("elm") == found.senses("elms") == ["a tree", "its wood", "a language"]
    assert (found.senses("elm", "count"), found.senses("elm", "aliases")[0]) == ([5, None, None], ("elms",))
    assert (found.senses("ash"), found.summary.used.total(), found.summary.records) == (["a tree"], 4, 4)


def test_an_extension_finds_its_own_base_among_lexicons_with_the_same_ids(grouped, wordnets):
    entry = '<LexicalEntry id="ash"><Lemma writtenForm="Esche"/></LexicalEntry>'
    other = f'<Lexicon id="other" language="de">{entry}</Lexicon>'
    assert grouped(*wordnets(other, BASE, EXTENSION), aliases=False).expressions == {"elm", "ash"}


def test_senses_added_to_a_wordnet_that_was_not_read_are_counted(grouped, wordnets):
    assert "2  left out  senses that an extension adds" in grouped(*wordnets(EXTENSION)).text


def test_a_definition_is_borrowed_in_the_word_s_own_language(grouped, wordnets):
    german = """<Lexicon id="de" language="de"><LexicalEntry id="u"><Lemma writtenForm="Ulme"/><Sense synset="z"/>
        </LexicalEntry><Synset id="z" ili="i1"><ILIDefinition>a tall tree</ILIDefinition></Synset></Lexicon>"""
    assert grouped(*wordnets(german, BASE)).senses("Ulme") == ["ein Baum"]
    assert grouped(*wordnets(german)).senses("Ulme") == ["a tall tree"]
