"""Telling what decided an entry of a KB from release 0.1.0, which stores "model" wherever no label did."""

from collections.abc import Mapping
from math import log

from msgspec.structs import replace

from spacy_primal.basis import unlabelled_basis
from spacy_primal.entries import RankedEntry
from spacy_primal.kb.format import KbInfo

_ROUNDING = 0.0005
"""Votes are stored to three places."""
_WEIGHTS = {
    "62bd0573b6578ec2": {
        "skip-thought": 0.076295,
        "pattern": 0.025439,
        "relation": 0.246057,
        "n-grams": 0.447685,
        "profile": 0.602001,
    }
}
"""By fingerprint, what the log of each member's vote counts for in the hybrid of that release's bundled model."""


def with_inferred_basis(entry: RankedEntry, info: KbInfo) -> RankedEntry:
    """The entry with the basis "order" or "title" where its votes and titles prove that they decided."""
    votes = [sense.votes for sense in entry.senses if sense.votes]
    if entry.basis != "model" or len(votes) < 2:
        return entry
    overruled = any(_is_preferred(other, votes[0], info) for other in votes[1:])
    return replace(entry, basis=unlabelled_basis(entry.expression, entry.senses, entry.has_primal, overruled=overruled))


def _is_preferred(other: Mapping[str, float], first: Mapping[str, float], info: KbInfo) -> bool:
    """Whether the KB's scorer, left alone, is sure to put the other sense above the first."""
    if info.scorer in first:
        return other[info.scorer] > first[info.scorer]
    if info.scorer != "hybrid":
        return False
    if other != first and all(other[member] >= vote for member, vote in first.items()):
        return True  # no member of a hybrid has a negative weight
    weights = _WEIGHTS.get(info.model)
    if weights is None or not all(other.values()):
        return False
    return sum(weights[m] * log((other[m] - _ROUNDING) / (vote + _ROUNDING)) for m, vote in first.items()) > 0
