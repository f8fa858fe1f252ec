"""The ablation of the bundled model's parts, by three-fold cross-validation on its own training data."""

import tempfile
from pathlib import Path

import numpy as np
from msgspec.structs import replace

from benchmarks.measure import SHARED, print_table, share
from bundle.augmentation import augmented
from bundle.data import WIKI_SETS, permitted_examples
from bundle.model import SETS, untrained_model
from spacy_primal._compute.progress import SILENT
from spacy_primal.ranking.scorers.hybrid import Hybrid
from spacy_primal.ranking.scorers.paper_hybrid import MEMBERS
from spacy_primal.ranking.training.calibration import fit_fusion
from spacy_primal.ranking.training.data import HELD_OUT_SHARE, TrainingData
from spacy_primal.ranking.training.examples import LabelledBatch, split_hash
from spacy_primal.ranking.training.loop import Trainer
from spacy_primal.ranking.training.run import Settings, train_model
from spacy_primal.ranking.training.supervised import tasks

FOLDS = 3
FULL = "hybrid"
ADDED = ("n-grams", "profile")


def fold_of(example) -> int:
    return (
        int(split_hash(example.query.expression) * 1e6) % FOLDS
    )  # the low digits, which say nothing of what is held out


def fused(model, names, data):
    start = {name: model.calibration.fusion[name] for name in names}
    return Hybrid(model.members, fit_fusion(model.members, start, data.validation))


def added_members(examples):
    """The two added members alone, trained on other data. They are quick to train, and the three others are not."""
    model, data = untrained_model(), TrainingData(examples, None)
    with tempfile.TemporaryDirectory() as folder:
        for task in tasks(model, data, None, warm=False):
            if task.name in ADDED:
                Trainer(0, Path(folder), SILENT).fit(task)
    return fused(model, ADDED, data)


def run_fold(fold: int) -> dict[str, dict[str, np.ndarray]]:
    """By row of the table and by set, whether each labelled entry of the fold came out right."""
    sets = {name: list(permitted_examples(SHARED / "data", name)) for name in SETS}
    wiki, sample = (
        [e for name in names for e in sets[name] if fold_of(e) != fold] for names in (WIKI_SETS, ["assets"])
    )
    examples = augmented(wiki + sample)
    data = TrainingData(examples, None)
    with tempfile.TemporaryDirectory() as folder:
        model = train_model(data, untrained_model(), Settings(warm=False), Path(folder) / "run")

    scorers = {FULL: model.scorers["hybrid"]}
    for left_out in model.members:
        scorers[f"without {left_out}"] = fused(model, [name for name in model.members if name != left_out], data)
    scorers |= {
        "paper-hybrid": model.scorers["paper-hybrid"],
        "the paper's three, with learned fusion": fused(model, MEMBERS, data),
        "n-grams and profile alone": fused(model, ADDED, data),
        "those two, without the model-written sample": added_members(augmented(wiki)),
        "those two, without augmented Chinese": added_members(wiki + sample),
        "those two, first-listed weighted as labels": added_members(
            replace(e, has_label=e.has_label or split_hash(e.query.expression) >= HELD_OUT_SHARE) for e in examples
        ),
    }
    tests = {
        name: LabelledBatch([e for e in sets[name] if fold_of(e) == fold and e.has_label and e.gold]) for name in SETS
    }
    return {
        row: {name: test.batch.ranks(scorer.score(test.batch))[test.gold] == 1 for name, test in tests.items()}
        for row, scorer in scorers.items()
    }


def main() -> None:
    runs = [run_fold(fold) for fold in range(FOLDS)]
    hits = {row: {n: np.concatenate([run[row][n] for run in runs]).astype(float) for n in SETS} for row in runs[0]}
    pooled = {row: np.concatenate(list(own.values())) for row, own in hits.items()}
    rows = [["P@1", *(f"{name} ({len(hits[FULL][name]):,})" for name in SETS), "All, less hybrid's"]]
    for row, own in hits.items():
        change = "" if row == FULL else share(pooled[row] - pooled[FULL], "+")
        rows.append([row, *(f"{100 * own[name].mean():.1f}" for name in SETS), change])
    print_table(rows)


if __name__ == "__main__":
    main()
