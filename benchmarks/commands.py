"""The time and memory of each command, on a small and a large input: `python -m benchmarks.commands`.

Each command runs in a fresh process, and its time is also given as a ratio to a baseline from `baselines`.
"""

import os
import tempfile
from collections import deque
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

import msgspec
import torch
from threadpoolctl import threadpool_limits

import kb_builder
from benchmarks.baselines import (
    clustering_seconds,
    csv_seconds,
    fastest_run,
    fetch_seconds,
    segmentation_seconds,
    startup_seconds,
)
from benchmarks.encyclopedia import write_encyclopedia
from benchmarks.linking_sets import linking_set
from benchmarks.measure import SHARED, cpu_seconds, print_table
from kb_builder._api.export import FORMATS
from kb_builder.io.corpora import read_corpus
from kb_builder.linking.documents import link
from spacy_primal import Ranker
from spacy_primal.linking.linker import Linker

SHARES = (0.0002, 0.05)
"""The sizes of the small and the large input, as shares of the size of the paper's data."""
LINKER = ("numpy", "rjieba", "sentencepiece")

# The suggestion of near names is what a miss costs, and its message is the expected result.
_MISS = """
from kb_builder.cli.app import main
try:
    main()
except SystemExit as stop:
    assert "has no entry" in stop.code
"""


def row(name: str, baseline: float, *arguments, entry=("-m", "kb_builder")) -> tuple[str, str]:
    used = fastest_run(*entry, *arguments)
    return name, f"{used.cpu_seconds:.2f} s ({used.cpu_seconds / baseline:.1f}×), {used.peak_megabytes:.0f} MB"


def entry_rows(source: Path, ranker: Ranker) -> Iterator[tuple[str, str]]:
    entries, kb = list(kb_builder.read(source)), source.with_suffix(".kb")
    labelled = [entry for entry in entries if entry.labels]
    ranking, scoring = (cpu_seconds(lambda e=part: deque(ranker.rank_entries(e), 0)) for part in (entries, labelled))
    start, cpu = startup_seconds("torch"), ("--device", "cpu")
    yield row("rank", start + ranking, "rank", source, *cpu)
    yield row("evaluate", start + scoring, "evaluate", source, *cpu)
    yield row("evaluate --report", start + scoring, "evaluate", source, "--report", kb.with_suffix(".html"), *cpu)
    # A step of training costs about three forward passes. These labels show the order to count, so all entries train.
    yield row("train --epochs 1", start + 3 * ranking, "train", source, "-o", kb.with_name("m"), "--epochs", "1", *cpu)
    yield row("build --jobs 1", start + ranking, "build", source, "-o", kb, "--jobs", "1", *cpu)

    start, rows, table = startup_seconds(), fetch_seconds(kb), csv_seconds(kb)
    yield row("lookup", start, "lookup", kb, entries[0].expression)
    yield row("lookup, a miss", start, "lookup", kb, entries[0].expression + "x", entry=("-c", _MISS))
    yield row("report", startup_seconds("jinja2") + rows, "report", kb, "-o", kb.with_suffix(".html"))
    yield row("review", start + table, "review", kb, "-o", kb.with_name(f"{kb.stem}-review.csv"))
    for name in FORMATS:
        yield row(f"export .{name}", start + table, "export", kb, "-o", kb.with_name(f"export.{name}"))


def text_rows(folder: Path, documents: int | None, lines: int) -> Iterator[tuple[str, str]]:
    _, kb, marked = linking_set("zh-namesakes")
    marked, texts, corpus, space = marked[:documents], folder / "docs.jsonl", folder / "corpus.jsonl", folder / "space"
    texts.write_bytes(msgspec.json.Encoder().encode_lines([document.to_dict() for document in marked]))
    articles = islice(read_corpus(SHARED / "data/corpora/zh-wiki.jsonl.gz"), lines)
    corpus.write_bytes(msgspec.json.Encoder().encode_lines([{"text": text} for text in articles]))

    start, linker = startup_seconds(*LINKER), Linker(kb)
    linking = cpu_seconds(lambda: deque(link(marked, linker), 0), 2)
    yield row("link", start + linking, "link", kb.path, texts)
    yield row("link -o .ttl", start + linking, "link", kb.path, texts, "-o", folder / "linked.ttl")
    yield row("evaluate --kb", start + 2 * linking, "evaluate", texts, "--kb", kb.path, "--context", "fast")
    dictionary = SHARED / "data/dictionaries/zh-one-sense.jsonl.gz"
    shape = len((built := kb_builder.build_space(corpus, space, dictionary=dictionary)).words), len(built.contexts)
    baseline = (
        startup_seconds(*LINKER, "scipy.cluster.hierarchy") + segmentation_seconds(corpus) + clustering_seconds(*shape)
    )
    yield row("space", baseline, "space", corpus, "--dictionary", dictionary, "-o", space)
    text, span = marked[0].text, marked[0].spans[0]
    yield row("explain", start, "explain", kb.path, text, "--mention", text[span.start : span.end], "--space", space)
    yield row("draw", startup_seconds("numpy"), "draw", space)


def print_sides(header: list[str], small, large) -> None:
    print_table([header, *([f"`{name}`", a, b] for (name, a), (_, b) in zip(small, large, strict=True))])


def main(folder: Path) -> None:
    # Every job runs on one core. Threads that wait for work would count as CPU time.
    os.environ |= dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS"), "1")
    threadpool_limits(1)
    torch.set_num_threads(1)
    ranker = Ranker.load(device="cpu")
    sources = [folder / f"{name}.jsonl" for name in ("small", "large")]
    sizes = [f"{write_encyclopedia(*pair):,} senses" for pair in zip(sources, SHARES, strict=True)]
    print(*row("`primal --help`:", fastest_run("-c", "import typer").cpu_seconds, "--help"), end="\n\n")
    print_sides(["`primal`", *sizes], *(list(entry_rows(source, ranker)) for source in sources))
    header = ["`primal`", "1 text; 20 articles", "All of zh-namesakes; 2,000 articles"]
    print_sides(header, list(text_rows(folder, 1, 20)), list(text_rows(folder, None, 2000)))


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch))
