"""Reading another system's rankings, in the format that `primal rank` writes."""

import math
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple
from zlib import crc32

import msgspec

from kb_builder.io.json_records import decode_json
from kb_builder.io.streams import Source
from spacy_primal.entries import Entry, RankedEntry, RankedSense
from spacy_primal.errors import BadRecord, PrimalError
from spacy_primal.languages import base_language
from spacy_primal.text import expression_key


class _Sense(msgspec.Struct):
    id: str | int
    rank: float | None = None
    score: float | None = None
    description: str | None = None


class _Prediction(msgspec.Struct):
    expression: str | int
    senses: list[str | int | _Sense]
    lang: str | None = None


class _Line(NamedTuple):
    place: str
    expression: str
    lang: str | None
    senses: list[_Sense]

    def likeness(self, entry: Entry) -> tuple[bool, bool, bool]:
        """Where ids are sense numbers, they cannot tell `Turkey` from `turkey`, or English `Gift` from German."""
        return (
            {(str(s.id), s.description) for s in self.senses} == {(s.id, s.description) for s in entry.senses},
            self.expression == entry.expression,
            base_language(self.lang) == base_language(entry.lang),
        )


def read_predictions(path: Path, entries: Sequence[Entry]) -> list[RankedEntry]:
    """The file's ranking of each entry, found by expression and ids. Lines may stand in any order."""
    decoder = msgspec.json.Decoder(_Prediction)
    by_key: dict[str, list[_Line]] = defaultdict(list)
    for place, line in Source(path).placed_lines():
        record = decode_json(place, line, decoder)
        senses = [sense if isinstance(sense, _Sense) else _Sense(sense) for sense in record.senses]
        expression = str(record.expression)
        by_key[expression_key(expression)].append(_Line(place, expression, record.lang, senses))

    rankings = []
    for entry in entries:
        lines = by_key[expression_key(entry.expression)]
        if not lines:
            raise PrimalError(f'{path} has no prediction for "{entry.expression}".\nGive every labelled entry a line.')
        ids = sorted(sense.id for sense in entry.senses)
        matching = [line for line in lines if sorted(str(sense.id) for sense in line.senses) == ids]
        if not matching:
            problem = f'the senses of "{entry.expression}" are {", ".join(ids)}.'
            raise BadRecord(lines[0].place, problem, "List each of them once, by its id.")
        best = max(matching, key=lambda line: line.likeness(entry))
        lines.remove(best)
        rankings.append(_ranked(entry, best.senses))
    return rankings


def _ranked(entry: Entry, senses: list[_Sense]) -> RankedEntry:
    """Order by `rank`, else by `score`, else as listed. A sense that lacks the number comes last.

    A tie is never broken by position.
    """
    descriptions = {sense.id: sense.description for sense in entry.senses}
    by_content = sorted(senses, key=lambda sense: (crc32(descriptions[str(sense.id)].encode()), str(sense.id)))
    if any(sense.rank is not None for sense in senses):
        senses = sorted(by_content, key=lambda sense: math.inf if sense.rank is None else sense.rank)
    elif any(sense.score is not None for sense in senses):
        senses = sorted(by_content, key=lambda sense: math.inf if sense.score is None else -sense.score)
    weights = [max(sense.score or 0, 0) for sense in senses]
    total = sum(weights)
    shares = [weight / total if total else 1 / len(senses) for weight in weights]
    ranked = (
        RankedSense(id=str(sense.id), description=descriptions[str(sense.id)], rank=rank, score=share, prior=share)
        for rank, (sense, share) in enumerate(zip(senses, shares, strict=True), 1)
    )
    return RankedEntry(expression=entry.expression, lang=entry.lang, has_primal=1, senses=tuple(ranked))
