"""Inputs in the shape of the paper's data, recombined from the clauses of public Chinese descriptions.

    python -m benchmarks.encyclopedia FILE.jsonl [SHARE]

The paper had 118,956 entries of about 12 senses, and descriptions of about 100 characters. The text is nonsense, so
it serves for timing alone.
"""

import json
import math
import random
import re
import sys
from collections.abc import Iterator
from functools import cache
from hashlib import blake2b
from pathlib import Path
from statistics import NormalDist
from typing import Any

import msgspec
from xopen import xopen

from benchmarks.measure import SHARED

PAPER_ENTRIES = 118_956
_SETS = ("zh-wiki", "zh-dict")
_CLAUSES = re.compile(r"[^，。；]{4,40}[，。；]").findall
_LENGTHS = range(35, 126)
"""A description takes clauses until it is this long. With its last clause, name and number, the mean is 100."""
_NUMERALS = str.maketrans("0123456789", "〇一二三四五六七八九")


@cache
def _material() -> tuple[list[str], list[str]]:
    """Expressions and clauses. Each set gives as many clauses as the other, though the dictionary is far larger."""
    names, clauses = [], []
    for name in _SETS:
        with xopen(SHARED / f"data/ranking/{name}/train.jsonl.gz", "rt", threads=0) as lines:
            records = [json.loads(line) for line in lines]
        names += [record["expression"] for record in records]
        own = [clause for record in records for sense in record["senses"] for clause in _CLAUSES(sense["description"])]
        clauses += random.Random(0).choices(own, k=100_000)
    return names, clauses


def sizes(entries: int) -> list[int]:
    """Senses for each entry: the quantiles of a log-normal distribution, so that the mean is 12 at every size."""
    quantile = NormalDist(1.375, 1.44).inv_cdf
    counts = [2 + int(math.exp(quantile((number + 0.5) / entries)) - 0.6) for number in range(entries)]
    random.Random(0).shuffle(counts)
    return counts


def records(entries: int, *, changed: float = 0) -> Iterator[dict[str, Any]]:
    """Entries, of which a tenth are labelled. No two expressions or descriptions are alike.

    Of the `changed` share, a third are gone, a third have a new expression and a third have one description edited.
    The other entries are the same for any `changed`.
    """
    names, clauses = _material()
    chance, edits, serial = random.Random(1), random.Random(2), 0
    for number, size in enumerate(sizes(entries)):
        expression = chance.choice(names) + str(number).translate(_NUMERALS)
        senses = []
        for _ in range(size):
            serial += 1
            description, length = "", chance.choice(_LENGTHS)
            while len(description) < length:
                description += chance.choice(clauses)
            id_ = blake2b(str(serial).encode(), digest_size=6).hexdigest()
            senses.append({"id": id_, "description": f"{expression}，{description}第{serial}号。"})
        record = {"expression": expression, "lang": "zh", "senses": senses}
        if chance.random() < 0.1:
            record["primal"] = senses[0]["id"]
        if edits.random() < changed:
            match edits.randrange(3):
                case 0:
                    continue
                case 1:
                    record["expression"] = f"新{expression}"
                case 2:
                    senses[-1]["description"] += "已修订。"
        yield record


def write_encyclopedia(path: Path, share: float = 1, *, changed: float = 0) -> int:
    """Write this share of the paper's size as JSON Lines, and return the number of senses."""
    senses = 0
    with path.open("wb") as file:
        for record in records(round(PAPER_ENTRIES * share), changed=changed):
            file.write(msgspec.json.encode(record) + b"\n")
            senses += len(record["senses"])
    return senses


if __name__ == "__main__":
    print(f"{write_encyclopedia(Path(sys.argv[1]), *map(float, sys.argv[2:])):,} senses")
