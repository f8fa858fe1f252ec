"""Whether a match in English text is only a part of a longer name, as Boston is in "Boston Symphony Orchestra"."""

import re
from collections.abc import Iterator
from math import exp
from typing import NamedTuple

import numpy as np
from safetensors.numpy import load_file

from spacy_primal._compute.arrays import FloatArray
from spacy_primal._compute.memo import Memo
from spacy_primal._files.paths import PACKAGE_DATA
from spacy_primal.linking.context import Odds
from spacy_primal.linking.document.kinds import Kinds
from spacy_primal.linking.fast.field import Field
from spacy_primal.linking.fast.word_vectors import CACHED_WORDS, WordVectors
from spacy_primal.linking.mentions.grammar import function_words
from spacy_primal.linking.mentions.name_words import name_words
from spacy_primal.linking.mentions.passage import Mention, Passage
from spacy_primal.linking.mentions.words import opens_sentence

BUNDLED_NAME_PARTS = PACKAGE_DATA / "name_parts.safetensors"

_GAP = r"(?P<gap> (?:(?:of|for)(?: the)? |& )?)"
_BEFORE = re.compile(rf"(?<![\w'’-])(?P<word>[A-Z]\w*(?:['’]s)?|[A-Z]\.){_GAP}\Z")
_AFTER = re.compile(rf"{_GAP}(?P<word>[A-Z]\w*)")
_LOWER_CASE_WORD = re.compile(r"(?<= )[a-z]+\b")
_NEAR = 60
"""So many characters on each side of a match are read, and so many of a description's first ones."""
_FOCUS_OF_A_GLOSSARY = 0.5
"""The `Field.focus` of general KBs is up to half of this."""


class Edge(NamedTuple):
    """One end of a match, where another capitalized word stands beside it."""

    is_left: bool
    outer: str
    """The other word."""
    inner: str
    """The match's own word at that end."""
    is_adjacent: bool
    """Whether only a space parts them, and no word such as "of"."""
    is_phrase: bool
    """Whether the match has several words."""


class NamePartWeights(NamedTuple):
    """A network with one hidden layer, from `edge_features` to the log-odds that a name goes on across an edge."""

    hidden: FloatArray
    hidden_bias: FloatArray
    output: FloatArray
    output_bias: FloatArray


def edges(text: str, start: int, end: int) -> Iterator[tuple[Edge, str]]:
    """The edges of a capitalized match. Each comes with the longer name that would go across it."""
    grammar, own = function_words("en"), text[start:end].split()
    before, after = _BEFORE.search(text, max(start - _NEAR, 0), start), _AFTER.match(text, end)
    if before and before["word"].lower() not in grammar and not opens_sentence(text, before.start()):
        yield Edge(True, before["word"], own[0], before["gap"] == " ", len(own) > 1), text[before.start() : end]
    if after and after["word"].lower() not in grammar and not _is_title(after["word"], own[-1]):
        yield Edge(False, after["word"], own[-1], after["gap"] == " ", len(own) > 1), text[start : after.end()]


def _is_title(word: str, previous: str) -> bool:
    """Whether a word opens a person's name, as in "Chicago Mayor Lee", and is no surname, as in Stephen King."""
    return word in name_words().titles and previous not in name_words().given


def edge_features(edge: Edge, vectors: WordVectors) -> FloatArray:
    """The vectors and shapes of the edge's two words, in the text's order."""
    pair = [edge.outer, edge.inner] if edge.is_left else [edge.inner, edge.outer]
    words = vectors([re.split(r"\W", word)[0] or word for word in pair])
    shapes = [shape for word in pair for shape in (word.isupper(), word.isalpha(), len(word.rstrip(".")) == 1)]
    flags = [edge.is_left, edge.is_adjacent, edge.is_phrase, *shapes]
    return np.concatenate([words["topic"].ravel(), words["role"].ravel(), words["rarity"], flags], dtype=np.float32)


class NameParts:
    """Judges matches that nobody has marked. Whoever marks a span says that it is a whole name.

    Args:
        vectors: Those that the network was trained on.
        kinds: The kinds of the KB's senses.
        fields: The KB's field in each language.
    """

    def __init__(self, vectors: WordVectors, kinds: Kinds, fields: Memo[str, Field]) -> None:
        self._vectors, self._kinds, self._fields = vectors, kinds, fields
        arrays = load_file(BUNDLED_NAME_PARTS)
        self._weights = NamePartWeights(**{name: array.astype(np.float32) for name, array in arrays.items()})
        self._ends: Memo[Edge, float] = Memo(self._chance_of_end, CACHED_WORDS)

    def weigh(self, odds: Odds, passage: Passage, mention: Mention, same_as_label: float) -> Odds:
        """The odds, with the chance of a longer name added to that of a meaning that the KB lacks.

        A text on Boston is full of other things that bear its name, so no context makes a link likelier than a whole
        name is. But in its own field a glossary's term keeps its meaning inside a longer one, as in "Kubernetes Pod".
        There the context can outweigh the capitals, unless the sense is a person, a place or an organization.

        Args:
            odds: Those of the mention by its context.
            passage: Its text.
            mention: The mention.
            same_as_label: How nearly its context is one in which a label gave it a link, and so took it as whole.
        """
        if (whole := self.chance_of_whole(passage, mention)) == 1:
            return odds
        whole += (1 - whole) * same_as_label
        _, language = mention.candidates.name
        likeliest = mention.candidates.entry.senses[odds.senses.index(max(odds.senses))]
        is_term = self._fields[language].focus > _FOCUS_OF_A_GLOSSARY and self._kinds(likeliest).other > 1 / 2
        of_longer_name = 0 if is_term else (1 - whole) * sum(odds.senses)
        return Odds(odds.senses, (odds.missing + of_longer_name) / whole)

    def chance_of_whole(self, passage: Passage, mention: Mention) -> float:
        """The probability that a mention is no part of a longer name, which would deserve no link."""
        text, (_, language), chance = passage.text, mention.candidates.name, 1.0
        if mention.is_marked or not text[mention.start].isupper() or language not in ("en", ""):
            return chance
        senses = mention.candidates.entry.senses
        for edge, longer_name in edges(text, mention.start, mention.end):
            # A sense may have the longer name itself, as Lincoln has "Abraham Lincoln".
            if not any(longer_name in f"{sense.title} {sense.description[:_NEAR]}" for sense in senses):
                chance *= self._ends[edge]
        return chance if chance == 1 or _capitals_mark_names(text, mention, language == "en") else 1.0

    def _chance_of_end(self, edge: Edge) -> float:
        weights = self._weights
        hidden = np.maximum(edge_features(edge, self._vectors) @ weights.hidden + weights.hidden_bias, 0)
        return 1 / (1 + exp((hidden @ weights.output + weights.output_bias).item()))


def _capitals_mark_names(text: str, mention: Mention, is_english: bool) -> bool:
    """They do not in a heading, where only function words lack them, nor in German, which has other function words."""
    before = text[max(mention.start - _NEAR, 0) : mention.start].rpartition("\n")[2]
    after = text[mention.end : mention.end + _NEAR].partition("\n")[0]
    words, grammar = set(_LOWER_CASE_WORD.findall(before + after)), function_words("en")
    return bool(words - grammar) and (is_english or bool(words & grammar))
