"""Ranked entries as the rows of `schema.sql`, and back."""

from collections.abc import Iterable, Sequence
from itertools import groupby
from operator import attrgetter
from typing import Annotated, Any, NamedTuple

import msgspec
from msgspec import UNSET, Meta, Struct, UnsetType

from spacy_primal.entries import Basis, RankedEntry, RankedSense, Sense
from spacy_primal.languages import base_language
from spacy_primal.text import expression_key

RANKS = 1_000_000
"""More than any entry has senses. An entity's number is `entry * RANKS + rank` of its first sense."""

SENSE_VECTORS = 1
"""The kind, in the table `learned`, of what the `fast` context model keeps of an entry's senses."""

Probability = Annotated[float, Meta(ge=0, le=1 + 1e-6)]

_encode = msgspec.json.Encoder().encode
_decode_votes = msgspec.json.Decoder(dict[str, float]).decode


def json_cell(value: object) -> str | None:
    """A list or an object as a column holds it."""
    return _encode(value).decode() if value else None


class Details(Struct, frozen=True, omit_defaults=True, gc=False):
    """What most entities lack in part. It is one column, since Python's `sqlite3` pays for each, empty or not."""

    named: bool = False
    """A source gave the entity's name. Otherwise the name is its title, or an expression."""
    title: str | None = None
    aliases: tuple[str, ...] = ()
    """Those that the source lists with the entity's first sense."""
    iri: str | None = None
    types: tuple[str, ...] = ()
    broader: tuple[str, ...] = ()


_NO_DETAILS = Details()
_decode_details = msgspec.json.Decoder(Details).decode


def details_cell(sense: Sense) -> str | None:
    """The column `details` of the entity that this sense describes."""
    details = Details(bool(sense.name), sense.title, sense.aliases, sense.iri, sense.types, sense.broader)
    return None if details == _NO_DETAILS else _encode(details).decode()


def details_in(cell: str | None) -> Details:
    """What the column `details` holds."""
    return _decode_details(cell) if cell else _NO_DETAILS


class Rows(NamedTuple):
    """Plain values, which are quick to send from the process that ranks to the one that writes."""

    entries: list[tuple[object, ...]]
    entities: list[tuple[object, ...]]
    senses: list[tuple[object, ...]]
    learned: list[tuple[object, ...]]


def as_rows(entries: Iterable[tuple[int, bytes | None, RankedEntry]]) -> Rows:
    """The rows of entries that each come after their number and digest. Each sense has an entity row of its own."""
    rows = Rows([], [], [], [])
    for number, digest, entry in entries:
        language = base_language(entry.lang)
        names = (expression_key(entry.expression), language, entry.expression, entry.lang)
        rows.entries.append((number, *names, entry.has_primal, entry.basis, entry.label_source, digest))
        for s in entry.senses:
            entity, spelling = number * RANKS + s.rank, s.spelling or entry.expression
            name = s.name or s.title or spelling
            others = None if name == spelling == (s.title or name) else json_cell(s.other_names(spelling, name))
            rows.entities.append((entity, s.id, language, 0, name, s.description, details_cell(s), others))
            differences = (
                _differences_cell(s) if (s.by_alias and s.aliases) or s.case_sensitive or s.marked_only else None
            )
            rows.senses.append(
                (
                    *(number, s.rank, entity, differences, s.count, s.spelling, int(s.by_alias)),
                    *(s.score, s.prior, s.derived_from, json_cell(s.votes), None),
                )
            )
    return rows


def _differences_cell(sense: Sense) -> str | None:
    """What the row of an entity that has only this sense does not say of it."""
    own = {
        "aliases": sense.by_alias and sense.aliases,
        "case_sensitive": sense.case_sensitive,
        "marked_only": sense.marked_only,
    }
    return json_cell({field: value for field, value in own.items() if value})


class Differences(Struct, frozen=True, gc=False):
    """What a source says of a sense, where its entity's row says something else or nothing."""

    name: str | UnsetType | None = UNSET
    description: str | UnsetType = UNSET
    title: str | UnsetType | None = UNSET
    aliases: tuple[str, ...] | UnsetType = UNSET
    iri: str | UnsetType | None = UNSET
    types: tuple[str, ...] | UnsetType = UNSET
    broader: tuple[str, ...] | UnsetType = UNSET
    case_sensitive: bool | UnsetType = UNSET
    marked_only: bool | UnsetType = UNSET


_decode_differences = msgspec.json.Decoder(Differences).decode
_OWN_FIELDS = ("description", "title", "aliases", "iri", "case_sensitive", "marked_only")


class SenseRow(Struct, array_like=True, frozen=True, gc=False):
    """A sense with its entry and its entity, in the order of `SENSE_COLUMNS`."""

    entry: int
    expression: str
    lang: str | None
    has_primal: Probability
    basis: Basis
    label_source: str | None
    rank: int
    id: str
    name: str | None
    description: str
    details: str | None
    differences: str | None
    count: int | None
    spelling: str | None
    by_alias: int
    score: Probability
    prior: Probability
    derived_from: str | None
    votes: str | None

    def sense(self, *, as_given: bool = False) -> RankedSense:
        """The sense, with its entity's name, types and broader entities; `as_given`, with those that it came with."""
        details = _decode_details(self.details) if self.details else _NO_DETAILS
        sense = RankedSense(
            rank=self.rank,
            id=self.id,
            name=self.name if details.named or not as_given else None,
            description=self.description,
            title=details.title,
            aliases=() if self.by_alias else details.aliases,
            iri=details.iri,
            types=details.types,
            broader=details.broader,
            count=self.count,
            spelling=self.spelling,
            by_alias=bool(self.by_alias),
            score=self.score,
            prior=self.prior,
            derived_from=self.derived_from,
            votes=_decode_votes(self.votes) if self.votes else {},
        )
        if self.differences is None:
            return sense
        differences = _decode_differences(self.differences)
        fields = Differences.__struct_fields__ if as_given else _OWN_FIELDS
        return msgspec.structs.replace(sense, **{f: v for f in fields if (v := getattr(differences, f)) is not UNSET})


SENSE_COLUMNS = ", ".join(SenseRow.__struct_fields__)


class _SenseRows(Struct, array_like=True, gc=False):
    """msgspec keeps its compiled check for a struct, and not for a bare list."""

    rows: list[SenseRow]


def sense_rows(rows: list[Any]) -> list[SenseRow]:
    """Check the rows of a query for `SENSE_COLUMNS`, since SQLite gives whatever a damaged page holds."""
    return msgspec.convert((rows,), _SenseRows).rows


def entries_in(rows: Sequence[SenseRow]) -> list[RankedEntry]:
    """The entries of rows that stand in order of entry and rank. Raises `ValueError` if a sense is missing."""
    entries = []
    for _, same in groupby(rows, attrgetter("entry")):
        own = list(same)
        last = own[-1]
        if last.rank != len(own):
            raise ValueError(f'"{last.expression}" lacks a sense')
        entries.append(
            RankedEntry(
                expression=last.expression,
                lang=last.lang,
                has_primal=last.has_primal,
                basis=last.basis,
                label_source=last.label_source,
                senses=tuple([row.sense() for row in own]),
            )
        )
    return entries
