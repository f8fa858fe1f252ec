"""Merging partial entries with the same expression and language, and repeated senses within them."""

from collections.abc import Sequence

from msgspec.structs import replace

from kb_builder.io.summary import SourceSummary
from spacy_primal.entries import Entry, Sense, derived_id
from spacy_primal.languages import base_language


def merge(parts: Sequence[Entry], summary: SourceSummary) -> Entry:
    """One entry with each sense once. The first part gives the spelling, so parts that aliases made come last."""
    first = parts[0]
    if len(parts) == 1:
        return first
    senses = _Senses(parts)
    labels: list[str] | None = None
    label_source = None
    derivations: list[tuple[str, str]] = []
    lang, ordered = first.lang, first.ordered
    for part in parts:
        ids = {sense.id: senses.add(sense, part.expression) for sense in part.senses}
        if part.labels is not None:
            labels = (labels or []) + [ids[id_] for id_ in part.labels]
            label_source = label_source or part.label_source
        if part.derivations:
            derivations += [(ids[parent], ids[child]) for parent, child in part.derivations]
        if part.lang != lang:
            lang = base_language(lang) or None
        ordered = ordered and (part.ordered or part.senses[0].by_alias)
    merged = Entry(
        expression=first.expression,
        lang=lang,
        senses=tuple([same[0] if len(same) == 1 else merge_sense(same, summary) for same in senses.by_id.values()]),
        labels=None if labels is None else tuple(dict.fromkeys(labels)),
        label_source=label_source,
        derivations=tuple(dict.fromkeys(derivations)),
        ordered=ordered,
    )
    # A ranking holds only for the entry that it was made for.
    return first if first.ranking and merged == replace(first, ranking=None) else merged


class _Senses:
    """The statements of each sense of an entry, by the id that the sense ends up with."""

    def __init__(self, parts: Sequence[Entry]) -> None:
        self._first = parts[0]
        self._given_ids = _given_ids(parts)
        self.by_id: dict[str, list[Sense]] = {}
        self._split_ids: dict[str, dict[tuple[str, str | None], str]] = {}

    def add(self, sense: Sense, expression: str) -> str:
        """Take one statement of a sense, and return the sense's id."""
        spelling = sense.spelling or expression
        if sense.spelling or spelling != self._first.expression:
            sense = replace(sense, spelling=None if spelling == self._first.expression else spelling)
        if sense.id in self._given_ids:
            sense = replace(sense, id=self._given_ids[sense.id])
        id_ = sense.id
        if id_ in self.by_id and self._differs(self.by_id[id_][0], sense, expression):
            others = self._split_ids.setdefault(id_, {})
            id_ = others.setdefault((sense.description, sense.iri), f"{id_}~{len(others) + 2}")
            sense = replace(sense, id=id_)
        self.by_id.setdefault(id_, []).append(sense)
        return id_

    def _differs(self, known: Sense, sense: Sense, expression: str) -> bool:
        """Whether two statements with one id are two senses. They can be where the id does not name an entity."""
        if known.description == sense.description:
            two_iris = bool(known.iri and sense.iri) and known.iri != sense.iri
            return two_iris and sense.id == derived_id(self._first.lang, expression, sense.description)
        is_sense_number = sense.id.isdigit() or sense.id.startswith(f"{expression}#")
        return is_sense_number and bool(known.description and sense.description)


def _given_ids(parts: Sequence[Entry]) -> dict[str, str]:
    """For a sense that came without an id, the id that the same description has elsewhere in the entry."""
    first_ids: dict[str, str] = {}
    given: dict[str, str] = {}
    for part in parts:
        for sense in part.senses:
            if sense.description and (other := first_ids.setdefault(sense.description, sense.id)) != sense.id:
                derived = derived_id(part.lang, part.expression, sense.description)
                given.setdefault(derived, sense.id if other == derived else other)
    return given


def merge_sense(same: Sequence[Sense], summary: SourceSummary) -> Sense:
    """One sense from several statements of it. Equal counts under one spelling are one count; others add up."""
    first = same[0]
    own = [sense for sense in same if not sense.by_alias]
    descriptions = list(dict.fromkeys(sense.description for sense in same if sense.description))
    titles = list(dict.fromkeys(sense.title for sense in same if sense.title))
    deciding = own or same  # what a source says of this very expression overrules what an alias brings along
    case_sensitive = any(sense.case_sensitive for sense in deciding)
    spelled = deciding if case_sensitive else own
    spellings = [sense.spelling for sense in spelled if sense.spelling and sense.spelling != first.spelling]
    counts = {(sense.spelling, sense.count) for sense in same if sense.count is not None}
    if len(own) > 1:
        summary.remarks["Repeated senses, counted once"] += len(own) - 1
    if len(descriptions) > 1:
        summary.remarks["Ids with several descriptions, of which the first is kept"] += 1
    return Sense(
        id=first.id,
        description=descriptions[0] if descriptions else "",
        title=titles[0] if titles else None,
        aliases=tuple(dict.fromkeys([*(name for sense in same for name in sense.aliases), *titles[1:], *spellings])),
        iri=next((sense.iri for sense in same if sense.iri), None),
        count=sum(count for _, count in counts) if counts else None,
        spelling=first.spelling,
        by_alias=not own,
        name=next((sense.name for sense in same if sense.name), None),
        types=tuple(dict.fromkeys([type_ for sense in same for type_ in sense.types])),
        broader=tuple(dict.fromkeys([id_ for sense in same for id_ in sense.broader])),
        case_sensitive=case_sensitive,
        # Sorting leaves the highest value of each measure last.
        popularity=tuple(dict(sorted(pair for sense in same for pair in sense.popularity)).items()),
        marked_only=any(sense.marked_only for sense in deciding),
    )
