"""Reading a WordNet's synsets and their hierarchy from WN-LMF."""

from kb_builder.sources.streams import Source
from kb_builder.sources.xml_elements import Element, elements
from kb_builder.thesauri.wordnet import Synset, WordNet
from spacy_primal.errors import PrimalError
from spacy_primal.text import base_language, expression_key

_PARENT_RELATIONS = {"a": ("attribute",), "s": ("similar",)}
_HYPERNYMS = ("hypernym", "instance_hypernym")


def read_lmf(source: Source) -> WordNet:
    """The synsets of all the file's lexicons. Links that leave the file are ignored."""
    members: dict[str, list[str]] = {}
    synsets: dict[str, Synset] = {}
    irregular: dict[str, list[str]] = {}
    english = False
    for element in elements(source, "LexicalEntry", "Synset"):
        if (lemma := element.find("{*}Lemma")) is None:
            id_ = element.get("id", "")
            synsets[id_] = _synset(element, members.setdefault(id_, []))
            continue
        english = english or any(base_language(above.get("language")) == "en" for above in element.iterancestors())
        word = expression_key(lemma.get("writtenForm", ""))
        for sense in element.iter("{*}Sense"):
            members.setdefault(sense.get("synset", ""), []).append(word)
        for form in element.iter("{*}Form"):
            irregular.setdefault(expression_key(form.get("writtenForm", "")), []).append(word)
    if not any(synset.words for synset in synsets.values()):
        raise PrimalError(f"{source.name} holds no WN-LMF synsets with words.\nGive a whole WordNet as the thesaurus.")
    return WordNet(synsets, irregular, english)


def _synset(element: Element, words: list[str]) -> Synset:
    kind = element.get("partOfSpeech", "x")
    wanted = (*_HYPERNYMS, *_PARENT_RELATIONS.get(kind, ()))
    parents = (link.get("target") for link in element.iter("{*}SynsetRelation") if link.get("relType") in wanted)
    part = kind.replace("s", "a")
    return Synset(words, part, next(parents, None), element.get("lexfile") or f"other.{part}")
