"""Fit the odds that a near name is the one meant, and measure them on other names.

python -m bundle.near_names DATA

KBs of several sizes are drawn from the names that Wikipedia's articles use. Each use that a KB lacks is searched for,
as it stands and with a generated slip, and a near name is right if it is the one that the use means.
"""

import random
import sqlite3
import sys
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple
from zlib import crc32

import msgspec
import numpy as np
from scipy.optimize import minimize
from scipy.sparse import csr_array

from bundle.near_mentions import Use, read_uses, with_slip
from spacy_primal.evaluation.table import markdown_table
from spacy_primal.kb.name_forms import loose_form
from spacy_primal.kb.near_names import NearSearch
from spacy_primal.linking.mentions.inflection import other_numbers
from spacy_primal.linking.mentions.near import BREADTH
from spacy_primal.linking.mentions.near_odds import (
    BUNDLED_NEAR_ODDS,
    FEWEST_NAMES,
    Weights,
    differ_in_number,
    near_chances,
    near_signals,
    script_of,
)

CORPORA = {"alphabet": "en-wikipedia", "han": "zh-wikipedia"}
SLIP_RATES = {"alphabet": 0.007, "han": 0.002}
"""The share of uses that are taken to hold a slip beyond Wikipedia's own.

Much text has none, so the rates are low enough that most links are right there too, among the names that are fitted on.
"""
_SECOND_SLIPS = 0.15
_REPORTED_RATES = (0, 0.01, 0.1)
_KB_SIZES = (FEWEST_NAMES, 3_000, 30_000, 200_000)
_USES_FOR_EACH_KB = 60_000
_PENALTY, _CHARACTER_PENALTY = 0.7, 5
"""The second is for the signals that name characters. Each is seen in few names, and would learn those by heart."""
_LEAST_WEIGHT = 0.02


class Case(NamedTuple):
    """A written name that a KB lacks."""

    written: str
    right: frozenset[str]
    """The KB's names that it stands for. Mostly there is none."""
    near: tuple[str, ...]
    names: int
    generated: bool
    held_out: bool

    def weight(self, slip_rate: float) -> float:
        """What it counts for in text with this share of slips."""
        return slip_rate if self.generated else 1 - slip_rate


def cases(uses: Counter[Use], script: str, rng: random.Random) -> Iterator[Case]:
    """Uses at their natural rates, against KBs that are likelier to hold a name the more it is used."""
    counts: Counter[str] = Counter()
    for use, count in uses.items():
        counts[use.meant] += count
    for size in _KB_SIZES:
        drawn = sorted(filter(None, counts), key=lambda name: rng.expovariate(counts[name]))
        names = set(drawn[: min(size, len(drawn) * 4 // 5)])
        search, plain = _search(names), set(map(_plain, names))
        for use in rng.choices(list(uses), list(uses.values()), k=_USES_FOR_EACH_KB):
            if not use.written or script_of(use.written) != script:
                continue
            right, held_out = frozenset(names.intersection(use)), crc32(use.meant.encode()) % 3 == 0
            slipped = with_slip(use.written, rng)
            if slipped and rng.random() < _SECOND_SLIPS:
                slipped = with_slip(slipped, rng)
            for written, generated in ((use.written, False), (slipped, True)):
                if generated and (written == use.written or differ_in_number(written, use.written)):
                    continue  # a slip in a number makes another name, and no misspelling
                if plain.isdisjoint(map(_plain, [written, *other_numbers(written)])):
                    yield Case(written, right, tuple(search.slips(written)), len(names), generated, held_out)


def _plain(name: str) -> str:
    """Without accents, spaces and hyphens, which the finder does not need a near name for."""
    return loose_form(name).replace(" ", "")


def _search(names: set[str]) -> NearSearch:
    db = sqlite3.connect(":memory:")
    db.execute("CREATE TABLE entries (key TEXT PRIMARY KEY) WITHOUT ROWID")
    db.executemany("INSERT INTO entries VALUES (?)", zip(sorted(names)))
    return NearSearch(lambda sql, parameters: db.execute(sql, parameters).fetchall(), BREADTH)


def fit(found: Sequence[Case], slip_rate: float) -> dict[str, float]:
    """The weights of a softmax over each case's near names and "none of them", whose score is 0."""
    columns: dict[str, int] = {}
    values: list[float] = []
    indices, ends, owners, targets = [], [0], [], []
    for number, case in enumerate(found):
        for name in case.near:
            signals = near_signals(case.written, name, "en", case.names, len(case.near))
            indices += [columns.setdefault(signal, len(columns)) for signal in signals]
            values += signals.values()
            ends.append(len(values))
            owners.append(number)
            targets.append(name in case.right and 1 / len(case.right.intersection(case.near)))
    table, owner, target = csr_array((np.array(values, np.float64), indices, ends)), np.array(owners), np.array(targets)
    counts = np.array([case.weight(slip_rate) for case in found])
    penalties = np.array([_CHARACTER_PENALTY if ">" in signal else _PENALTY for signal in columns])
    scale = 1 / np.sqrt(penalties + (table**2).T @ counts[owner])  # signals of like size are quicker to fit

    def loss(scaled: np.ndarray) -> tuple[float, np.ndarray]:
        scores = table @ (weights := scaled * scale)
        odds = np.exp(scores.clip(max=50))
        totals = 1 + np.bincount(owner, odds, len(found))
        value = counts @ np.log(totals) - (counts[owner] * target) @ scores + penalties * weights @ weights / 2
        return value, scale * (table.T @ (counts[owner] * (odds / totals[owner] - target)) + penalties * weights)

    weights = minimize(loss, np.zeros(len(columns)), jac=True, method="L-BFGS-B", options={"maxiter": 400}).x * scale
    return {name: round(float(weights[at]), 3) for name, at in columns.items() if abs(weights[at]) > _LEAST_WEIGHT}


def figures(weights: Weights, found: Sequence[Case], slip_rate: float) -> list[str]:
    """Of the cases that have a near name, the share that mean one; then precision, mean chance and recall of links."""
    counts = np.array([case.weight(slip_rate) for case in found])
    chances, hits, listed = np.zeros((3, len(found)))
    for at, case in enumerate(found):
        if case.near:
            chances[at], best = _best(weights, case)
            hits[at], listed[at] = best in case.right, not case.right.isdisjoint(case.near)
    linked, has_near = counts * (chances > 0.5), counts * (chances > 0)
    shares = [
        counts @ listed / has_near.sum(),
        linked @ hits / linked.sum(),
        linked @ chances / linked.sum(),
        linked @ hits / (counts @ listed),
    ]
    return [f"{linked.sum():.0f}", *(f"{100 * share:.1f}" for share in shares)]


def doubtful_links(weights: Weights, found: Sequence[Case]) -> Counter[str]:
    """The links in text without slips that count as wrong. Many are not: a title may be a redirect to the other."""
    links: Counter[str] = Counter()
    for case in found:
        if case.near and not case.generated:
            chance, best = _best(weights, case)
            links[f"{case.written} > {best}"] += chance > 0.5 and best not in case.right
    return +links


def _best(weights: Weights, case: Case) -> tuple[float, str]:
    return max(zip(near_chances(case.written, case.near, "en", case.names, weights), case.near, strict=True))


def main(data: Path) -> None:
    """Write the bundled file, and print the figures on the third of the names that was held out."""
    weights: Weights = {}
    rows = [["Text", "Slips", "Links", "Some near name is right", "Precision", "Mean chance", "Recall"]]
    for script, corpus in CORPORA.items():
        found = list(cases(read_uses(data / "training" / corpus), script, random.Random(0)))
        distinct = [case for case in dict.fromkeys(found) if case.near and not case.held_out]
        weights[script] = fit(distinct, SLIP_RATES[script])
        held_out = [case for case in found if case.held_out]
        rows += [[corpus, f"{rate:.0%}", *figures(weights, held_out, rate)] for rate in _REPORTED_RATES]
        print(*(f"{count} {link}" for link, count in doubtful_links(weights, held_out).most_common()), sep="\n")
    BUNDLED_NEAR_ODDS.write_bytes(msgspec.json.format(msgspec.json.encode(weights, order="sorted")) + b"\n")
    print(markdown_table(rows))


if __name__ == "__main__":
    main(Path(sys.argv[1]))
