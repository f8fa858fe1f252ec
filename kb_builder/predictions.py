"""Reading another system's rankings, in the format that `primal rank` writes."""

from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path
from zlib import crc32

import msgspec

from kb_builder.sources.streams import decode_json, numbered_lines
from spacy_primal.entries import Entry, RankedEntry, RankedSense
from spacy_primal.errors import BadRecord, PrimalError
from spacy_primal.text import expression_key


class _Sense(msgspec.Struct):
    id: str | int
    rank: int | None = None
    score: float | None = None


class _Prediction(msgspec.Struct):
    expression: str | int
    senses: list[str | _Sense]


def read_predictions(path: Path, entries: Sequence[Entry]) -> list[RankedEntry]:
    """The file's ranking of each entry, found by expression and ids. Lines may stand in any order."""
    decoder = msgspec.json.Decoder(_Prediction)
    by_key: dict[str, list[tuple[str, list[_Sense]]]] = defaultdict(list)
    for place, line in numbered_lines(path):
        record = decode_json(place, line, decoder)
        senses = [_Sense(sense) if isinstance(sense, str) else sense for sense in record.senses]
        by_key[expression_key(str(record.expression))].append((place, senses))

    rankings = []
    for entry in entries:
        lines = by_key[expression_key(entry.expression)]
        if not lines:
            raise PrimalError(f'{path} has no prediction for "{entry.expression}".\nGive every labelled entry a line.')
        ids = sorted(sense.id for sense in entry.senses)
        matching = [line for line in lines if sorted(str(sense.id) for sense in line[1]) == ids]
        if not matching:
            problem = f'the senses of "{entry.expression}" are {", ".join(ids)}.'
            raise BadRecord(lines[0][0], problem, "List each of them once, by its id.")
        lines.remove(matching[0])
        rankings.append(_ranked(entry, matching[0][1]))
    return rankings


def _ranked(entry: Entry, senses: list[_Sense]) -> RankedEntry:
    """Order by `rank` if all have one, else by `score`, else as listed. A tie is never broken by position."""
    descriptions = {sense.id: sense.description for sense in entry.senses}
    by_content = sorted(senses, key=lambda sense: (crc32(descriptions[str(sense.id)].encode()), str(sense.id)))
    if all(sense.rank is not None for sense in senses):
        senses = sorted(by_content, key=lambda sense: sense.rank or 0)
    elif all(sense.score is not None for sense in senses):
        senses = sorted(by_content, key=lambda sense: -(sense.score or 0))
    weights = [max(sense.score or 0, 0) for sense in senses]
    total = sum(weights)
    shares = [weight / total if total else 1 / len(senses) for weight in weights]
    ranked = (
        RankedSense(id=str(sense.id), description=descriptions[str(sense.id)], rank=rank, score=share, prior=share)
        for rank, (sense, share) in enumerate(zip(senses, shares, strict=True), 1)
    )
    return RankedEntry(expression=entry.expression, lang=entry.lang, has_primal=1, senses=tuple(ranked))
