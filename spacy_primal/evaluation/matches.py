"""Precision and recall of mentions and of links."""

from collections import Counter
from collections.abc import Set

Link = tuple[int, int, str | None]
"""A mention's start, end and id; None where it has no link."""


def precision_and_recall(name: str, right: int, predicted: int, gold: int) -> dict[str, float | None]:
    """The figures `NAMEp`, `NAMEr` and `NAMEf`. One with nothing to count is None."""
    ratios = {"p": (right, predicted), "r": (right, gold), "f": (2 * right, predicted + gold)}
    return {name + letter: part / whole if whole else None for letter, (part, whole) in ratios.items()}


class Matches:
    """Counts over documents. A prediction is right if the gold has the same offsets and, for a link, the same id."""

    def __init__(self) -> None:
        self._counts: dict[str, Counter[str]] = {"": Counter(), "mention_": Counter()}

    def add(self, gold: set[Link], predicted: set[Link]) -> None:
        """Count one document."""
        self._count("", *({link for link in links if link[2] is not None} for links in (gold, predicted)))
        self._count("mention_", *({link[:2] for link in links} for links in (gold, predicted)))

    def _count(self, name: str, gold: Set[object], predicted: Set[object]) -> None:
        self._counts[name].update(right=len(gold & predicted), predicted=len(predicted), gold=len(gold))

    def figures(self) -> dict[str, float | None]:
        """`p`, `r` and `f` of links, and `mention_p`, `mention_r` and `mention_f`."""
        figures: dict[str, float | None] = {}
        for name, counts in self._counts.items():
            figures |= precision_and_recall(name, counts["right"], counts["predicted"], counts["gold"])
        return figures
