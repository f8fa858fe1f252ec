"""Whether the semantic space adds to `fast`: accuracy on the dev sets with its evidence added at several weights.

python -m benchmarks.space_in_fast FOLDER   (the folder that benchmarks.spaces filled)
"""

import sys
from pathlib import Path

from benchmarks.linking_sets import SENSE_SETS, linking_set
from benchmarks.measure import print_table
from kb_builder.linking.figures import marked_figures
from spacy_primal.linking.linker import Linker
from spacy_primal.linking.space.model import WithSpace

WEIGHTS = (0.0, 0.25, 0.5, 1.0)


def accuracies(name: str, folder: Path) -> list[float]:
    _, kb, documents = linking_set(name)
    linker = Linker(kb, context="fast")
    models = linker.model, Linker(kb, context="semantic-space", space=folder / f"{name[:2]}-improved").model
    found = []
    for weight in WEIGHTS:
        linker.model = WithSpace(*models, weight)
        found.append(marked_figures(documents, linker)["accuracy"])
    return found


def main() -> None:
    columns = [accuracies(name, Path(sys.argv[1])) for name in SENSE_SETS]
    rows = [
        [weight, *(f"{100 * share:.1f}" for share in (*row, sum(row) / len(row)))]
        for weight, *row in zip(WEIGHTS, *columns, strict=True)
    ]
    print_table([["Weight of the space", *SENSE_SETS, "Mean"], *rows])


if __name__ == "__main__":
    main()
