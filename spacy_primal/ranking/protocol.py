"""What a scorer is, and what it is allowed to see."""

from collections.abc import Callable, Hashable, Iterable, Iterator
from functools import cached_property
from itertools import pairwise
from typing import Any, NamedTuple, Protocol, TypeVar, runtime_checkable

import numpy as np
from numpy.typing import ArrayLike, NDArray

from spacy_primal._compute.arrays import FloatArray, IntArray

T = TypeVar("T")


class Query(NamedTuple):
    """An entry with no labels, ids or titles, and with descriptions in an order that their content decides.

    Width and Chinese script are folded; letter case is kept.

    Attributes:
        expression: The word or name that has the senses.
        descriptions: One for each sense.
        lang: The language's code, if the entry has one.
    """

    expression: str
    descriptions: tuple[str, ...]
    lang: str | None = None


class Batch:
    """Queries that are scored together. Arrays over a batch have one value per description, query after query.

    Iterating gives the queries, and `len(batch)` counts them.

    Args:
        queries: The entries to score.

    Attributes:
        queries: Those queries, as a list.
        sizes: The number of descriptions in each query.
        offsets: Where each query's descriptions start in an array over the batch, and last the array's length.
        owners: For each description, the index of its query.
    """

    def __init__(self, queries: Iterable[Query]) -> None:
        self.queries: list[Query] = list(queries)
        self.sizes: IntArray = np.array([len(query.descriptions) for query in self.queries], dtype=np.int64)
        self.offsets: IntArray = np.concatenate([[0], self.sizes.cumsum()])
        self.owners: IntArray = np.repeat(np.arange(len(self.queries)), self.sizes)
        self._shared: dict[Hashable, Any] = {}

    def __iter__(self) -> Iterator[Query]:
        return iter(self.queries)

    def __len__(self) -> int:
        return len(self.queries)

    @cached_property
    def descriptions(self) -> list[str]:
        """Every description, query after query."""
        return [description for query in self.queries for description in query.descriptions]

    def shared(self, key: Hashable, compute: "Callable[[Batch], T]") -> T:
        """`compute(batch)`, worked out once however many scorers ask under this key.

        Args:
            key: Names the result, such as the encoder that makes it.
            compute: Makes the result from the batch.
        """
        if key not in self._shared:
            self._shared[key] = compute(self)
        value: T = self._shared[key]
        return value

    def split(self, values: NDArray[Any]) -> list[list[Any]]:
        """A list of plain values for each query.

        Args:
            values: One for each description.
        """
        flat = values.tolist()
        return [flat[start:end] for start, end in pairwise(self.offsets.tolist())]

    def sums(self, values: FloatArray) -> FloatArray:
        """The sum over each query's descriptions.

        Args:
            values: One for each description.
        """
        return np.add.reduceat(values, self.offsets[:-1])

    def maxima(self, values: FloatArray) -> FloatArray:
        """The largest value among each query's descriptions.

        Args:
            values: One for each description.
        """
        return np.maximum.reduceat(values, self.offsets[:-1])

    def softmax(self, values: FloatArray) -> FloatArray:
        """A distribution over each query's descriptions.

        Args:
            values: One for each description.
        """
        weights = np.exp(values - self.maxima(values)[self.owners])
        return weights / self.sums(weights)[self.owners]

    def order(self, values: FloatArray) -> IntArray:
        """The indices that put each query's descriptions best first. Ties keep their order.

        Args:
            values: One for each description.
        """
        return np.lexsort((-values, self.owners))

    def ranks(self, values: FloatArray) -> IntArray:
        """Each description's place in its query, from 1.

        Args:
            values: One for each description.
        """
        ranks = np.empty(len(values), dtype=np.int64)
        ranks[self.order(values)] = np.arange(len(values)) - self.offsets[self.owners] + 1
        return ranks


@runtime_checkable
class Scorer(Protocol):
    """Anything that can say which descriptions look primal. It needs no base class.

    It may also have a `fingerprint`, a string that changes whenever its scores would. An update then ranks everything
    again only if that string has changed.
    """

    def score(self, batch: Batch) -> ArrayLike:
        """One finite number per description, query after query. Higher is more primal.

        A softmax within each query turns the numbers into the senses' scores.

        Args:
            batch: The queries to score.
        """
