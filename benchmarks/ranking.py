"""The quality of the default hybrid: dev results, calibration, has_primal, derivations, order, and the ablation."""

import json
import tempfile
from pathlib import Path

import numpy as np
import typer
from msgspec.structs import replace
from scipy.stats import mannwhitneyu

import kb_builder
from benchmarks import ablation
from benchmarks.measure import print_table, share
from benchmarks.trained import ranking_set, trained
from spacy_primal import Ranker
from spacy_primal.embeddings.sentence_encoder import ENCODER_SCORER
from spacy_primal.evaluation.ranking import Evaluation, is_scorable
from spacy_primal.evaluation.statistics import calibration_error
from spacy_primal.evaluation.table import with_interval
from spacy_primal.ranking.training.data import HELD_OUT_SHARE
from spacy_primal.ranking.training.examples import split_hash

WIKI = ("en-wiki", "ko-wiki", "zh-wiki")
BUNDLED_SETS = (*WIKI, "zh-namesakes")
TRAINED_SETS = ("zh-dict", "en-chainnet")
SCORERS = ("hybrid", ENCODER_SCORER, "paper-hybrid", "pattern", "relation", "skip-thought", "umfs-we")


def model_for(name: str) -> Path | None:
    return trained(name, "--scorer", ENCODER_SCORER)[0] if name in TRAINED_SETS else None


def held_out(name: str):
    """The train entries that no model here trained on."""
    return [
        entry for entry in kb_builder.read(ranking_set(name, "train")) if split_hash(entry.expression) < HELD_OUT_SHARE
    ]


def dev_results() -> None:
    evaluations = {
        name: kb_builder.evaluate(ranking_set(name, "dev"), model=model_for(name), scorers=SCORERS)
        for name in (*BUNDLED_SETS, *TRAINED_SETS)
    }
    figures = {name: evaluation.figures() for name, evaluation in evaluations.items()}
    rows = [[row, *(with_interval(own[row], "p_at_1") for own in figures.values())] for row in (*SCORERS, "random")]
    print_table([["Dev P@1", *figures], *rows])

    rows = [["Pooled wiki dev sets", "Expected calibration error"]]
    for scorer in SCORERS[:3]:
        stated = [ranked.senses[0].score for name in WIKI for ranked in evaluations[name].rankings[scorer]]
        right = np.concatenate([evaluations[name].gold_ranks(scorer) == 1 for name in WIKI])
        rows.append([scorer, f"{calibration_error(stated, right):.3f}"])
    print_table(rows)


def has_primal() -> None:
    rows = [["has_primal, held-out train entries", "Entries", "ROC AUC"]]
    for name in ("ko-wiki", "en-wiki"):
        entries = held_out(name)
        judged = np.array([ranked.has_primal for ranked in Ranker.load().rank_entries(entries)])
        labelled = np.array([bool(entry.labels) for entry in entries])
        pairs_in_order = mannwhitneyu(judged[labelled], judged[~labelled]).statistic
        rows.append([name, len(entries), f"{pairs_in_order / labelled.sum() / (~labelled).sum():.3f}"])
    print_table(rows)


def derivations() -> None:
    entries = [entry for entry in kb_builder.read(ranking_set("en-chainnet", "dev")) if entry.derivations]
    ranker = Ranker.load(model_for("en-chainnet"))
    rooted = [replace(entry, derivations=()) for entry in entries]
    rows = [["Right parent, en-chainnet dev", "derived_from", "Every sense derives from rank 1", "Difference"]]
    for root, rankings in (
        ("root predicted", ranker.rank_entries(entries)),
        ("root labelled", ranker.rank_entries(rooted, use_evidence=True)),
    ):
        tree, star = np.array(
            [
                (sense.derived_from == parent, ranked.senses[0].id == parent)
                for entry, ranked in zip(entries, rankings, strict=True)
                for parent, child in entry.derivations
                for sense in ranked.senses
                if sense.id == child
            ],
            dtype=float,
        ).T
        rows.append([root, share(tree), share(star), share(tree - star)])
    print_table(rows)


def order() -> None:
    """The two weights are fitted on held-out entries too, so the gain may lean a little high."""
    rows = [["P@1, held-out train entries", "Order alone", "Model alone", "Together"]]
    for name in ("ko-wiki", "en-chainnet"):
        entries = list(filter(is_scorable, held_out(name)))
        ranker = Ranker.load(model_for(name))
        hidden = [replace(entry, labels=None, derivations=(), ordered=True) for entry in entries]
        rankings = {str(both): list(ranker.rank_entries(hidden, use_evidence=both)) for both in (False, True)}
        first = [entry.senses[0].id in entry.labels for entry in entries]
        rows.append([name, share(first), *(share(Evaluation(entries, rankings).gold_ranks(k) == 1) for k in rankings)])
    print_table(rows)


def few_labels(labels: int = 200) -> None:
    rows = [["Dev P@1", "Bundled", f"Trained on {labels} labels", "The same, --from-scratch"]]
    for name in TRAINED_SETS:
        entries = list(filter(is_scorable, kb_builder.read(ranking_set(name, "train"))))[:labels]
        with tempfile.TemporaryDirectory() as folder:
            source, models = Path(folder, "few.jsonl"), [None, Path(folder, "tuned"), Path(folder, "scratch")]
            with source.open("w") as file:
                for e in entries:
                    senses = [{"id": sense.id, "description": sense.description} for sense in e.senses]
                    record = {"expression": e.expression, "lang": e.lang, "senses": senses, "primal": e.labels[0]}
                    print(json.dumps(record), file=file)
            kb_builder.train(source, models[1])
            kb_builder.train(source, models[2], from_scratch=True)
            runs = [kb_builder.evaluate(ranking_set(name, "dev"), model=model, scorers=["hybrid"]) for model in models]
        rows.append([name, *(share(run.gold_ranks("hybrid") == 1) for run in runs)])
    print_table(rows)


PARTS = {part.__name__: part for part in (dev_results, has_primal, derivations, order, few_labels)}
PARTS["ablation"] = ablation.main


def main(parts: list[str] = typer.Argument(None, help=f"Any of {', '.join(PARTS)}. The default is all.")) -> None:  # noqa: B008
    for name in parts or PARTS:
        PARTS[name]()


if __name__ == "__main__":
    typer.run(main)
