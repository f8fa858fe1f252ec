"""The page of `primal report`: a KB's totals, and as many of its entries as fit."""

from bisect import bisect_right
from collections.abc import Iterable, Sequence
from itertools import chain
from typing import Any

import msgspec
from markupsafe import Markup
from msgspec.structs import replace

from kb_builder.report.charts import SENSE_BINS, Column, bin_labels
from kb_builder.report.pages import refuse_bad_page_path, write_page
from spacy_primal._files.paths import StrPath
from spacy_primal._wording.quantities import shorten
from spacy_primal._wording.verdicts import distinguishing_name, member_choices, verdict_sentence
from spacy_primal.entries import RankedEntry, RankedSense
from spacy_primal.kb.related import EntitiesById
from spacy_primal.kb.statistics import (
    count_ambiguous,
    entries_by_certainty,
    entries_by_size,
    entry_with_certainty,
    largest,
    least_certain,
)
from spacy_primal.kb.store import KnowledgeBase
from spacy_primal.text import expression_key, fold

MOST_SENSES = 60
MOST_CHARACTERS = 300
MOST_LISTED = 12
"""Of an entity's aliases, of its types, and of its broader entities."""
_LEAST_ENTRY_BYTES = 100


def write_kb_page(kb: KnowledgeBase, output: StrPath, *, megabytes: float = 5) -> int:
    """Write the page and return how many entries it holds. They take at most `megabytes`, however large the KB is."""
    refuse_bad_page_path(output, [kb.path])
    records, letters = _records_that_fit(kb, int(megabytes * 1e6))
    data = {"kb": kb.path.name, "total": len(kb), "folding": _folding_table(letters), "entries": records}
    ambiguous, labelled, no_primal = count_ambiguous(kb)
    write_page(
        "kb.html",
        output,
        name=kb.path.name,
        info=kb.info,
        shown=len(records),
        ambiguous=ambiguous,
        labelled=labelled,
        no_primal=no_primal,
        by_certainty=_by_certainty(kb),
        by_senses=_by_senses(kb),
        most_senses=MOST_SENSES,
        most_characters=MOST_CHARACTERS,
        data=Markup(_script_json(data).decode()),
    )
    return len(records)


def _script_json(value: object) -> bytes:
    """JSON that cannot end the script element that holds it."""
    return msgspec.json.encode(value).replace(b"<", rb"\u003c")


def _records_that_fit(kb: KnowledgeBase, budget: int) -> tuple[list[msgspec.Raw], set[str]]:
    """The records that fit, in the order of the page's list, and the characters of their keys.

    Half of the room goes to the least certain entries. The rest goes to those with most senses,
    which are the names that people look up.
    """
    most = budget // _LEAST_ENTRY_BYTES
    uncertain = least_certain(kb, most)
    records: dict[int, msgspec.Raw] = {}
    letters: set[str] = set()
    used = 0

    def take(numbers: Iterable[int], room: int) -> None:
        nonlocal used
        for number in numbers:
            if number not in records:
                record = _record(kb, *entry_with_certainty(kb, number))
                packed = _script_json(record)
                if used + len(packed) >= room:
                    return
                used += len(packed) + 1
                records[number] = msgspec.Raw(packed)
                letters.update(record["key"])

    take(uncertain, budget // 2)
    take(largest(kb, most), budget)
    return [records[number] for number in dict.fromkeys(chain(uncertain, records)) if number in records], letters


def _record(kb: KnowledgeBase, entry: RankedEntry, certainty: float) -> dict[str, Any]:
    """An entry as the page's scripts read it."""
    shown = entry.senses[:MOST_SENSES]
    entities = EntitiesById(kb, [id_ for sense in shown for id_ in (sense.id, *sense.types, *sense.broader)])
    places = {sense.id: place for place, sense in enumerate(shown)}
    members = member_choices(entry)
    senses = [
        {
            "id": sense.id,
            "text": shorten(sense.description, MOST_CHARACTERS),
            "score": _rounded(sense.score),
            "prior": _rounded(sense.prior),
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
        "certainty": _rounded(certainty),
        "verdict": verdict_sentence(entry),
        "size": len(entry.senses),
        "choices": list(members.items()),
        "senses": [{name: value for name, value in sense.items() if value is not None} for sense in senses],
    }


def _entity_fields(sense: RankedSense, entry: RankedEntry, entities: EntitiesById) -> dict[str, Any]:
    """The name, aliases, types and broader entities of a sense's entity. An id that the KB holds is given by name."""

    def named(id_: str) -> str:
        other = entities.get(id_, entry.lang)
        return other.name if other else id_

    entity = entities.get(sense.id, entry.lang)
    name = distinguishing_name(replace(sense, name=entity.name) if entity else sense, entry.expression)
    shown_already = {entry.expression.casefold(), (name or "").casefold()}
    aliases = [alias for alias in (entity or sense).aliases if alias.casefold() not in shown_already]
    return {
        "name": name and shorten(name, MOST_CHARACTERS),
        "aliases": _listed(aliases),
        "types": _listed(list(map(named, sense.types))),
        "broader": _listed(list(map(named, sense.broader))),
    }


def _listed(texts: Sequence[str]) -> list[str] | None:
    """The first few texts, and then how many are left out. None if there are no texts."""
    listed = [shorten(text, MOST_CHARACTERS) for text in texts[:MOST_LISTED]]
    if left_out := len(texts) - len(listed):
        listed.append(f"and {left_out:,} more")
    return listed or None


def _rounded(share: float) -> float:
    """Four places, which never make a probability look impossible or certain."""
    return min(max(round(share, 4), 0.0001), 0.9999) if 0 < share < 1 else share


def _folding_table(letters: set[str]) -> dict[str, str]:
    """The part of `fold` that leads to these characters, so that the page's search folds as `lookup` does."""
    last = 0x24FF if max(letters, default="") < "\u3400" else 0xFFFF  # Chinese is slow to fold, and often absent
    folded = ((character, fold(character)) for character in map(chr, range(last + 1)) if character.isprintable())
    return {character: form for character, form in folded if form != character and letters.issuperset(form)}


def _counts(labels: Sequence[str], counts: Sequence[int]) -> list[Column]:
    tallest = max(counts) or 1
    return [Column(label, count / tallest, f"{count:,}") for label, count in zip(labels, counts, strict=True)]


def _by_certainty(kb: KnowledgeBase) -> list[Column]:
    found = entries_by_certainty(kb)
    if not found:
        return []
    return _counts(bin_labels(range(0, 100, 10)), [found.get(n, 0) for n in range(10)])


def _by_senses(kb: KnowledgeBase) -> list[Column]:
    counts = [0] * len(SENSE_BINS)
    for size, entries in entries_by_size(kb).items():
        counts[bisect_right(SENSE_BINS, size) - 1] += entries
    return _counts(bin_labels(SENSE_BINS), counts)
