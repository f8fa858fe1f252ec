"""Each command and the public functions that no other benchmark times, on a small and a large input, beside a floor.

A command's floor is an interpreter that only imports the library it cannot do without, plus, for the commands that
rank, the time that ranking alone takes in a warm process.
"""

import sqlite3
import tempfile
from itertools import cycle, islice
from pathlib import Path

import torch

import kb_builder
from benchmarks.encyclopedia import write_encyclopedia
from benchmarks.measure import cpu_seconds, print_table, run_python
from spacy_primal import KnowledgeBase, Ranker

SIZES = {"small": 0.0002, "large": 0.02}
LOOKUPS = 100_000


def least(*arguments, repeats: int = 3):
    return min((run_python(*arguments) for _ in range(repeats)), key=lambda used: used.cpu_seconds)


def command_rows(folder: Path, ranker: Ranker):
    imports = {name: least("-c", f"import {name}").cpu_seconds for name in ("typer", "torch", "numpy")}

    def row(size, floor, *arguments, repeats=1):
        used = least("-m", "kb_builder", *arguments, repeats=repeats)
        figures = f"{used.cpu_seconds:.2f}", f"{floor:.2f}", f"{used.cpu_seconds / floor:.1f}"
        return [f"primal {arguments[0]}", size, *figures, f"{used.peak_megabytes:.0f}"]

    yield row("", imports["typer"], "--help", repeats=5)
    for name, share in SIZES.items():
        source, kb = folder / f"{name}.jsonl", folder / f"{name}.kb"
        size = f"{write_encyclopedia(source, share):,} senses"
        entries = list(kb_builder.read(source))
        labelled = [entry for entry in entries if entry.labels]
        ranking, scoring = (
            cpu_seconds(lambda part=part: list(ranker.rank_entries(part))) for part in (entries, labelled)
        )
        yield row(size, imports["torch"] + ranking, "rank", source)
        yield row(size, imports["torch"] + scoring, "evaluate", source)
        yield row(size, imports["torch"] + ranking, "build", source, "-o", kb, "--jobs", "1")
        yield row(size, imports["typer"], "lookup", kb, entries[0].expression, repeats=5)
        (folder / "one.txt").write_text(entries[0].senses[0].description, "utf-8")
        yield row(
            f"one sentence; {size}", imports["numpy"] + imports["typer"], "link", kb, folder / "one.txt", repeats=3
        )


def function_rows(folder: Path, ranker: Ranker):
    def row(name, size, seconds, floor):
        return [name, size, f"{seconds:.4f}", f"{floor:.4f}", f"{seconds / floor:.1f}", ""]

    entries = list(kb_builder.read(folder / "large.jsonl"))
    three = [entry for entry in entries if len(entry.senses) == 3][:100]
    alone = cpu_seconds(lambda: [ranker.rank(entry.expression, entry.senses) for entry in three], 2)
    together = cpu_seconds(lambda: list(ranker.rank_entries(three)), 2)
    yield row("Ranker.rank (floor: its share of a batch)", "one entry", alone / len(three), together / len(three))

    names = list(islice(cycle(entry.expression for entry in three), LOOKUPS))
    db = sqlite3.connect(folder / "large.kb")
    query = "SELECT * FROM entries JOIN senses USING (entry) WHERE key = ?"
    with KnowledgeBase.open(folder / "large.kb") as kb:
        keys = [kb.query("SELECT key FROM entries WHERE expression = ?", [name])[0][0] for name in names[: len(three)]]
        keys = list(islice(cycle(keys), LOOKUPS))
        seconds = cpu_seconds(lambda: [len(kb.lookup(name).senses) for name in names])
    floor = cpu_seconds(lambda: [len(db.execute(query, [key]).fetchall()) for key in keys])
    yield row("KnowledgeBase.lookup (floor: the bare query)", f"{LOOKUPS:,} lookups", seconds, floor)


def main() -> None:
    torch.set_num_threads(1)
    ranker = Ranker.load(device="cpu")
    with tempfile.TemporaryDirectory() as folder:
        rows = [*command_rows(Path(folder), ranker), *function_rows(Path(folder), ranker)]
    print_table([["", "Input", "CPU s", "Floor", "Ratio", "Peak MB"], *rows])


if __name__ == "__main__":
    main()
