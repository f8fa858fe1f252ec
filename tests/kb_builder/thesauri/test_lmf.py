from kb_builder.io.streams import Source
from kb_builder.thesauri.lmf import read_lmf

EXTENDED = """<LexicalResource><Lexicon id="base" language="en">
<LexicalEntry id="e"><Lemma writtenForm="goose"/><Sense synset="bird"/></LexicalEntry>
<Synset id="bird" partOfSpeech="n"/></Lexicon>
<LexiconExtension id="more" language="en"><Extends ref="base"/>
<ExternalLexicalEntry id="e"><Form writtenForm="geese"/><Sense synset="fool"/></ExternalLexicalEntry>
<Synset id="fool" partOfSpeech="n"/><Synset id="animal" partOfSpeech="n"/>
<ExternalSynset id="bird"><SynsetRelation relType="hypernym" target="animal"/></ExternalSynset>
</LexiconExtension></LexicalResource>"""


def test_an_extension_adds_senses_forms_and_hypernyms(tmp_path):
    (path := tmp_path / "wordnet.xml").write_text(EXTENDED)
    wordnet = read_lmf(Source(path))
    assert (wordnet.synsets["fool"].words, wordnet.synsets["bird"].parent) == (["goose"], "animal")
    assert wordnet.irregular == {"geese": ["goose"]}
