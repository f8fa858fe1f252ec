"""Baselines for the speed benchmarks: the CPU seconds of the work that a job cannot avoid."""

import csv
import io
import sqlite3
from collections import deque
from contextlib import closing
from functools import cache
from pathlib import Path

import numpy as np
from scipy.cluster.hierarchy import linkage

from benchmarks.measure import Usage, cpu_seconds, run_python
from kb_builder.io.corpora import read_corpus
from spacy_primal.linking.mentions.words import split_words

_EMPTY_COMMAND = "import typer\ndef main(name: str): pass\ntyper.run(main)"
_ROWS = "SELECT * FROM entries JOIN senses USING (entry) JOIN entities USING (entity)"


def fastest_run(*arguments) -> Usage:
    """The quickest of up to five runs of a fresh interpreter, as many as fit in three seconds."""
    runs = [run_python(*arguments)]
    while len(runs) < 5 and sum(used.wall_seconds for used in runs) < 3:
        runs.append(run_python(*arguments))
    return min(runs, key=lambda used: used.cpu_seconds)


@cache
def startup_seconds(*libraries: str) -> float:
    """The time of a Typer command that only imports these libraries, with the garbage collector off as in `primal`."""
    imports = "".join(f"import {name}\n" for name in libraries)
    return fastest_run("-c", f"import gc\ngc.disable()\n{imports}gc.freeze()\n{_EMPTY_COMMAND}", "x").cpu_seconds


def fetch_seconds(kb: Path) -> float:
    """The time to fetch every row of a KB from SQLite."""
    with closing(sqlite3.connect(kb)) as db:
        return cpu_seconds(lambda: deque(db.execute(_ROWS), 0), 2)


def csv_seconds(kb: Path) -> float:
    """The time to fetch every row of a KB and hand it to `csv.writer`."""
    with closing(sqlite3.connect(kb)) as db:
        return cpu_seconds(lambda: csv.writer(io.StringIO()).writerows(db.execute(_ROWS)), 2)


def segmentation_seconds(corpus: Path) -> float:
    """The time to read a corpus and split it into words."""
    return cpu_seconds(lambda: deque(map(split_words, read_corpus(corpus)), 0), 2)


def clustering_seconds(words: int, codes: int) -> float:
    """The time to compute the cosines of random vectors of shape (words, codes), and SciPy's dendrogram of them."""
    random = np.random.default_rng(0)
    vectors, distances = random.random((words, codes), np.float32), random.random(words * (words - 1) // 2)
    return cpu_seconds(lambda: (vectors @ vectors.T, linkage(distances, "ward")))
