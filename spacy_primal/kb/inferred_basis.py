"""Telling what decided an entry of a KB from release 0.1.0, which stores "model" wherever no label did."""

from math import exp, log

from msgspec.structs import replace

from spacy_primal.entries import RankedEntry, RankedSense
from spacy_primal.kb.format import KbInfo
from spacy_primal.ranking.basis import unlabelled_basis

_ROUNDING = 0.0005
"""Votes are stored to three places."""
_TINY = 1e-100
"""Stands for a vote that may be as near to 0 as any."""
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
    """The entry with the basis "order" or "title" where its votes and titles show that they decided."""
    voted = [sense for sense in entry.senses if sense.votes]
    if entry.basis != "model" or len(voted) < 2:
        return entry
    overruled = any(_was_passed(other, voted[0], info) for other in voted[1:])
    return replace(entry, basis=unlabelled_basis(entry.expression, entry.senses, entry.has_primal, overruled=overruled))


def _was_passed(other: RankedSense, first: RankedSense, info: KbInfo) -> bool:
    """Whether evidence put the first sense above another that the KB's scorer likes as much or more."""
    if info.scorer in first.votes:
        return other.votes[info.scorer] > first.votes[info.scorer]
    if info.scorer != "hybrid":
        return False
    if other.votes != first.votes and all(other.votes[member] >= vote for member, vote in first.votes.items()):
        return True  # no member of a hybrid has a negative weight
    weights = _WEIGHTS.get(info.model)
    if weights is None:
        return False

    def log_odds(error: float) -> float:
        """The hybrid's, of the other sense against the first, if rounding moved every vote by this much."""
        return sum(
            weights[member] * (log(max(other.votes[member] + error, _TINY)) - log(max(vote - error, _TINY)))
            for member, vote in first.votes.items()
        )

    return log_odds(_ROUNDING) >= 0 and other.score < first.score * exp(log_odds(-_ROUNDING))
