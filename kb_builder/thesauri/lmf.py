"""Reading a WordNet's synsets and their hierarchy from WN-LMF."""

from pathlib import Path

from lxml import etree
from xopen import xopen

from kb_builder.thesauri.wordnet import Synset, WordNet
from spacy_primal.errors import PrimalError
from spacy_primal.text import base_language, expression_key

_PARENT_RELATIONS = {"a": ("attribute",), "s": ("similar",)}
_HYPERNYMS = ("hypernym", "instance_hypernym")


def read_lmf(path: Path) -> WordNet:
    """The synsets of all the file's lexicons. Links that leave the file are ignored."""
    members: dict[str, list[str]] = {}
    synsets: dict[str, Synset] = {}
    irregular: dict[str, list[str]] = {}
    languages = set()
    with xopen(path, "rb", threads=0) as stream:
        for _, element in etree.iterparse(stream, tag=("LexicalEntry", "Synset", "Lexicon")):
            if element.tag == "Lexicon":
                languages.add(base_language(element.get("language")))
            elif element.tag == "Synset":
                id_, kind = element.get("id", ""), element.get("partOfSpeech", "x")
                wanted = (*_HYPERNYMS, *_PARENT_RELATIONS.get(kind, ()))
                parents = [e.get("target") for e in element.iter("SynsetRelation") if e.get("relType") in wanted]
                topic = element.get("lexfile") or f"other.{kind}"
                synsets[id_] = Synset(
                    members.setdefault(id_, []), kind.replace("s", "a"), next(iter(parents), None), topic
                )
            elif (lemma := element.find("Lemma")) is not None:
                word = expression_key(lemma.get("writtenForm", ""))
                for sense in element.iter("Sense"):
                    members.setdefault(sense.get("synset", ""), []).append(word)
                for form in element.iter("Form"):
                    irregular.setdefault(expression_key(form.get("writtenForm", "")), []).append(word)
            element.clear()
    if not any(synset.words for synset in synsets.values()):
        raise PrimalError(f"{path} holds no WN-LMF synsets with words.\nGive a whole WordNet as the thesaurus.")
    return WordNet(synsets, irregular, english="en" in languages)
