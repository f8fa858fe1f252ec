"""What a second process gains in reading several files, and in linking. Run it on an idle machine.

python -m benchmarks.jobs [--megabytes 60] [read] [link]
"""

import argparse
import os
import tempfile
from collections import deque
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

import kb_builder
from benchmarks import source_files
from benchmarks.linking_sets import linking_set
from benchmarks.measure import SHARED, print_table
from kb_builder.grouping.entries import group_packed
from kb_builder.io.corpora import read_corpus
from kb_builder.io.options import ReadOptions
from kb_builder.io.summary import SourceSummary
from spacy_primal._compute.progress import SILENT

_PARTS = 4
_TEXT_SHARE = 2 / 15
"""Of `--megabytes`, since linking is slower than reading."""
_DUMPS = [
    ("MediaWiki, long pages", "bz2", 1),
    ("MediaWiki, long pages", "gz", 2),
    ("Wikidata", "gz", 8),
    ("DBpedia", "gz", 1),
    ("CSV", None, 1),
]
"""A format, its compression, and the multiple of `--megabytes` that takes some seconds to read."""


def _row(label: str, job: Callable[[int], object]) -> list[str]:
    """Time a job with one process and with two. The bound is the gain if nothing but CPU time counted."""
    times = []
    for jobs in (1, 2):
        before = os.times()
        job(jobs)
        user, system, workers_user, workers_system, wall = (b - a for a, b in zip(before, os.times(), strict=True))
        times.append((wall, user + system, workers_user + workers_system))
    (wall, alone, _), (spread_wall, parent, workers) = times
    figures = (
        wall,
        spread_wall,
        wall / spread_wall,
        alone,
        parent,
        workers,
        alone / max(parent, (parent + workers) / 2),
    )
    return [label, *(f"{figure:.2f}" for figure in figures)]


def _group(folder: str, jobs: int) -> None:
    deque(group_packed(folder, ReadOptions(), SourceSummary(), SILENT, jobs), maxlen=0)


def reading_rows(size: int) -> Iterator[list[str]]:
    for name, compression, multiple in _DUMPS:
        with tempfile.TemporaryDirectory() as folder:
            written = sum(
                source_files.write(name, Path(folder, str(part)), size * multiple // _PARTS, compression, part * 10**4)
                for part in range(_PARTS)
            )
            yield _row(
                f"Read and group {name}, {written / 1e6:.0f} MB, {compression or 'plain'}", partial(_group, folder)
            )


def linking_rows(size: int) -> Iterator[list[str]]:
    kb = linking_set("en-nouns").kb
    with tempfile.TemporaryDirectory() as folder:
        texts = Path(folder, "texts.txt")
        texts.write_text(
            "\n".join(read_corpus(SHARED / "data/corpora/en-simplewiki.jsonl.gz"))[: int(size * _TEXT_SHARE)], "utf-8"
        )
        label = f"Link {texts.stat().st_size / 1e6:.0f} MB of Simple English Wikipedia to WordNet's nouns"
        yield _row(label, lambda jobs: kb_builder.link(kb, texts, Path(folder, "linked.jsonl"), jobs=jobs))


def main() -> None:
    parts = {"read": reading_rows, "link": linking_rows}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--megabytes", type=int, default=60)
    parser.add_argument("parts", nargs="*", default=list(parts))
    arguments = parser.parse_args()
    head = ["Job", "Wall s, 1 job", "2 jobs", "Gain", "CPU s, 1 job", "2 jobs: parent", "workers", "Bound"]
    print_table([head, *(row for part in arguments.parts for row in parts[part](arguments.megabytes * 10**6))])


if __name__ == "__main__":
    main()
