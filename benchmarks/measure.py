"""Timing, peak memory and printing, for every benchmark."""

import os
import subprocess
import sys
import time
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from spacy_primal.evaluation.statistics import bootstrap_interval
from spacy_primal.evaluation.table import markdown_table, with_interval

SHARED = Path(__file__).resolve().parents[2] / "shared"


class Usage(NamedTuple):
    wall_seconds: float
    cpu_seconds: float
    peak_megabytes: float


def cpu_seconds(job: Callable[[], object], repeats: int = 1) -> float:
    """The least CPU time that the job took in this process. Other load on the machine hardly affects it."""
    times = []
    for _ in range(repeats):
        start = time.process_time()
        job()
        times.append(time.process_time() - start)
    return min(times)


# Linux counts the memory of the process that forked a child towards the child's peak, so a bare
# interpreter does the forking.
_LAUNCHER = """
import resource, subprocess, sys, time
start = time.perf_counter()
status = subprocess.run(sys.argv[1:], stdout=subprocess.DEVNULL).returncode
used = resource.getrusage(resource.RUSAGE_CHILDREN)
print(time.perf_counter() - start, used.ru_utime + used.ru_stime, used.ru_maxrss)
sys.exit(status)
"""


def run_python(*arguments: str | os.PathLike[str]) -> Usage:
    """Run a fresh interpreter with these arguments, such as `-m kb_builder …`, and say what it used."""
    command = [sys.executable, "-S", "-c", _LAUNCHER, sys.executable, *arguments]
    # An installed package has its bytecode, so a checkout may keep its own.
    environment = {name: value for name, value in os.environ.items() if name != "PYTHONDONTWRITEBYTECODE"}
    done = subprocess.run(command, capture_output=True, text=True, env=environment)
    if done.returncode:
        raise RuntimeError(f"{' '.join(map(str, arguments))} failed:\n{done.stderr}")
    wall, cpu, peak = map(float, done.stdout.split())
    return Usage(wall, cpu, peak / (2**20 if sys.platform == "darwin" else 2**10))


def print_table(rows: Sequence[Sequence[object]]) -> None:
    """Print rows, of which the first is the header, as Markdown."""
    print(markdown_table([[str(cell) for cell in row] for row in rows]), end="\n\n", flush=True)


def share(hits: Sequence[float], sign: str = "") -> str:
    """The mean of hits, or of paired differences, in per cent and with its interval."""
    return with_interval({"mean": np.mean(hits), "intervals": {"mean": bootstrap_interval(hits)}}, "mean", sign)
