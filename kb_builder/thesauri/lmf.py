"""Reading a WordNet's synsets and their hierarchy from WN-LMF."""

from kb_builder.io.streams import Source
from kb_builder.io.xml_elements import Element, elements, local_name
from kb_builder.thesauri.wordnet import Synset, WordNet
from spacy_primal.errors import PrimalError
from spacy_primal.languages import base_language
from spacy_primal.text import expression_key

_PARENT_RELATIONS = {"a": ("attribute",), "s": ("similar",)}
_HYPERNYMS = ("hypernym", "instance_hypernym")


def read_lmf(source: Source) -> WordNet:
    """The synsets of all the file's lexicons and extensions. Links that leave the file are ignored."""
    members: dict[str, list[str]] = {}
    synsets: dict[str, Synset] = {}
    irregular: dict[str, list[str]] = {}
    lemmas: dict[str, str] = {}
    english = False
    for element in elements(source, "LexicalEntry", "ExternalLexicalEntry", "Synset", "ExternalSynset"):
        id_, name = element.get("id", ""), local_name(element)
        if name == "Synset":
            synsets[id_] = _synset(element, members.setdefault(id_, []))
        elif name == "ExternalSynset":
            if (base := synsets.get(id_)) and base.parent is None:
                synsets[id_] = base._replace(parent=_parent(element, _HYPERNYMS))
        else:
            if (lemma := element.find("{*}Lemma")) is not None:
                lemmas[id_] = expression_key(lemma.get("writtenForm", ""))
            elif id_ not in lemmas:
                continue
            english = english or any(base_language(above.get("language")) == "en" for above in element.iterancestors())
            for sense in element.iter("{*}Sense"):
                members.setdefault(sense.get("synset", ""), []).append(lemmas[id_])
            for form in element.iter("{*}Form"):
                irregular.setdefault(expression_key(form.get("writtenForm", "")), []).append(lemmas[id_])
    if not any(synset.words for synset in synsets.values()):
        raise PrimalError(f"{source.name} holds no WN-LMF synsets with words.\nGive a whole WordNet as the thesaurus.")
    return WordNet(synsets, irregular, english)


def _synset(element: Element, words: list[str]) -> Synset:
    kind = element.get("partOfSpeech", "x")
    wanted = (*_HYPERNYMS, *_PARENT_RELATIONS.get(kind, ()))
    part = kind.replace("s", "a")
    return Synset(words, part, _parent(element, wanted), element.get("lexfile") or f"other.{part}")


def _parent(synset: Element, relations: tuple[str, ...]) -> str | None:
    links = synset.iter("{*}SynsetRelation")
    return next((link.get("target") for link in links if link.get("relType") in relations), None)
