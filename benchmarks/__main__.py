"""Every speed benchmark in one run: `python -m benchmarks`. It takes about 45 minutes on 2 cores.

Each part also runs alone, as `python -m benchmarks.NAME`. A part that fails does not stop the others.
"""

import subprocess
import sys

from benchmarks.measure import SHARED

SPACES = "output/spaces"
PARTS = (
    ["commands"],
    ["functions"],
    ["ranking_speed"],
    ["readers"],
    ["jobs"],
    ["rdf"],
    ["linking_speed", "--spacy-load"],
    ["near_names"],
    ["learning_speed"],
    ["serving"],
    ["spaces", SPACES],
    ["space_speed", SPACES],
    ["build"],
    ["training_size"],
)

if not SHARED.is_dir():
    sys.exit(f"The benchmarks need the public data that docs/results.md lists, in {SHARED}.")
failed = []
for name, *arguments in PARTS:
    print(f"## {name}\n", flush=True)
    if subprocess.run([sys.executable, "-m", f"benchmarks.{name}", *arguments]).returncode:
        failed.append(name)
sys.exit(f"These parts failed: {', '.join(failed)}." if failed else 0)
