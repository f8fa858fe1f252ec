"""How many workers this machine has room for."""

import math
import os
from contextlib import suppress
from pathlib import Path

_MEMORY_FOR_A_WORKER = 600 * 2**20
"""In bytes: torch, the model, and room for an entry with thousands of senses."""
_CGROUP = Path("/sys/fs/cgroup")


def usable_cores(cgroup: Path = _CGROUP) -> int:
    """The cores that this process may use, or fewer if memory would not hold a worker for each.

    A container sees every core of its host, and has its own share in its cgroup
    (https://docs.kernel.org/admin-guide/cgroup-v2.html). Where there is no limit, the files say `max`.
    """
    limits = [len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1]
    with suppress(OSError, ValueError):
        quota, period = map(int, (cgroup / "cpu.max").read_text().split())
        limits.append(math.ceil(quota / period))
    with suppress(OSError, ValueError):
        limits.append(int((cgroup / "memory.max").read_text()) // _MEMORY_FOR_A_WORKER)
    with suppress(AttributeError, ValueError):
        limits.append(os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE") // _MEMORY_FOR_A_WORKER)
    return max(1, min(limits))
