"""The bundled model on the held-out part of each kind of its training data, and what each member adds there."""

import numpy as np

from benchmarks.measure import SHARED, print_table, share
from bundle.mixture import kinds, labelled, weighted_examples
from spacy_primal.ranking.model_folder import load_model
from spacy_primal.ranking.scorers.hybrid import Hybrid
from spacy_primal.ranking.scorers.paper_hybrid import MEMBERS
from spacy_primal.ranking.training.calibration import fit_fusion
from spacy_primal.ranking.training.data import HELD_OUT_SHARE
from spacy_primal.ranking.training.examples import LabelledBatch, split_hash


def held_out(examples, low=0, high=HELD_OUT_SHARE) -> LabelledBatch:
    return LabelledBatch([e for e in labelled(examples) if low <= split_hash(e.query.expression) < high])


def hits(scorer, test: LabelledBatch) -> np.ndarray:
    return (test.batch.ranks(scorer.score(test.batch))[test.gold] == 1).astype(float)


def by_kind() -> None:
    hybrid = load_model().scorers["hybrid"]
    rows = [["Held-out entries of", "Entries", "Random", "P@1"]]
    for kind, examples in kinds(SHARED / "data").items():
        if (test := held_out(examples)).examples:
            rows.append(
                [kind, len(test.batch), f"{100 * np.mean(1 / test.batch.sizes):.1f}", share(hits(hybrid, test))]
            )
    print_table(rows)


def members() -> None:
    """Each row fits the fusion on one half of the held-out entries and is measured on the other, both ways."""
    model, examples = load_model(), list(weighted_examples(kinds(SHARED / "data")))
    halves = [held_out(examples, high=HELD_OUT_SHARE / 2), held_out(examples, low=HELD_OUT_SHARE / 2)]

    def without(*names):
        start = {name: weight for name, weight in model.calibration.fusion.items() if name not in names}
        fusions = [Hybrid(model.members, fit_fusion(model.members, start, half)) for half in halves]
        return np.concatenate([hits(fusion, test) for fusion, test in zip(fusions, halves[::-1], strict=True)])

    full = without()
    rows = [
        [f"{len(full):,} held-out entries", "P@1", "Less that of hybrid"],
        ["hybrid", f"{100 * full.mean():.1f}", ""],
    ]
    for label, names in {**{name: [name] for name in model.members}, "the paper's three": MEMBERS}.items():
        own = without(*names)
        rows.append([f"without {label}", f"{100 * own.mean():.1f}", share(own - full, "+")])
    print_table(rows)
