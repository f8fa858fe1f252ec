"""Entries as training examples, kept on disk."""

import mmap
import tempfile
from array import array
from collections.abc import Iterable, Iterator, Sequence
from hashlib import blake2b
from typing import Any

import msgspec
import numpy as np
from numpy.typing import NDArray

from spacy_primal._compute.arrays import FloatArray, IntArray
from spacy_primal.entries import Entry
from spacy_primal.ranking.blinding import blind
from spacy_primal.ranking.protocol import Batch, Query
from spacy_primal.text import expression_key

WEAK_WEIGHT = 0.1
"""What a first-listed sense counts for, beside a known label."""

_MOST_SENSES = 48
_BATCHES_IN_A_POOL = 50


class Example(msgspec.Struct, frozen=True, array_like=True, gc=False):
    """A query and what is known about it. Senses are numbered as the query's descriptions are."""

    query: Query
    gold: tuple[int, ...]
    """The senses to rank first; empty if the example teaches no ranking."""
    known: bool
    """`gold` comes from a label, not from the source's order."""
    has_primal: bool | None = None
    derivations: tuple[tuple[int, int], ...] = ()
    positions: tuple[int, ...] = ()
    """Each sense's place in the source, where that order means something."""


def make_example(entry: Entry, *, weak: bool) -> Example | None:
    """The entry as an example, or None if it leaves nothing to choose. `weak` takes the first sense as gold."""
    query, positions = blind(entry)
    if len(positions) < 2:
        return None
    labels = None if weak else entry.labels
    gold_ids = labels if labels is not None else (entry.senses[0].id,) if weak or entry.ordered else ()
    ids = [entry.senses[position].id for position in positions]
    # A long tail of namesakes adds cost and no signal. The query's order is a hash, so this is a fair sample.
    kept = sorted(sorted(range(len(ids)), key=lambda i: ids[i] not in gold_ids)[:_MOST_SENSES])
    number = {ids[i]: n for n, i in enumerate(kept)}
    return Example(
        query=query._replace(descriptions=tuple(query.descriptions[i] for i in kept)),
        gold=tuple(number[id_] for id_ in gold_ids if id_ in number),
        known=labels is not None,
        has_primal=None if labels is None else bool(labels),
        derivations=tuple((number[a], number[b]) for a, b in entry.derivations if not weak and {a, b} <= number.keys()),
        positions=tuple(positions[i] for i in kept) if entry.ordered else (),
    )


def split_hash(expression: str) -> float:
    """A number in [0, 1) that decides whether an expression is held out.

    It ignores the seed, so that what a run holds out was also held out of the bundled model it starts from.
    """
    digest = blake2b(expression_key(expression).encode(errors="replace"), digest_size=4, person=b"held-out").digest()
    return int.from_bytes(digest) / 2**32


class LabelledBatch:
    """A few examples, as the arrays that losses and metrics need."""

    def __init__(self, examples: Sequence[Example]) -> None:
        self.examples = examples
        self.batch = Batch(example.query for example in examples)
        self.gold: NDArray[np.bool_] = np.zeros(len(self.batch.owners), dtype=bool)
        self.gold[[start + i for start, e in zip(self.batch.offsets, examples, strict=False) for i in e.gold]] = True
        self.weights: FloatArray = np.array([1 if e.known else WEAK_WEIGHT for e in examples], dtype=np.float32)

    @property
    def targets(self) -> FloatArray:
        """For each description, its share of its entry's weight: an even one among the gold senses, else none."""
        return self.gold * (self.weights / self.batch.sums(self.gold.astype(np.float64)))[self.batch.owners]


class ExampleFile:
    """Examples in a memory-mapped temporary file, with the few facts that choosing among them needs."""

    def __init__(self, *parts: Iterable[Example]) -> None:
        ends, facts = array("q", [0]), array("d")
        digest = blake2b(digest_size=8)
        with tempfile.TemporaryFile() as file:
            for part, example in ((part, example) for part, examples in enumerate(parts) for example in examples):
                packed = msgspec.msgpack.encode(example)
                digest.update(bytes([part]) + packed)
                ends.append(ends[-1] + file.write(packed))
                longest = max(map(len, example.query.descriptions))
                facts.extend((part, split_hash(example.query.expression), longest, bool(example.gold), example.known))
                facts.extend((example.has_primal is True, example.has_primal is False, bool(example.derivations)))
            file.write(b"\0")  # an empty file cannot be mapped
            file.flush()
            self._bytes = mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)
        self._ends = ends
        self._decode = msgspec.msgpack.Decoder(Example).decode
        self.digest = digest.hexdigest()
        columns: NDArray[Any] = np.array(facts).reshape(-1, 8).T
        self.parts, self.split_hashes, self.lengths = columns[:3]
        self.has_gold, self.known, self.has_primal, self.has_none, self.has_derivations = columns[3:].astype(bool)

    def __len__(self) -> int:
        return len(self._ends) - 1

    def __iter__(self) -> Iterator[Example]:
        return map(self.__getitem__, range(len(self)))

    def __getitem__(self, number: int) -> Example:
        return self._decode(self._bytes[self._ends[number] : self._ends[number + 1]])

    def load(self, numbers: IntArray) -> LabelledBatch:
        """The chosen examples, in memory."""
        return LabelledBatch([self[number] for number in numbers.tolist()])

    def shuffled_batches(self, numbers: IntArray, size: int, random: np.random.Generator) -> list[IntArray]:
        """The chosen examples in batches of like length, in random order."""
        shuffled = random.permutation(numbers)
        batches = []
        for start in range(0, len(shuffled), size * _BATCHES_IN_A_POOL):
            pool = shuffled[start : start + size * _BATCHES_IN_A_POOL]
            pool = pool[np.argsort(self.lengths[pool], kind="stable")]
            batches += [pool[i : i + size] for i in range(0, len(pool), size)]
        return [batches[i] for i in random.permutation(len(batches))]
