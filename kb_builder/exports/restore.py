"""From an export's ranked entry back to an entry that a build keeps as it is."""

from collections.abc import Sequence
from math import isclose
from operator import attrgetter
from typing import get_args

from kb_builder.io.limits import check_size
from kb_builder.io.reading import Fault, Reading
from spacy_primal.entries import Basis, Entry, RankedEntry, RankedSense, Sense
from spacy_primal.errors import check_format_version

EXPORT_VERSION = 2
"""Version 1 lacks the names, types, broader entities, `case_sensitive` and `marked_only`.

Its RDF has the title as `rdfs:label`.
"""

_BASES: dict[str, Basis] = {basis: basis for basis in get_args(Basis)}
_ROUNDING = 1e-4
"""How far from 1 a sum may be after a spreadsheet or a store has rounded its terms."""


def check_export_version(name: str, found: object) -> None:
    """Refuse an export that this release cannot read."""
    check_format_version(name, found, EXPORT_VERSION, "export the KB again with this release")


def basis_named(name: str) -> Basis:
    """The basis that an export names, in any letter case. Anything else is taken for the model's."""
    return _BASES.get(name.lower(), "model")


def restore(given: RankedEntry, reading: Reading) -> Entry:
    """The entry behind a ranked one, whose senses may be in any order. Raises `Fault` if it makes no sense.

    It has labels only where a label decided. If senses were added or removed, it has no ranking and gets a new one.
    """
    expression, lang = given.expression.strip(), reading.language(given.lang)
    senses = tuple(sorted(given.senses, key=attrgetter("rank")))
    _check(expression, given.has_primal, senses)
    ranking = RankedEntry(
        expression=expression,
        lang=lang,
        senses=senses,
        has_primal=given.has_primal,
        basis=given.basis,
        label_source=given.label_source,
    )
    labels: tuple[str, ...] | None = None
    if ranking.basis == "label" and ranking.primal is None:
        labels = ()
    elif ranking.basis == "label" and senses[0].rank == 1:
        labels = (senses[0].id,)
    intact = _ranking_is_intact(senses)
    reading.used["entries, with their ranking" if intact else "entries that were edited, to be ranked afresh"] += 1
    return Entry(
        expression=expression,
        lang=lang,
        # In the order of rank, the model's choice would pass for the source's first-listed sense.
        senses=tuple([_unranked(sense) for sense in sorted(senses, key=attrgetter("id"))]),
        labels=labels,
        label_source=None if labels is None else ranking.label_source,
        ranking=ranking if intact else None,
    )


def _check(expression: str, has_primal: float, senses: Sequence[RankedSense]) -> None:
    repair = "Correct it, or export the KB again."
    if not expression:
        raise Fault("the expression is empty.", repair)
    if not senses:
        raise Fault(f'"{expression}" has no senses.', repair)
    check_size(expression, len(senses))
    if len({sense.id for sense in senses} - {""}) < len(senses):
        raise Fault(f'the senses of "{expression}" do not each have their own id.', repair)
    if not (0 <= has_primal <= 1 and all(0 <= s.score <= 1 and 0 <= s.prior <= 1 for s in senses)):
        raise Fault(f'a probability of "{expression}" is not between 0 and 1.', repair)
    if not all(0 <= sense.count <= 2**53 for sense in senses if sense.count):
        raise Fault(f'a count of "{expression}" is out of range.', repair)


def _ranking_is_intact(senses: Sequence[RankedSense]) -> bool:
    parents = {None, *(sense.id for sense in senses)}
    return (
        all(sense.rank == rank and sense.derived_from in parents for rank, sense in enumerate(senses, 1))
        and isclose(sum(sense.score for sense in senses), 1, abs_tol=_ROUNDING)
        and isclose(sum(sense.prior for sense in senses), 1, abs_tol=_ROUNDING)
    )


_sense_fields = attrgetter(*Sense.__struct_fields__)


def _unranked(sense: RankedSense) -> Sense:
    return Sense(**dict(zip(Sense.__struct_fields__, _sense_fields(sense), strict=True)))
