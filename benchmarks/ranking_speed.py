"""Senses ranked a second on one core: the bundled model beside the paper's size, on entries that neither has seen."""

import torch

import kb_builder
from benchmarks.measure import cpu_seconds, print_table
from benchmarks.trained import paper_size_ranker, ranking_set
from spacy_primal import Ranker

ENTRIES = 300


def rate(ranker: Ranker, entries, repeats: int) -> float:
    list(ranker.rank_entries(entries[:5]))
    seconds = cpu_seconds(lambda: list(ranker.rank_entries(entries)), repeats)
    return sum(len(entry.senses) for entry in entries) / seconds


def main() -> None:
    torch.set_num_threads(1)
    paper = paper_size_ranker()
    compact, encoder = (Ranker.load(scorer=name, device="cpu") for name in ("hybrid", "sentence-transformers"))
    rows = [["Senses a second", "Paper preset", "Bundled hybrid", "Ratio", "sentence-transformers"]]
    for name in ("zh-wiki", "en-wiki", "ko-wiki"):
        entries = list(kb_builder.read(ranking_set(name, "unlabelled")))[:ENTRIES]
        slow, fast = rate(paper, entries, 1), rate(compact, entries, 3)
        rows.append(
            [name, f"{slow:,.0f}", f"{fast:,.0f}", f"{fast / slow:.0f}", f"{rate(encoder, entries[:80], 1):,.0f}"]
        )
    print_table(rows)


if __name__ == "__main__":
    main()
