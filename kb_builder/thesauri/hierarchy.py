"""Cutting a WordNet's hierarchy into classes of about equal use, as Cilin's minor classes are."""

from collections import Counter
from collections.abc import Iterable, Iterator
from math import log1p

from kb_builder.thesauri.wordnet import WordNet
from spacy_primal.linking.mentions.grammar import function_words
from spacy_primal.linking.space.codes import CODES, Codebook
from spacy_primal.linking.space.corpus import Corpus

# WordNet's rules of detachment, from the manual page morphy(7WN).
_ENDINGS = {
    "n": "s: ses:s xes:x zes:z ches:ch shes:sh men:man ies:y",
    "v": "s: ies:y es:e es: ed:e ed: ing:e ing:",
    "a": "er: est: er:e est:e",
}
_RULES = [(part, *rule.split(":")) for part, rules in _ENDINGS.items() for rule in rules.split()]
_LEAST_WEIGHT = 5.0


def wordnet_codebook(wordnet: WordNet, corpus: Corpus) -> Codebook:
    """Give each word the classes of its synsets, and each inflected word of the corpus those of its base."""
    senses: dict[str, list[str]] = {}
    for id_, synset in wordnet.synsets.items():
        for word in synset.words:
            if " " not in word:
                senses.setdefault(word, []).append(id_)
    senses |= {word: found for word in corpus.words if (found := list(_inflected(word, wordnet, senses)))}
    if wordnet.english:
        for word in function_words("en"):  # WordNet has none of them, so "in" is an inch and "as" is arsenic
            senses.pop(word, None)

    # Weighing by use keeps the thousands of plant genera from taking most of the classes.
    weights = dict.fromkeys(wordnet.synsets, 0.0)
    for word, ids in senses.items():
        share = log1p(corpus.count(word)) / len(ids)
        for id_ in ids:
            weights[id_] += share
    class_of = _classes(wordnet, weights)
    classes: dict[str, list[str]] = {}
    for word, ids in senses.items():
        for id_ in ids:
            classes.setdefault(class_of[id_], []).append(word)
    return Codebook.from_classes(classes)


def _inflected(word: str, wordnet: WordNet, senses: dict[str, list[str]]) -> Iterator[str]:
    """The synsets of a word and of its base forms."""
    for base in (word, *wordnet.irregular.get(word, ())):
        yield from senses.get(base, ())
    for part, ending, replacement in _RULES if wordnet.english else ():
        if word.endswith(ending) and len(word) > len(ending) + 1:
            base_senses = senses.get(word.removesuffix(ending) + replacement, ())
            yield from (id_ for id_ in base_senses if wordnet.synsets[id_].part_of_speech == part)


def _leaves_first(parents: dict[str, str], ids: Iterable[str]) -> list[str]:
    """Each synset after its children. Those on a cycle, which real WordNets have, are left out."""
    waiting = Counter(parents.values())
    order = [id_ for id_ in ids if not waiting[id_]]
    for id_ in order:
        if (parent := parents.get(id_)) is not None:
            waiting[parent] -= 1
            if not waiting[parent]:
                order.append(parent)
    return order


def _classes(wordnet: WordNet, weights: dict[str, float]) -> dict[str, str]:
    """Each synset's class. Weight flows up the hierarchy, and a synset that gathers enough heads a class."""
    synsets = wordnet.synsets
    parents = {id_: synset.parent for id_, synset in synsets.items() if synset.parent in synsets}
    order = _leaves_first(parents, synsets)
    enough = max(sum(weights.values()) / CODES / 2, _LEAST_WEIGHT)  # a class ends up with about twice this
    for id_ in order:
        if weights[id_] < enough and id_ in parents:
            weights[parents[id_]] += weights[id_]
    class_of = {id_: synset.topic for id_, synset in synsets.items()}
    names: Counter[str] = Counter()
    for id_ in reversed(order):
        if weights[id_] >= enough:
            name = f"{next(iter(synsets[id_].words), id_).replace(' ', '_')}.{synsets[id_].part_of_speech}"
            names[name] += 1
            class_of[id_] = name if names[name] == 1 else f"{name}.{names[name]}"
        elif id_ in parents:
            class_of[id_] = class_of[parents[id_]]
    return class_of
