"""Models that `primal train` makes from the public sets, kept between runs of the benchmarks."""

import json
from pathlib import Path

from benchmarks.measure import SHARED, Usage, run_python

MODELS = Path("output/benchmark-models")


def ranking_set(name: str, part: str) -> Path:
    return SHARED / "data" / "ranking" / name / f"{part}.jsonl.gz"


def trained(name: str, *options: str) -> tuple[Path, Usage]:
    """The folder that `primal train` gives for a set's train part, and what the run used. Delete it to train again."""
    folder = MODELS / "_".join([name, *(option.lstrip("-") for option in options)])
    usage = folder / "usage.json"
    if not usage.exists():
        used = run_python("-m", "kb_builder", "train", ranking_set(name, "train"), "-o", folder, *options)
        usage.write_text(json.dumps(used))
    return folder, Usage(*json.loads(usage.read_text()))
