"""The account of the labels that could not be used."""

from collections import Counter, defaultdict

_EXAMPLES = 3


class Unused:
    """Counts labels by why they could not be used, and keeps the places of the first few.

    Attributes:
        counts: By the reason, as words that follow a number.
    """

    def __init__(self) -> None:
        self.counts: Counter[str] = Counter()
        self._examples: dict[str, list[str]] = defaultdict(list)

    def add(self, reason: str, example: str | None = None) -> None:
        """Count a label. `example` has its place and what is wrong there."""
        self.counts[reason] += 1
        if example and len(self._examples[reason]) < _EXAMPLES:
            self._examples[reason].append(example)

    def lines(self) -> list[str]:
        """A line for each reason, and an indented one for each example."""
        return [
            line
            for reason, count in self.counts.most_common()
            for line in (f"  {count:,} {reason}", *(f"    {example}" for example in self._examples[reason]))
        ]
