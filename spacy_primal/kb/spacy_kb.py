"""Handing a KB's priors to spaCy's own `entity_linker`."""

from collections.abc import Container, Iterable, Iterator
from itertools import islice

import numpy as np
from scipy.sparse import csr_array
from spacy.kb import InMemoryLookupKB
from spacy.vocab import Vocab

from spacy_primal._compute.arrays import unit
from spacy_primal.embeddings.pieces import BUNDLED_PIECES, PieceEmbeddings
from spacy_primal.entries import RankedEntry
from spacy_primal.errors import PrimalError
from spacy_primal.languages import base_language, linked_language
from spacy_primal.ranking.spellings import spelled_priors
from spacy_primal.text import fold, simplify

_ENTRIES_IN_A_BATCH = 500


def to_spacy(
    kb: Iterable[RankedEntry], languages: Container[str], vocab: Vocab, entity_vector_length: int
) -> InMemoryLookupKB:
    """Each entity with a vector of its description, and each spelling of each expression with its priors."""
    pieces = PieceEmbeddings.from_bytes(BUNDLED_PIECES.read_bytes())
    if not 0 < entity_vector_length <= pieces.codes.shape[1]:
        raise PrimalError(f"entity_vector_length is {entity_vector_length}.\nGive 1 to {pieces.codes.shape[1]}.")
    table = pieces.vectors()[:, :entity_vector_length].copy()  # SciPy would copy a slice for each product
    target = InMemoryLookupKB(vocab, entity_vector_length)
    entries = _entries(kb, languages, linked_language(vocab.lang))
    while batch := list(islice(entries, _ENTRIES_IN_A_BATCH)):
        new = {sense.id: sense for entry in batch for sense in entry.senses if not target.contains_entity(sense.id)}
        ids, lengths = pieces.split([fold(sense.description) for sense in new.values()])
        bags = csr_array((np.ones(len(ids), np.float32), ids, np.r_[0, lengths.cumsum()]), (len(new), len(table)))
        for sense, vector in zip(new.values(), unit(np.asarray(bags @ table)).tolist(), strict=True):
            target.add_entity(sense.id, sense.count or 1, vector)
        for entry in batch:
            for spelling in _spellings(entry):
                if not target.contains_alias(spelling):
                    target.add_alias(spelling, [sense.id for sense in entry.senses], spelled_priors(entry, spelling))
    return target


def _entries(kb: Iterable[RankedEntry], languages: Container[str], language: str) -> Iterator[RankedEntry]:
    """The entries that a pipeline in the language uses; of two with one expression, the better fit comes first."""
    if not language:
        yield from kb
        return
    for wanted in (language, ""):
        if wanted in languages:
            yield from (entry for entry in kb if base_language(entry.lang) == wanted)


def _spellings(entry: RankedEntry) -> list[str]:
    """spaCy matches text exactly, so it needs the source's spellings and the ways in which text varies them."""
    given = [entry.expression, *(sense.spelling for sense in entry.senses if sense.spelling)]
    varied = [form for text in given for form in (text[0].upper() + text[1:], text.title(), simplify(text))]
    lower = [text.lower() for text in given if text.istitle()]
    return list(dict.fromkeys([*given, *varied, *lower]))
