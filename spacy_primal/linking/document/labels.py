"""Weighing a recognizer's label, such as PERSON, as evidence for the senses of that kind."""

from operator import mul

from spacy_primal.linking.context import Odds, prior_odds
from spacy_primal.linking.document.kinds import Kind, Kinds, type_words
from spacy_primal.linking.mentions.candidates import Candidates

MATCH, NEAR, MISMATCH = 3.0, 0.6, 0.05
"""How much likelier a label is for a kind of thing than for anything at all. Places and organizations are often
named for each other."""

_SETTLED = 1e-8
"""Only a person's label of the very place makes a missing sense this unlikely, and it outweighs a recognizer's."""

_PERSON = Kind(person=MATCH, place=MISMATCH, organization=MISMATCH, other=MISMATCH)
_PLACE = Kind(person=MISMATCH, place=MATCH, organization=NEAR, other=MISMATCH)
_ORGANIZATION = Kind(person=MISMATCH, place=NEAR, organization=MATCH, other=MISMATCH)
_THING = Kind(person=MISMATCH, place=MISMATCH, organization=NEAR, other=MATCH)
_LABELS = {
    **dict.fromkeys(("person", "per", "pers", "persname", "prs", "ps"), _PERSON),
    **dict.fromkeys(("gpe", "loc", "location", "place", "placename", "geogname", "fac", "facility", "lc"), _PLACE),
    **dict.fromkeys(("org", "organization", "organisation", "orgname", "og"), _ORGANIZATION),
    **dict.fromkeys(("product", "prod", "event", "evt", "work_of_art", "law", "language"), _THING),
}
"""The labels of OntoNotes, CoNLL and spaCy's trained pipelines that name a kind of thing, in lower case."""


def label_likelihoods(label: str | None) -> Kind | None:
    """How well a label suits each kind, or None if it is not known."""
    return _LABELS.get(label.lower()) if label else None


def is_person_label(label: str | None) -> bool:
    """Whether a label is one for people."""
    return label_likelihoods(label) is _PERSON


def _suitability(kind: Kind, likelihoods: Kind) -> float:
    """The mean likelihood over the kinds that a description leaves open: those that it makes no rarer than chance."""
    shares = [share if share >= 1 / len(kind) else 0 for share in kind]
    return float(sum(map(mul, shares, likelihoods)) / sum(shares))


def weigh_label(odds: Odds, candidates: Candidates, label: str, kinds: Kinds) -> Odds:
    """The odds once the label is known. One that is neither a usual label nor a sense's type changes nothing."""
    if 0 < odds.missing < _SETTLED * max(odds.senses):
        return odds
    senses, likelihoods, words = candidates.entry.senses, label_likelihoods(label), type_words(label)
    has_type = [words in kinds.type_names(sense) or label in sense.types for sense in senses]
    if likelihoods is not None:
        others = [_suitability(kinds(sense), likelihoods) for sense in senses]
    elif any(has_type):
        others = [MISMATCH if sense.types else 1.0 for sense in senses]
    else:
        return odds
    factors = [MATCH if typed else other for typed, other in zip(has_type, others, strict=True)]
    # A recognizer marks names whether or not the KB has them, so a missing sense is never as good as ruled out.
    missing = max(odds.missing, prior_odds(odds.senses).missing * sum(odds.senses))
    return Odds(list(map(mul, odds.senses, factors)), missing)
