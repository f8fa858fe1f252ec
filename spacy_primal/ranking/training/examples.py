"""Turns entries into training examples, stores them on disk, and loads them in batches."""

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
"""The weight in the loss of a weak label (the first-listed sense), where a real label has 1."""

_MOST_SENSES = 48
_BATCHES_IN_A_POOL = 50


class Example(msgspec.Struct, frozen=True, array_like=True, gc=False):
    """A query and its labels. A sense is given by the index of its description in the query.

    Attributes:
        query: What a scorer sees of the entry.
        gold: The senses to rank first. It is empty if the example teaches no ranking.
        has_label: Whether `gold` comes from a real label. If not, it is a weak one: the source's first-listed sense.
        has_primal: Whether the entry has a primal meaning, if that is known.
        derivations: Pairs of a parent sense and a sense that derives from it.
        positions: Each sense's position in the source, where that order means something.
        weight: Its weight in losses and metrics.
    """

    query: Query
    gold: tuple[int, ...]
    has_label: bool
    has_primal: bool | None = None
    derivations: tuple[tuple[int, int], ...] = ()
    positions: tuple[int, ...] = ()
    weight: float = 1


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
        has_label=labels is not None,
        has_primal=None if labels is None else bool(labels),
        derivations=tuple((number[a], number[b]) for a, b in entry.derivations if not weak and {a, b} <= number.keys()),
        positions=tuple(positions[i] for i in kept) if entry.ordered else (),
        weight=WEAK_WEIGHT if labels is None else 1,
    )


def split_hash(expression: str) -> float:
    """Hash an expression to a number in [0, 1). The expressions with the lowest numbers are held out.

    It ignores the seed, so that what a run holds out was also held out of the bundled model it starts from.
    """
    digest = blake2b(expression_key(expression).encode(errors="replace"), digest_size=4, person=b"held-out").digest()
    return int.from_bytes(digest) / 2**32


class LabelledBatch:
    """A batch of queries with their labels, as the arrays that losses and metrics need.

    Attributes:
        examples: The examples that it was made from.
        batch: Their queries.
        gold: For each description, whether it is a gold sense.
        weights: For each query, its weight in losses and metrics.
    """

    def __init__(self, examples: Sequence[Example]) -> None:
        self.examples = examples
        self.batch = Batch(example.query for example in examples)
        self.gold: NDArray[np.bool_] = np.zeros(len(self.batch.owners), dtype=bool)
        self.gold[[start + i for start, e in zip(self.batch.offsets, examples, strict=False) for i in e.gold]] = True
        self.weights: FloatArray = np.array([example.weight for example in examples], dtype=np.float32)

    @property
    def targets(self) -> FloatArray:
        """The cross-entropy's target for each description: its query's weight, shared evenly among the gold senses."""
        return self.gold * (self.weights / self.batch.sums(self.gold.astype(np.float64)))[self.batch.owners]


_SUMMARY = np.dtype(
    [
        ("part", np.int8),
        ("split_hash", np.float64),
        ("longest_description", np.int64),
        ("has_gold", np.bool_),
        ("has_label", np.bool_),
        ("has_primal", np.bool_),
        ("has_no_primal", np.bool_),
        ("has_derivations", np.bool_),
    ]
)


def _summary(example: Example, part: int) -> NDArray[Any]:
    """What `ExampleFile` keeps in memory of an example, as one record of the type `_SUMMARY`."""
    summary = np.zeros((), _SUMMARY)
    summary["part"] = part
    summary["split_hash"] = split_hash(example.query.expression)
    summary["longest_description"] = max(map(len, example.query.descriptions))
    summary["has_gold"] = bool(example.gold)
    summary["has_label"] = example.has_label
    summary["has_primal"] = example.has_primal is True
    summary["has_no_primal"] = example.has_primal is False
    summary["has_derivations"] = bool(example.derivations)
    return summary


class ExampleFile:
    """Examples in a memory-mapped temporary file, so that a large training set takes little memory.

    The array attributes have one value for each example, and serve to select examples without reading them. `parts`
    holds the index of the argument that each came from. `digest` identifies the whole content.
    """

    def __init__(self, *parts: Iterable[Example]) -> None:
        ends, records = array("q", [0]), bytearray()
        digest = blake2b(digest_size=8)
        with tempfile.TemporaryFile() as file:
            for part, example in ((part, example) for part, examples in enumerate(parts) for example in examples):
                packed = msgspec.msgpack.encode(example)
                digest.update(bytes([part]) + packed)
                ends.append(ends[-1] + file.write(packed))
                records += _summary(example, part).tobytes()
            file.write(b"\0")  # an empty file cannot be mapped
            file.flush()
            self._bytes = mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)
        self._ends = ends
        self._decode = msgspec.msgpack.Decoder(Example).decode
        self.digest = digest.hexdigest()
        summaries = np.frombuffer(records, _SUMMARY)
        self.parts: IntArray = summaries["part"]
        self.split_hashes: FloatArray = summaries["split_hash"]
        self.lengths: IntArray = summaries["longest_description"]
        self.has_gold: NDArray[np.bool_] = summaries["has_gold"]
        self.has_label: NDArray[np.bool_] = summaries["has_label"]
        self.has_primal: NDArray[np.bool_] = summaries["has_primal"]
        self.has_no_primal: NDArray[np.bool_] = summaries["has_no_primal"]
        self.has_derivations: NDArray[np.bool_] = summaries["has_derivations"]

    def __len__(self) -> int:
        return len(self._ends) - 1

    def __iter__(self) -> Iterator[Example]:
        return map(self.__getitem__, range(len(self)))

    def __getitem__(self, number: int) -> Example:
        return self._decode(self._bytes[self._ends[number] : self._ends[number + 1]])

    def load(self, numbers: IntArray) -> LabelledBatch:
        """Read the examples with these indices into a batch."""
        return LabelledBatch([self[number] for number in numbers.tolist()])

    def shuffled_batches(self, numbers: IntArray, size: int, random: np.random.Generator) -> list[IntArray]:
        """Split examples' indices into batches of `size` with descriptions of similar length, in random order."""
        shuffled = random.permutation(numbers)
        batches = []
        for start in range(0, len(shuffled), size * _BATCHES_IN_A_POOL):
            pool = shuffled[start : start + size * _BATCHES_IN_A_POOL]
            pool = pool[np.argsort(self.lengths[pool], kind="stable")]
            batches += [pool[i : i + size] for i in range(0, len(pool), size)]
        return [batches[i] for i in random.permutation(len(batches))]
