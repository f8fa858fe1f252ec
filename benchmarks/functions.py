"""The time and memory of the public functions that no command covers: `python -m benchmarks.functions`.

Each runs in a warm process, beside a baseline that does only the unavoidable part of its work. Memory is the peak of
what Python and numpy allocate during the call.
"""

import sqlite3
import tempfile
import tracemalloc
from collections import deque
from collections.abc import Callable, Iterator
from itertools import cycle, islice
from pathlib import Path

import rdflib
import safetensors.torch
import spacy
import torch
from sentencepiece import SentencePieceProcessor
from spacy.kb import InMemoryLookupKB

import kb_builder
from benchmarks.baselines import fetch_seconds
from benchmarks.encyclopedia import write_encyclopedia
from benchmarks.measure import cpu_seconds, print_table
from spacy_primal import KnowledgeBase, Ranker
from spacy_primal.ranking.model_folder import BUNDLED
from spacy_primal.text import expression_key

SHARES = (0.0002, 0.01)
LOOKUPS = 100_000


def row(name: str, baseline_name: str, job: Callable[[], object], baseline: float, calls: int = 1) -> list[str]:
    seconds = cpu_seconds(job, 2)
    tracemalloc.start()
    job()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return [name, baseline_name, f"{1000 * seconds / calls:,.1f}", f"{seconds / baseline:.1f}", f"{peak / 2**20:.0f}"]


def read_pieces() -> SentencePieceProcessor:
    pieces = safetensors.torch.load_file(BUNDLED / "pieces.safetensors")
    return SentencePieceProcessor(model_proto=pieces["tokenizer"].numpy().tobytes())


def ranker_rows(source: Path) -> Iterator[list[str]]:
    def read_weights() -> None:
        safetensors.torch.load_file(BUNDLED / "model.safetensors")
        read_pieces()

    yield row("`Ranker.load`", "Reading the weights", lambda: Ranker.load(device="cpu"), cpu_seconds(read_weights, 2))
    ranker = Ranker.load(device="cpu")
    three = [entry for entry in kb_builder.read(source) if len(entry.senses) == 3][:100]
    together = cpu_seconds(lambda: deque(ranker.rank_entries(three), 0), 2)

    def alone() -> None:
        for entry in three:
            ranker.rank(entry.expression, entry.senses)

    yield row("`Ranker.rank`, three senses", "Its share of a batch", alone, together, len(three))


def lookup_rows(path: Path) -> Iterator[list[str]]:
    def connect() -> None:
        sqlite3.connect(path).execute("SELECT * FROM info").fetchall()

    yield row("`KnowledgeBase.open`", "A first query", lambda: KnowledgeBase.open(path), cpu_seconds(connect, 2))
    kb, db = KnowledgeBase.open(path), sqlite3.connect(path)
    names = list(islice(cycle([entry.expression for entry in kb if len(entry.senses) == 3]), LOOKUPS))
    query = "SELECT * FROM entries JOIN senses USING (entry) JOIN entities USING (entity) WHERE key = ?"
    keys = list(map(expression_key, names))
    baseline = cpu_seconds(lambda: deque((db.execute(query, [key]).fetchall() for key in keys), 0))
    yield row(f"`kb.lookup`, {LOOKUPS:,} times", "The bare query", lambda: deque(map(kb.lookup, names), 0), baseline)


def whole_kb_rows(path: Path) -> Iterator[list[str]]:
    kb = KnowledgeBase.open(path)
    size, entries, triples = f"{kb.info.senses:,} senses", list(kb), list(kb_builder.to_graph(kb))
    yield row(f"`iter(kb)`, {size}", "The bare query", lambda: deque(kb, 0), fetch_seconds(path))
    vocab = spacy.blank("zh").vocab

    def fill_spacys_kb() -> None:
        tokenizer = read_pieces()
        target = InMemoryLookupKB(vocab, 64)
        for entry in entries:
            for sense in entry.senses:
                tokenizer.encode(sense.description)
                target.add_entity(sense.id, 1, [0.0] * 64)
            target.add_alias(entry.expression, [s.id for s in entry.senses], [s.prior for s in entry.senses])

    yield row(
        f"`kb.to_spacy`, {size}", "Tokenizing, and adding", lambda: kb.to_spacy(vocab), cpu_seconds(fill_spacys_kb)
    )
    baseline = cpu_seconds(lambda: deque(map(rdflib.Graph().add, triples), 0))
    yield row(f"`to_graph`, {size}", "Adding ready triples", lambda: kb_builder.to_graph(kb), baseline)


def main(folder: Path) -> None:
    torch.set_num_threads(1)
    rows = []
    for share in SHARES:
        write_encyclopedia(source := folder / f"{share}.jsonl", share)
        kb_builder.build(source, kb := folder / f"{share}.kb", jobs=1)
        rows += whole_kb_rows(kb)
    print_table([["Function", "Baseline", "CPU ms", "Ratio", "Peak MB"], *ranker_rows(source), *lookup_rows(kb), *rows])


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch))
