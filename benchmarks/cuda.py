"""Training and ranking on a GPU, beside the same machine's CPU, by the clock: `python -m benchmarks.cuda`."""

import tempfile
import time
from pathlib import Path

import torch

import kb_builder
from benchmarks.encyclopedia import write_encyclopedia
from benchmarks.measure import print_table, run_python
from benchmarks.trained import ranking_set
from spacy_primal import Ranker


def print_training(folder: Path) -> None:
    rows = [["Training on the GPU", "Minutes", "Dev P@1: hybrid", "paper-hybrid"]]
    for name, preset in (("en-wiki", "compact"), ("zh-wiki", "paper")):
        options = "-o", folder / preset, "--preset", preset, "--from-scratch", "--device", "cuda"
        used = run_python("-m", "kb_builder", "train", ranking_set(name, "train"), *options)
        figures = kb_builder.evaluate(ranking_set(name, "dev"), model=folder / preset).figures()
        accuracy = (f"{100 * figures[scorer]['p_at_1']:.1f}" for scorer in ("hybrid", "paper-hybrid"))
        rows.append([f"{name}, {preset}", f"{used.wall_seconds / 60:.1f}", *accuracy])
    print_table(rows)


def ranked(model: Path | None, device: str, entries) -> tuple[float, dict]:
    """Senses a second, and the scores."""
    ranker = Ranker.load(model, device=device)
    list(ranker.rank_entries(entries[:20]))
    start = time.perf_counter()
    scores = {(e.expression, sense.id): sense.score for e in ranker.rank_entries(entries) for sense in e.senses}
    return len(scores) / (time.perf_counter() - start), scores


def print_ranking(source: Path, paper: Path) -> None:
    torch.set_num_threads(1)
    entries = list(kb_builder.read(source))
    rows = [["Senses a second", "One core", "GPU", "Ratio", "Largest difference in score"]]
    for name, model, some in (("Bundled model", None, entries[:3000]), ("Paper preset", paper, entries[:200])):
        (cpu, expected), (gpu, found) = (ranked(model, device, some) for device in ("cpu", "cuda"))
        gap = max(abs(found[key] - score) for key, score in expected.items())
        rows.append([name, f"{cpu:,.0f}", f"{gpu:,.0f}", f"{gpu / cpu:.1f}", f"{gap:.0e}"])
    print_table(rows)


if __name__ == "__main__":
    print(f"{torch.cuda.get_device_name()}, torch {torch.__version__}\n")
    with tempfile.TemporaryDirectory() as scratch:
        encyclopedia = Path(scratch, "entries.jsonl")
        write_encyclopedia(encyclopedia, 0.5)
        print_training(Path(scratch))
        print_ranking(encyclopedia, Path(scratch, "paper"))
