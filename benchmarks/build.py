"""`primal build` on inputs of the paper's shape, beside the paper's model; `--update`; and the rate of each stage.

    python -m benchmarks.build [SHARE] [FOLDER]

SHARE is the part of the paper's size, 1 by default, which takes about five minutes on two cores. The files stay in
FOLDER, if one is given.
"""

import pickle
import sys
from contextlib import suppress
from itertools import islice
from pathlib import Path
from tempfile import TemporaryDirectory
from threading import Event, Thread

import psutil
import torch

from benchmarks.encyclopedia import write_encyclopedia
from benchmarks.measure import Usage, cpu_seconds, print_table, run_python
from benchmarks.trained import paper_size_ranker
from kb_builder.building.lazy_ranker import LazyRanker
from kb_builder.building.reuse import numbered
from kb_builder.building.tasks import in_tasks, rank_task
from kb_builder.grouping.entries import group_packed
from kb_builder.grouping.packing import Packed, unpack
from kb_builder.io.options import ReadOptions
from kb_builder.io.summary import SourceSummary
from kb_builder.workers.cores import usable_cores
from spacy_primal._compute.progress import SILENT
from spacy_primal.kb.format import KbInfo
from spacy_primal.kb.writer import drafting

_SAMPLE_TASKS = 20
_NAMES = 1_000_000
_COMPILE = """
import random, string, sys
from marisa_trie import Trie
chance = random.Random(0)
words = ["".join(chance.choices(string.ascii_lowercase, k=chance.randint(4, 9))) for _ in range(50_000)]
Trie(" ".join(chance.choices(words, k=3)) for _ in range(int(sys.argv[1]))).save(sys.argv[2])
"""


def run_build(*arguments: str | Path) -> Usage:
    """The peak is the largest sum of all processes' resident memory, which counts shared pages in each."""
    sums, over = [0], Event()

    def watch() -> None:
        while not over.wait(0.2):
            with suppress(psutil.NoSuchProcess):
                sums.append(sum(child.memory_info().rss for child in psutil.Process().children(recursive=True)))

    Thread(target=watch, daemon=True).start()
    try:
        return run_python("-m", "kb_builder", "build", *arguments)._replace(peak_megabytes=max(sums) / 2**20)
    finally:
        over.set()


def grouped(source: Path) -> list[Packed]:
    return list(group_packed(source, ReadOptions(), SourceSummary(), SILENT))


def paper_rate(entries: list[Packed], ranker: LazyRanker) -> float:
    """Senses a second on one core, for the paper's hybrid at the paper's sizes."""
    paper = paper_size_ranker()
    tasks = islice(in_tasks(numbered(entries, ranker)), 3)
    sample = [unpack(entry.packed) for task in tasks for entry in task]
    return sum(len(entry.senses) for entry in sample) / cpu_seconds(lambda: list(paper.rank_entries(sample)))


def print_stages(source: Path, entries: list[Packed], ranker: LazyRanker) -> None:
    tasks = list(islice(in_tasks(numbered(entries, ranker)), _SAMPLE_TASKS))
    whole, sample = sum(e.senses for e in entries), sum(entry.packed.senses for task in tasks for entry in task)
    results = []
    ranking = cpu_seconds(lambda: results.extend(pickle.dumps(rank_task(ranker.load, task)) for task in tasks))

    def write() -> None:
        with drafting(source.with_name("sample.kb")) as draft:
            for task, result in zip(tasks, results, strict=True):
                pickle.dumps(task)
                draft.add(pickle.loads(result))
            draft.finish(KbInfo())

    stages = [
        ("Read, group and digest", "one process", whole / cpu_seconds(lambda: list(numbered(grouped(source), ranker)))),
        ("Rank", "each worker", sample / ranking),
        ("Send, receive and write", "one process", sample / cpu_seconds(write)),
    ]
    print_table([("Stage", "Runs in", "Senses a CPU second"), *((*names, f"{rate:,.0f}") for *names, rate in stages)])


def print_matcher(folder: Path) -> None:
    """What the trie of a KB's names takes, beside a run with none."""
    none, used = (run_python("-c", _COMPILE, str(names), folder / "trie") for names in (0, _NAMES))
    compiling, stored = (used.peak_megabytes - none.peak_megabytes) * 2**20, (folder / "trie").stat().st_size
    print(f"The matcher takes {compiling / _NAMES:.0f} bytes a name to compile, and {stored / _NAMES:.0f} to store.\n")


def main(share: float, folder: Path) -> None:
    torch.set_num_threads(1)
    small, large, changed = (folder / f"{name}.jsonl" for name in ("small", "large", "changed"))
    sizes = [write_encyclopedia(small, share / 10), write_encyclopedia(large, share)]
    sizes.append(write_encyclopedia(changed, share, changed=0.01))
    kb = folder / "large.kb"
    runs = [run_build(small, "-o", folder / "small.kb"), run_build(large, "-o", kb)]
    runs.append(run_build(changed, "-o", kb, "--update"))

    ranker, entries = LazyRanker(None, None, "hybrid", None, "cpu"), grouped(small)
    paper = paper_rate(entries, ranker)
    header = ("Build", "Senses", "Wall s", "CPU s", "Peak MB", "Against the paper preset: wall", "CPU")
    names = (f"{share / 10:.1%} of the paper's size", f"{share:.1%}", "`--update`, 1% changed")
    rows = [
        (
            *(name, f"{senses:,}", f"{wall:.1f}", f"{cpu:.1f}", f"{peak:,.0f}"),
            *(f"{senses / seconds / paper:.0f}×" for seconds in (wall, cpu)),
        )
        for name, senses, (wall, cpu, peak) in zip(names, sizes, runs, strict=True)
    ]
    print_table([header, *rows])
    fresh, update = runs[1:]
    print(
        f"{usable_cores()} cores. The paper preset ranks {paper:.0f} senses a second on one. "
        f"The source has {large.stat().st_size / 1e6:,.0f} MB and the KB {kb.stat().st_size / 1e6:,.0f} MB.\n"
        f"The update is {fresh.wall_seconds / update.wall_seconds:.1f} times as fast as the build by the clock, "
        f"and {fresh.cpu_seconds / update.cpu_seconds:.1f} times by CPU time.\n"
    )
    print_stages(small, entries, ranker)
    print_matcher(folder)


if __name__ == "__main__":
    with TemporaryDirectory() as scratch:
        main(float(sys.argv[1]) if sys.argv[1:] else 1, Path(sys.argv[2] if sys.argv[2:] else scratch))
