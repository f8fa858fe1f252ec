"""Entries as the scripts of a page read them."""

from collections.abc import Sequence
from typing import Any

from msgspec.structs import replace

from spacy_primal._wording.quantities import shorten
from spacy_primal._wording.verdicts import distinguishing_name, member_choices, verdict_sentence
from spacy_primal.entries import RankedEntry, RankedSense
from spacy_primal.kb.related import EntitiesById
from spacy_primal.kb.store import KnowledgeBase
from spacy_primal.text import expression_key

MOST_SENSES = 60
MOST_CHARACTERS = 300
MOST_LISTED = 12
"""Of an entity's aliases, of its types, and of its broader entities."""


def entry_record(
    kb: KnowledgeBase, entry: RankedEntry, certainty: float, most_senses: int = MOST_SENSES
) -> dict[str, Any]:
    """An entry with its first senses, for `entry.js`."""
    shown = entry.senses[:most_senses]
    entities = EntitiesById(kb, [id_ for sense in shown for id_ in (sense.id, *sense.types, *sense.broader)])
    places = {sense.id: place for place, sense in enumerate(shown)}
    members = member_choices(entry)
    senses = [
        {
            "id": sense.id,
            "text": shorten(sense.description, MOST_CHARACTERS),
            "score": rounded(sense.score),
            "prior": rounded(sense.prior),
            "parent": places.get(sense.derived_from or ""),
            "count": sense.count,
            "iri": sense.iri,
            **_entity_fields(sense, entry, entities),
            "votes": [sense.votes.get(member) for member in members] or None,
        }
        for sense in shown
    ]
    return {
        "name": entry.expression,
        "key": expression_key(entry.expression),
        "lang": entry.lang or "",
        "primal": entry.primal is not None,
        "labelled": entry.basis == "label",
        "certainty": rounded(certainty),
        "verdict": verdict_sentence(entry),
        "size": len(entry.senses),
        "choices": list(members.items()),
        "senses": [{name: value for name, value in sense.items() if value is not None} for sense in senses],
    }


def _entity_fields(sense: RankedSense, entry: RankedEntry, entities: EntitiesById) -> dict[str, Any]:
    """The name, aliases, types and broader entities of a sense's entity. An id that the KB holds is given by name."""
    entity = entities.get(sense.id, entry.lang)
    name = distinguishing_name(replace(sense, name=entity.name) if entity else sense, entry.expression)
    shown_already = {entry.expression.casefold(), (name or "").casefold()}
    aliases = [alias for alias in (entity or sense).aliases if alias.casefold() not in shown_already]
    return {
        "name": name and shorten(name, MOST_CHARACTERS),
        "aliases": _listed(aliases),
        "types": _listed([entities.name(id_, entry.lang) for id_ in sense.types]),
        "broader": _listed([entities.name(id_, entry.lang) for id_ in sense.broader]),
    }


def _listed(texts: Sequence[str]) -> list[str] | None:
    """The first few texts, and then how many are left out. None if there are no texts."""
    listed = [shorten(text, MOST_CHARACTERS) for text in texts[:MOST_LISTED]]
    if left_out := len(texts) - len(listed):
        listed.append(f"and {left_out:,} more")
    return listed or None


def rounded(share: float) -> float:
    """Four places, which never make a probability look impossible or certain."""
    return min(max(round(share, 4), 0.0001), 0.9999) if 0 < share < 1 else share
