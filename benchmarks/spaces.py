"""Building the semantic spaces that the other `space_*` benchmarks link with, and what that costs.

python -m benchmarks.spaces FOLDER [--wordnet /usr/share/wordnet] [--only NAME]...
"""

import argparse
from pathlib import Path

import numpy as np

from benchmarks.measure import SHARED, print_table, run_python
from spacy_primal.linking.space.folder import load_space

DATA = SHARED / "data"
LEVELS = (2, 10, 100, 726, 2000, 7000)
VARIANTS = {
    "published": ["--form", "published"],
    "published-726": ["--form", "published", "--clusters", "726"],
    "improved": [],
    "induced": [],
}


def inputs(lang: str, variant: str, wordnet: Path) -> list[str | Path]:
    """The corpora, dictionary and thesaurus of a space, as arguments."""
    if lang == "zh":
        corpora = ["zh-wiki", "zh-news-segmented"]
        dictionary, thesaurus = DATA / "dictionaries/zh-one-sense.jsonl.gz", SHARED / "formats/thesaurus/cilin.txt"
    else:
        corpora, dictionary, thesaurus = ["en-simplewiki"], wordnet, wordnet
    files = [DATA / f"corpora/{name}.jsonl.gz" for name in corpora]
    return [*files, "--dictionary", dictionary, *([] if variant == "induced" else ["--thesaurus", thesaurus])]


def level_ratios(merges: np.ndarray) -> list[str]:
    """The ratio (5) of the best cut into each of `LEVELS` clusters, and where it is least."""
    weights = merges[::-1, 2]
    above, count = weights.cumsum()[:-1], np.arange(1, len(weights))
    ratios = above / count * count[::-1] / np.maximum(weights.sum() - above, 1e-9)
    return [*(f"{ratios[level - 2]:.2f}" for level in LEVELS), f"{ratios.argmin() + 2:,}"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--wordnet", type=Path, default=Path("/usr/share/wordnet"))
    parser.add_argument("--only", action="append", help="a space to build, such as zh-improved")
    arguments = parser.parse_args()
    rows: list[list[object]] = [
        ["Space", "Words", "Codes", "Clusters", "Largest", "Threshold", "CPU seconds", "Peak MB"]
    ]
    ratios: list[list[object]] = [["Clusters", *(f"{level:,}" for level in LEVELS), "Least at"]]
    for lang in ("zh", "en"):
        for variant, options in VARIANTS.items():
            output = arguments.folder / f"{lang}-{variant}"
            if arguments.only and output.name not in arguments.only:
                continue
            used = run_python(
                "-m", "kb_builder", "space", *inputs(lang, variant, arguments.wordnet), *options, "-o", output
            )
            space = load_space(output)
            sizes = (
                f"{size:,}" for size in (len(space.words), *space.contexts.shape, max(np.bincount(space.cluster_of)))
            )
            rows.append([output.name, *sizes, space.threshold, round(used.cpu_seconds), f"{used.peak_megabytes:,.0f}"])
            if variant == "published":
                ratios.append([output.name, *level_ratios(space.merges)])
    print_table(rows)
    print_table(ratios)


if __name__ == "__main__":
    main()
