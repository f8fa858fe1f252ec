"""A WordNet's synsets and their hierarchy, from WN-LMF."""

from kb_builder.io import lmf
from kb_builder.io.streams import Source
from kb_builder.thesauri.wordnet import Synset, WordNet
from spacy_primal.errors import PrimalError
from spacy_primal.languages import base_language
from spacy_primal.text import expression_key

_HYPERNYMS = ("hypernym", "instance_hypernym")
_PARENT_RELATIONS = {"a": (*_HYPERNYMS, "attribute"), "s": (*_HYPERNYMS, "similar")}
"""Adjectives have no hypernyms, so they hang on their nouns, and satellites on their head adjectives."""


def read_lmf(source: Source) -> WordNet:
    """The synsets of all the file's lexicons and extensions. Links that leave the file are ignored."""
    members: dict[str, list[str]] = {}
    synsets: dict[str, Synset] = {}
    irregular: dict[str, list[str]] = {}
    lemmas: dict[str, str] = {}
    english = False
    for record in lmf.lmf_records(source):
        id_ = record.id or ""
        if isinstance(record, lmf.LexicalEntry):
            if record.lemma:
                lemmas[id_] = expression_key(record.lemma)
            elif id_ not in lemmas:
                continue
            english = english or base_language(record.lexicon.lang) == "en"
            for sense in record.senses:
                members.setdefault(sense.synset or "", []).append(lemmas[id_])
            for form in record.forms:
                irregular.setdefault(expression_key(form), []).append(lemmas[id_])
        elif not record.is_external:
            part = (record.part_of_speech or "x").replace("s", "a")
            synsets[id_] = Synset(members.setdefault(id_, []), part, _parent(record), record.lexfile or f"other.{part}")
        elif (base := synsets.get(id_)) and base.parent is None:
            synsets[id_] = base._replace(parent=_parent(record))
    if not any(synset.words for synset in synsets.values()):
        raise PrimalError(f"{source.name} holds no WN-LMF synsets with words.\nGive a whole WordNet as the thesaurus.")
    return WordNet(synsets, irregular, english)


def _parent(synset: lmf.Synset) -> str | None:
    wanted = _PARENT_RELATIONS.get(synset.part_of_speech or "", _HYPERNYMS)
    return next((target for relation, target in synset.relations if relation in wanted), None)
