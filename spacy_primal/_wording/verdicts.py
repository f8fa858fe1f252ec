"""What a ranked entry says, in words: its verdict, its senses' names and origins, and each member's choice."""

from __future__ import annotations

from typing import TYPE_CHECKING

from spacy_primal._wording.quantities import percent

if TYPE_CHECKING:
    from spacy_primal.entries import RankedEntry, Sense


_EVIDENCE = {
    "model": "the model",
    "order": "the source's order",
    "title": "its bare title",
    "sitelinks": "its sitelinks",
    "length": "the length of its page",
    "facts": "its number of facts",
    "mentions": "how often other descriptions name each sense",
}


def verdict_sentence(entry: RankedEntry) -> str:
    """Whether the entry has a primal meaning, and what decided that."""
    if entry.basis == "label":
        source = f" in {entry.label_source}" if entry.label_source else ""
        return f"{'The first sense is primal' if entry.primal else 'No primal meaning'}, by a label{source}."
    chance, evidence = percent(entry.has_primal), _EVIDENCE[entry.basis]
    if entry.primal is None:
        ranked = "" if entry.basis == "model" else f" The first rank is by {evidence}."
        return f"No primal meaning: the chance of one is {chance}.{ranked}"
    if len(entry.senses) == 1:
        return "The only sense is primal."
    return f"The first sense is primal, by {evidence} (chance of a primal meaning: {chance})."


def distinguishing_name(sense: Sense, expression: str) -> str | None:
    """The entity's name, or else its title, if that is more than the expression in another letter case."""
    for name in (sense.name, sense.title):
        if name and name.casefold() != expression.casefold():
            return name
    return None


def origins(entry: RankedEntry) -> list[str]:
    """For each sense: `primal`, the rank of the sense that it derives from (`from 1`), or nothing."""
    by_parent = {sense.id: f"from {sense.rank}" for sense in entry.senses}
    return ["primal" if s is entry.primal else by_parent.get(s.derived_from or "", "") for s in entry.senses]


def member_choices(entry: RankedEntry) -> dict[str, int | None]:
    """For each member of the model that voted, the rank of the sense that it prefers; None if its votes tie."""
    preferred: dict[str, int | None] = {}
    for member in dict.fromkeys(member for sense in entry.senses for member in sense.votes):
        votes = [sense.votes.get(member, -1) for sense in entry.senses]
        preferred[member] = votes.index(max(votes)) + 1 if votes.count(max(votes)) == 1 else None
    return preferred
