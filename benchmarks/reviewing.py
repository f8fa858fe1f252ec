"""Time, memory and output size of `lookup`, `report` and `review`, on generated KBs of two sizes.

python -m benchmarks.reviewing [ENTRIES]
"""

import random
import string
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

from benchmarks.measure import print_table, run_python
from spacy_primal.entries import RankedEntry, RankedSense
from spacy_primal.kb.format import KbInfo
from spacy_primal.kb.writer import write_kb

_HAN = [chr(code) for code in range(0x4E00, 0x4E00 + 3000)]
# The suggestion of near names is what a miss costs, and its message is the expected result.
_MISS = """
from kb_builder.cli.app import main
try:
    main()
except SystemExit as stop:
    assert "has no entry" in stop.code
"""


def entries(count: int) -> Iterator[RankedEntry]:
    """Half Chinese and half English. Three in five have one sense, and the others two or six."""
    draw = random.Random(0)
    for number in range(count):
        lang, letters, length = ("zh", _HAN, 3) if number % 2 else ("en", string.ascii_lowercase, 7)
        weights = sorted((draw.random() for _ in range(draw.choice([1, 1, 1, 2, 6]))), reverse=True)
        senses = tuple(
            RankedSense(
                id=f"Q{number}-{rank}",
                description="".join(draw.choices(letters, k=length)) * 25,
                rank=rank,
                score=weight / sum(weights),
                prior=weight / sum(weights),
                votes=dict.fromkeys(["skip-thought", "pattern", "relation"], round(weight, 3)),
            )
            for rank, weight in enumerate(weights, 1)
        )
        name = "".join(draw.choices(letters, k=length)) + str(number) if number else "apple"
        yield RankedEntry(expression=name, lang=lang, has_primal=1.0, senses=senses)


def main(largest: int) -> None:
    rows: list[list[object]] = [["Entries", "Command", "CPU s", "Peak MB", "Output MB"]]
    for count in (largest // 10, largest):
        with tempfile.TemporaryDirectory() as folder:
            kb, page, sheet = (Path(folder, name) for name in ("test.kb", "report.html", "review.csv"))
            write_kb(kb, entries(count), KbInfo())
            for name, arguments, output in [
                ("lookup", ["-m", "kb_builder", "lookup", kb, "apple"], None),
                ("lookup, a miss", ["-c", _MISS, "lookup", kb, "aplpe"], None),
                ("report", ["-m", "kb_builder", "report", kb, "-o", page], page),
                ("review", ["-m", "kb_builder", "review", kb, "-o", sheet], sheet),
            ]:
                used = run_python(*arguments)
                size = f"{output.stat().st_size / 1e6:.1f}" if output else ""
                rows.append([f"{count:,}", name, f"{used.cpu_seconds:.2f}", f"{used.peak_megabytes:.0f}", size])
    print_table(rows)


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 300_000)
