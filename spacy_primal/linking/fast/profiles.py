"""What the `fast` model keeps of each sense's description: a vector, its rarest terms, and whether it is a name."""

from collections.abc import Sequence
from itertools import accumulate

import numpy as np

from spacy_primal._compute.arrays import FloatArray, IntArray, starts_run
from spacy_primal.entries import RankedSense
from spacy_primal.linking.fast.names import listed_as_name, name_cues, name_odds
from spacy_primal.linking.fast.tables import MEANING, RARITY_BITS, TOPIC, Tables
from spacy_primal.linking.fast.units import EDGE, ROW_BYTES, Codes, unpack
from spacy_primal.linking.mentions.candidates import Candidates
from spacy_primal.linking.mentions.words import split_words
from spacy_primal.text import has_han

TERMS = 96
VECTOR_SCALE = 200
"""A part of unit length is multiplied by this and kept as bytes."""

PROFILE = np.dtype(
    [
        ("vector", np.int8, MEANING + TOPIC),
        ("terms", np.uint16, TERMS),
        ("strengths", np.uint8, TERMS),
        ("traits", np.float32, 6),
    ]
)
"""A sense's traits are:

0. how much likelier a capital is for it than for any sense, as a log;
1. the same for lower case, against the entry's likeliest sense, since people leave capitals out;
2. how much lower case counts against its entry, if the expression is an everyday word and all senses are proper names;
3. how surely they all are, if it is an everyday Chinese word;
4. its cosine with the expression;
5. 1 if the expression is no everyday word.
"""

OWN_MEANING = 0.3
"""How far a context that suits the word's everyday meaning counts against the senses, and for a missing one."""

_CHARACTERS_READ = 400
_SENSES_AT_ONCE = 500
_ECHO = 0.7
"""A name's description has a higher cosine than this with the everyday word only by repeating it: "Apple Inc."."""


def sense_text(sense: RankedSense) -> str:
    """The start of the description, after the title if it does not say that itself."""
    description = sense.description[:_CHARACTERS_READ]
    return f"{sense.title}: {description}" if sense.title and sense.title not in description else description


def profile(tables: Tables, entries: Sequence[Candidates]) -> list[bytes]:
    """Each entry's senses as packed `PROFILE` records."""
    sizes = [len(candidates.priors) for candidates in entries]
    senses = [sense for candidates in entries for sense in candidates.entry.senses]
    keys = [candidates.key for candidates in entries for _ in candidates.priors]
    runs = (slice(start, start + _SENSES_AT_ONCE) for start in range(0, len(senses), _SENSES_AT_ONCE))
    records, is_name, typical = map(
        np.concatenate, zip(*(_read(tables, keys[r], senses[r]) for r in runs), strict=True)
    )
    starts = list(accumulate(sizes, initial=0))

    def least_in_entry(values: FloatArray) -> FloatArray:
        return np.minimum.reduceat(values, starts[:-1]).repeat(sizes)

    spellings = [sense.spelling or c.entry.expression for c in entries for sense in c.entry.senses]
    listed = list(map(listed_as_name, spellings, senses, typical.tolist()))
    least, sure = least_in_entry(is_name), (5 * (is_name - 0.5)).clip(0, 1)
    traits = records["traits"]
    traits[:, 0] = np.log(0.1 + 1.8 * is_name)
    traits[:, 1] = np.log((1.9 - 1.8 * is_name) / (1.9 - 1.8 * least))
    everyday = np.repeat([tables.is_everyday(candidates.key) for candidates in entries], sizes)
    traits[:, 2] = least_in_entry(np.maximum(sure, listed) * (1 + (typical - _ECHO).clip(0))) * everyday
    traits[:, 3] = least_in_entry(sure) * everyday * list(map(has_han, keys))
    traits[:, 4] = typical
    traits[:, 5] = ~everyday
    return [records[start : start + size].tobytes() for start, size in zip(starts, sizes, strict=False)]


def _read(tables: Tables, keys: list[str], senses: list[RankedSense]) -> tuple[np.ndarray, FloatArray, FloatArray]:
    """The senses' records without traits, their chances of being names, and their cosines with their expressions."""
    row, count = tables.rows.__getitem__, len(senses)
    texts = [*map(sense_text, senses), *keys]  # each sense is followed, `count` texts later, by its expression
    rows = {text: b"".join(map(row, split_words(text)[0])) + EDGE for text in set(texts)}
    packed = [rows[text] for text in texts]
    lengths = np.array([len(own) // ROW_BYTES for own in packed])
    pieces, units, pairs = unpack(packed)

    vectors = np.add.reduceat(tables.embed(pieces), lengths.cumsum() - lengths)
    for part in (vectors[:, :MEANING], vectors[:, MEANING:]):
        part /= np.sqrt(np.vecdot(part, part) + 1e-9)[:, None]
    vectors, own = vectors[:count], vectors[count:]

    records = np.zeros(count, PROFILE)
    records["vector"] = np.rint((vectors - OWN_MEANING * own) * VECTOR_SCALE).clip(-127, 127)
    _fill_terms(records, tables, np.concatenate([units[:-1], pairs]), np.arange(2 * count).repeat(lengths)[:-1])

    inputs = np.concatenate([vectors[:, :MEANING], [(*name_cues(s.description), 1) for s in senses]], axis=1)
    is_name = 1 / (1 + np.exp(-np.vecdot(inputs, tables.namehood) - list(map(name_odds, keys, senses))))
    return records, is_name, np.vecdot(vectors[:, :MEANING], own[:, :MEANING])


def _fill_terms(records: np.ndarray, tables: Tables, terms: Codes, owners: IntArray) -> None:
    """Keep each sense's rarest terms, less those of its expression, which every mention of it would match."""
    count = len(records)
    owners = np.concatenate([owners, owners])
    commonness = 255 - tables.rarity[terms >> 32 - RARITY_BITS].astype(np.int64)
    # One sort groups the terms by sense, rarest first, and puts a term of the expression before its repeats.
    keys = np.sort((owners % count) << 25 | commonness << 17 | terms >> 16 << 1 | (owners < count))
    keys = keys[starts_run(keys >> 1) & (keys & 1 == 1)]
    senses = keys >> 25
    places = np.arange(len(keys)) - senses.searchsorted(senses)
    keys, senses, places = (array[places < TERMS] for array in (keys, senses, places))
    weights = (1 - (keys >> 17 & 255) / 255) ** 2
    # A long description has more terms to match, but they count for nearly as much as a short one's.
    weights /= (1 + np.bincount(senses, weights, count))[senses] ** 0.15
    records["terms"][senses, places] = keys >> 1 & 0xFFFF
    records["strengths"][senses, places] = 255 * weights
