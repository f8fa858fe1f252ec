"""Ranked entries as the rows of `schema.sql`, and back."""

from collections.abc import Iterable
from typing import Any, NamedTuple

import msgspec

from spacy_primal.entries import RankedEntry
from spacy_primal.languages import base_language
from spacy_primal.text import expression_key

SELECT_ENTRIES = """
    SELECT entry, expression, lang, has_primal, basis, label_source,
           rank, id, description, title, aliases, iri, count, spelling, by_alias, score, prior, derived_from, votes
    FROM entries LEFT JOIN senses USING (entry)
"""
"""A row for each sense. An entry that has lost its senses to damage gives a row too, so that this is noticed."""

_encode = msgspec.json.Encoder().encode
_decode = msgspec.json.Decoder().decode


class Rows(NamedTuple):
    """Plain values, which are quick to send from the process that ranks to the one that writes."""

    entries: list[tuple[object, ...]]
    senses: list[tuple[object, ...]]


def as_rows(entries: Iterable[tuple[int, bytes | None, RankedEntry]]) -> Rows:
    """The rows of entries that each come after their number and digest."""
    rows = Rows([], [])
    for number, digest, entry in entries:
        names = (expression_key(entry.expression), base_language(entry.lang), entry.expression, entry.lang)
        rows.entries.append((number, *names, entry.has_primal, entry.basis, entry.label_source, digest))
        rows.senses.extend(
            (
                *(number, s.rank, s.id, s.description, s.title, _encode(s.aliases).decode() if s.aliases else None),
                *(s.iri, s.count, s.spelling, int(s.by_alias), s.score, s.prior, s.derived_from),
                _encode(s.votes).decode() if s.votes else None,
            )
            for s in entry.senses
        )
    return rows


def entry_from_rows(rows: list[Any]) -> RankedEntry:
    """The entry of some rows of `SELECT_ENTRIES`. SQLite gives whatever a damaged page holds, so values are checked."""
    _, expression, lang, has_primal, basis, label_source = rows[0][:6]
    fields = {"expression": expression, "lang": lang, "has_primal": has_primal, "basis": basis}
    fields |= {"label_source": label_source, "senses": [_sense_fields(*row[6:]) for row in rows]}
    entry = msgspec.convert(fields, RankedEntry)
    if not all(sense.rank == rank and 0 <= sense.prior <= 1 + 1e-6 for rank, sense in enumerate(entry.senses, 1)):
        raise ValueError(f'the ranks or priors of "{expression}" are out of order')
    return entry


def _sense_fields(*row: Any) -> dict[str, object]:
    rank, id_, description, title, aliases, iri, count, spelling, by_alias, score, prior, derived_from, votes = row
    return {
        "rank": rank,
        "id": id_,
        "description": description,
        "title": title,
        "aliases": _decode(aliases) if aliases else (),
        "iri": iri,
        "count": count,
        "spelling": spelling,
        "by_alias": bool(by_alias),
        "score": score,
        "prior": prior,
        "derived_from": derived_from,
        "votes": _decode(votes) if votes else {},
    }
