"""Ranked entries as the rows of `schema.sql`."""

from collections.abc import Iterable
from typing import NamedTuple

import msgspec

from spacy_primal.entries import RankedEntry
from spacy_primal.text import base_language, expression_key

_encode = msgspec.json.Encoder().encode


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
