"""Reduces entries to what a scorer may see: the expression and the descriptions, with no labels, ids or order."""

from collections.abc import Iterable, Iterator, Sequence
from zlib import crc32

import numpy as np

from spacy_primal._compute.arrays import IntArray
from spacy_primal._compute.batching import SENSES_IN_A_BATCH, batches
from spacy_primal.entries import Entry
from spacy_primal.errors import PrimalError
from spacy_primal.ranking.protocol import Batch, Query
from spacy_primal.text import standardize, without_surrogates


def _clean(text: str) -> str:
    return " ".join(standardize(without_surrogates(text)).split())


def blind(entry: Entry) -> tuple[Query, list[int]]:
    """Make an entry's query, and give the position in the entry of each of the query's descriptions.

    Senses with no description are left out. The rest are ordered by a hash, so that a tie goes the same way whatever
    the input order, and favours no letter of the alphabet.
    """
    if not entry.senses:
        raise PrimalError(f'"{entry.expression}" has no senses.\nGive it at least one.')
    texts = ((_clean(sense.description), sense.id, position) for position, sense in enumerate(entry.senses))
    keyed = sorted((crc32(text.encode()), text, id_, position) for text, id_, position in texts if text)
    return Query(_clean(entry.expression), tuple(key[1] for key in keyed), entry.lang), [key[3] for key in keyed]


class BlindedEntries:
    """Entries that are ranked together, with the batch that scorers see and the way back from it to the senses.

    Attributes:
        entries: All the entries, in input order.
        positions: For each entry, the positions of its described senses, in the order of its query.
        batch: The queries of the entries that have two or more described senses. The others need no scorer.
        scored: The entry behind each of the batch's queries.
        flat_positions: For each of the batch's descriptions, the position of its sense in its entry.
    """

    def __init__(self, entries: Sequence[Entry]) -> None:
        self.entries = entries
        queries = [blind(entry) for entry in entries]
        self.positions = [positions for _, positions in queries]
        self.batch = Batch(query for query, positions in queries if len(positions) > 1)
        self.scored = [entry for entry, positions in zip(entries, self.positions, strict=True) if len(positions) > 1]
        self.flat_positions: IntArray = np.array([p for own in self.positions if len(own) > 1 for p in own])


def entry_batches(entries: Iterable[Entry]) -> Iterator[list[Entry]]:
    """Split a stream of entries into lists of about `SENSES_IN_A_BATCH` senses, in order."""
    return batches(entries, lambda entry: len(entry.senses), SENSES_IN_A_BATCH)
