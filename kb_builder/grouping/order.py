"""Whether the order of a source's senses says which is primal."""

from dataclasses import dataclass

from spacy_primal.entries import Entry

_STANDARD_ERRORS = 3


@dataclass
class OrderEvidence:
    """Counts how often a source's labels fall on the first-listed sense, beside chance."""

    first: int = 0
    expected: float = 0
    variance: float = 0

    def add(self, entry: Entry) -> None:
        """Count one entry. Those with no label or one sense say nothing."""
        if entry.labels and len(entry.senses) > 1:
            chance = len(entry.labels) / len(entry.senses)
            self.first += entry.senses[0].id in entry.labels
            self.expected += chance
            self.variance += chance * (1 - chance)

    @property
    def shows_order(self) -> bool:
        """Whether the first sense is labelled too often for chance."""
        return self.first > self.expected + _STANDARD_ERRORS * float(self.variance**0.5)
