"""Which words get vectors of their own, and where those vectors start."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from spacy_primal._compute.arrays import FloatArray, IntArray, unit
from spacy_primal.embeddings.pieces import PieceEmbeddings
from spacy_primal.linking.fast.spelling import folded_word, spelled_vector, term_hash, vocabulary_form
from spacy_primal.linking.fast.training.corpus import Corpus
from spacy_primal.text import has_han

WORDS_OF_A_SCRIPT = 46_000
"""How many Chinese words get vectors of their own, and how many others."""


@dataclass
class Vocabulary:
    """The corpus's words by `vocabulary_form`. The first `known` are trained, and start with `EDGE` and `MASK`."""

    forms: list[str]
    known: int
    counts: IntArray
    """How often each form stands in the corpus's texts and descriptions."""
    vectors: FloatArray
    """(forms, TOPIC), in the space of the piece embeddings."""
    form_of: IntArray
    """For each of the corpus's spellings, its form."""
    term_of: IntArray
    """For each spelling, its `term_hash`."""
    capital_of: IntArray
    """For each spelling, 1 if it starts with a capital."""


def make_vocabulary(
    corpus: Corpus, pieces: PieceEmbeddings, encode: Callable[[Sequence[str]], FloatArray]
) -> Vocabulary:
    """Number the words, and give each a vector.

    Args:
        corpus: The texts whose commonest words are trained.
        pieces: They spell every word's vector.
        encode: The sentence encoder that the pieces were distilled from. It knows a word better than the sum of its
            pieces does ("parked" is no park), so it gives half of a trained word's direction.
    """
    numbers: dict[str, int] = {}
    folded = list(map(folded_word, corpus.spellings))
    form_of = np.array([numbers.setdefault(vocabulary_form(word), len(numbers)) for word in folded])
    counts = np.bincount(form_of[np.concatenate([corpus.words, corpus.descriptions.ravel()])], minlength=len(numbers))
    forms = list(numbers)
    by_count = np.argsort(-counts[2:], kind="stable") + 2
    chinese = np.array(list(map(has_han, forms)))[by_count]
    is_known = np.where(chinese, chinese.cumsum(), (~chinese).cumsum()) <= WORDS_OF_A_SCRIPT
    order = np.concatenate([[0, 1], by_count[is_known], by_count[~is_known]])
    forms, known = [forms[number] for number in order], 2 + int(is_known.sum())

    vectors = np.array([spelled_vector(pieces, form) for form in forms], np.float32)
    encoded = encode(forms[2:known])
    encoded = encoded - encoded.mean(axis=0)
    spelled = vectors[2:known]
    mapped = encoded @ np.linalg.solve(encoded.T @ encoded + np.eye(encoded.shape[1]), encoded.T @ unit(spelled))
    spelled[:] = unit(unit(mapped) + unit(spelled)) * np.linalg.norm(spelled, axis=1, keepdims=True)
    vectors[:2] = 0
    return Vocabulary(
        forms=forms,
        known=known,
        counts=counts[order],
        vectors=vectors,
        form_of=np.argsort(order)[form_of],
        term_of=np.array(list(map(term_hash, folded))),
        capital_of=np.array([word[:1].isupper() for word in corpus.spellings], np.int64),
    )
