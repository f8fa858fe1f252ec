"""What each part of the bundled model is worth, by three-fold cross-validation on its own training data."""

import os
import tempfile
from concurrent.futures import ProcessPoolExecutor
from itertools import product
from multiprocessing import get_context
from pathlib import Path

import numpy as np
import torch
from msgspec.structs import replace

from benchmarks.measure import SHARED, print_table
from bundle.augmentation import recombined, unpunctuated
from bundle.data import permitted_examples
from bundle.model import SETS, chinese_labels, untrained_model
from spacy_primal.evaluation.statistics import bootstrap_interval
from spacy_primal.scorers.hybrid import Hybrid
from spacy_primal.scorers.paper_hybrid import MEMBERS
from spacy_primal.training.calibration import fit_fusion
from spacy_primal.training.examples import Lesson, lot
from spacy_primal.training.material import HELD_OUT_SHARE, Material
from spacy_primal.training.run import Settings, train_model

FOLDS = 3
FULL = "hybrid"
NO_SAMPLE = "without the model-written sample"
NO_AUGMENTATION = "without recombined and unpunctuated Chinese"
WEAK_AS_KNOWN = "first-listed senses weighted as labels"
VARIANTS = (FULL, NO_SAMPLE, NO_AUGMENTATION, WEAK_AS_KNOWN)


def fold_of(example) -> int:
    return int(lot(example.query.expression) * 1e6) % FOLDS  # the low digits, which say nothing of what is held out


def run_fold(variant: str, fold: int) -> dict[str, dict[str, np.ndarray]]:
    """By row of the table and by set, whether each labelled entry of the fold came out right."""
    torch.set_num_threads(1)
    sets = {name: list(permitted_examples(SHARED / "data", name)) for name in SETS}
    used = [name for name in SETS if (variant, name) != (NO_SAMPLE, "assets")]
    examples = [example for name in used for example in sets[name] if fold_of(example) != fold]
    if variant != NO_AUGMENTATION:
        chinese = chinese_labels(examples)
        examples += [*unpunctuated(chinese), *recombined(chinese, np.random.default_rng(0))]
    if variant == WEAK_AS_KNOWN:
        examples = [replace(e, known=e.known or lot(e.query.expression) >= HELD_OUT_SHARE) for e in examples]
    material = Material(examples, None)
    with tempfile.TemporaryDirectory() as folder:
        model = train_model(material, untrained_model(), Settings(warm=False), Path(folder) / "run", device="cpu")

    def fused(names):
        start = {name: model.calibration.fusion[name] for name in names}
        return Hybrid(model.members, fit_fusion(model.members, start, material.ranking))

    scorers = {variant: model.scorers["hybrid"]}
    if variant == FULL:
        scorers |= {
            f"without {left}": fused([name for name in model.members if name != left]) for left in model.members
        }
        scorers |= {"the paper's three, with learned fusion": fused(MEMBERS)}
        scorers |= {"paper-hybrid": model.scorers["paper-hybrid"]}
    tests = {name: Lesson([e for e in sets[name] if fold_of(e) == fold and e.known and e.gold]) for name in SETS}
    return {
        row: {name: test.batch.ranks(scorer.score(test.batch))[test.gold] == 1 for name, test in tests.items()}
        for row, scorer in scorers.items()
    }


def main() -> None:
    with ProcessPoolExecutor(os.cpu_count(), get_context("spawn")) as pool:
        runs = list(pool.map(run_fold, *zip(*product(VARIANTS, range(FOLDS)), strict=True)))
    hits = {
        row: {name: np.concatenate([run[row][name] for run in runs if row in run]).astype(float) for name in SETS}
        for row in dict.fromkeys(row for run in runs for row in run)
    }
    pooled = {row: np.concatenate(list(own.values())) for row, own in hits.items()}
    rows = [["P@1", *(f"{name} ({len(hits[FULL][name]):,})" for name in SETS), "All, less hybrid's"]]
    for row, own in hits.items():
        gap = 100 * (pooled[row] - pooled[FULL])
        change = "" if row == FULL else "{:+.1f} ({:+.1f} to {:+.1f})".format(gap.mean(), *bootstrap_interval(gap))
        rows.append([row, *(f"{100 * own[name].mean():.1f}" for name in SETS), change])
    print_table(rows)


if __name__ == "__main__":
    main()
