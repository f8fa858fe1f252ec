"""Every speed benchmark in one run: `python -m benchmarks`. It takes about an hour on 2 cores.

Each part also runs alone, as `python -m benchmarks.NAME`.
"""

import subprocess
import sys

SPACES = "output/spaces"
PARTS = (
    ["commands"],
    ["ranking_speed"],
    ["readers"],
    ["rdf"],
    ["reviewing"],
    ["linking_speed", "--spacy-load"],
    ["spaces", SPACES],
    ["space_speed", SPACES],
    ["build"],
    ["training_size"],
)

for name, *arguments in PARTS:
    print(f"## {name}\n", flush=True)
    subprocess.run([sys.executable, "-m", f"benchmarks.{name}", *arguments], check=True)
