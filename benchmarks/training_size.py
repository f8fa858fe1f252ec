"""One epoch of `primal train` on inputs of the paper's shape: `python -m benchmarks.training_size [SHARE...]`."""

import sys
import tempfile
from pathlib import Path

from benchmarks.encyclopedia import write_encyclopedia
from benchmarks.measure import print_table, run_python


def main(shares: list[float]) -> None:
    rows = [["Share of the paper's size", "Senses", "CPU minutes", "Peak MB"]]
    with tempfile.TemporaryDirectory() as folder:
        source, model = Path(folder, "entries.jsonl"), Path(folder, "model")
        for share in shares:
            senses = write_encyclopedia(source, share)
            used = run_python(
                "-m", "kb_builder", "train", source, "-o", model, "--weak", "--epochs", "1", "--device", "cpu"
            )
            rows.append([share, f"{senses:,}", f"{used.cpu_seconds / 60:.1f}", f"{used.peak_megabytes:,.0f}"])
    print_table(rows)


if __name__ == "__main__":
    main([float(share) for share in sys.argv[1:]] or [0.1, 1])
