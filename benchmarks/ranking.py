"""The quality of the default hybrid: dev results, calibration, its members, a source's evidence, and derivations."""

import json
import tempfile
from pathlib import Path

import numpy as np
import typer
from msgspec.structs import replace
from scipy.stats import mannwhitneyu

import kb_builder
from benchmarks import ablation
from benchmarks.measure import SHARED, print_table, share
from benchmarks.ranking_evidence import evidence, priors
from benchmarks.trained import ranking_set, trained
from bundle.data import permitted_examples
from bundle.mixture import labelled
from spacy_primal import Ranker
from spacy_primal.embeddings.sentence_encoder import ENCODER_SCORER
from spacy_primal.evaluation.ranking import Evaluation, is_scorable
from spacy_primal.evaluation.statistics import calibration_error
from spacy_primal.evaluation.table import with_interval
from spacy_primal.ranking.model_folder import load_model
from spacy_primal.ranking.training.claims import derivation_claims
from spacy_primal.ranking.training.data import HELD_OUT_SHARE
from spacy_primal.ranking.training.examples import LabelledBatch, make_example, split_hash

WIKI = ("en-wiki", "ko-wiki", "zh-wiki")
DICTIONARIES = ("zh-dict", "en-chainnet")
SCORERS = ("hybrid", "paper-hybrid", "pattern", "relation", "skip-thought", "umfs-we")


def held_out(name: str):
    """The train entries that no model here trained on."""
    return [
        entry for entry in kb_builder.read(ranking_set(name, "train")) if split_hash(entry.expression) < HELD_OUT_SHARE
    ]


def dev_results() -> None:
    evaluations = {
        name: kb_builder.evaluate(ranking_set(name, "dev"), scorers=SCORERS)
        for name in (*WIKI, "zh-namesakes", *DICTIONARIES)
    }
    figures = {name: evaluation.figures() for name, evaluation in evaluations.items()}
    rows = [[row, *(with_interval(own[row], "p_at_1") for own in figures.values())] for row in (*SCORERS, "random")]
    print_table([["Dev P@1", *figures], *rows])

    rows = [["Pooled wiki dev sets", "Expected calibration error"]]
    for scorer in SCORERS[:2]:
        stated = [ranked.senses[0].score for name in WIKI for ranked in evaluations[name].rankings[scorer]]
        right = np.concatenate([evaluations[name].gold_ranks(scorer) == 1 for name in WIKI])
        rows.append([scorer, f"{calibration_error(stated, right):.3f}"])
    print_table(rows)


def encoder() -> None:
    """On the three small sets, since the encoder is slow."""
    rows = [["Dev P@1", ENCODER_SCORER, "Less that of hybrid"]]
    for name in ("en-wiki", "zh-wiki", "zh-namesakes"):
        evaluation = kb_builder.evaluate(ranking_set(name, "dev"), scorers=["hybrid", ENCODER_SCORER])
        hybrid, encoded = ((evaluation.gold_ranks(scorer) == 1).astype(float) for scorer in ("hybrid", ENCODER_SCORER))
        rows.append([name, share(encoded), share(encoded - hybrid, "+")])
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
    """Every edge of the tree, whatever the threshold, and then the claims that the model makes."""
    sample = labelled(permitted_examples(SHARED / "data", "assets"))
    namesakes = labelled(permitted_examples(SHARED / "data", "en-wiki"))
    chainnet = [make_example(entry, weak=False) for entry in kb_builder.read(ranking_set("en-chainnet", "dev"))]
    sets = {
        "Bundled, on the held-out sample": (None, ablation.held_out(sample)),
        "Bundled, with en-wiki as namesakes": (None, ablation.held_out(sample + namesakes)),
        "Trained on en-chainnet, on its dev part": (trained("en-chainnet")[0], LabelledBatch(labelled(chainnet))),
    }
    rows = [["Model and entries", "Edges", "Right", "Right in the surest tenth", "Claimed", "Right claims"]]
    for name, (path, test) in sets.items():
        model = load_model(path)
        confidences, is_right = derivation_claims(model, test)
        surest = is_right[confidences >= np.quantile(confidences, 0.9)]
        claims = is_right[confidences >= (model.calibration.derivation_threshold or np.inf)]
        rows.append(
            [name, len(is_right), share(is_right), share(surest), len(claims), share(claims) if len(claims) else ""]
        )
    print_table(rows)


def order() -> None:
    """The two weights are fitted on held-out entries too, so the gain may lean a little high."""
    rows = [["P@1, held-out train entries", "Order alone", "Model alone", "Together"]]
    for name in ("ko-wiki", "en-chainnet"):
        entries = list(filter(is_scorable, held_out(name)))
        ranker = Ranker.load()
        hidden = [replace(entry, labels=None, derivations=(), ordered=True) for entry in entries]
        rankings = {str(both): list(ranker.rank_entries(hidden, use_evidence=both)) for both in (False, True)}
        first = [entry.senses[0].id in entry.labels for entry in entries]
        rows.append([name, share(first), *(share(Evaluation(entries, rankings).gold_ranks(k) == 1) for k in rankings)])
    print_table(rows)


def few_labels(labels: int = 200) -> None:
    rows = [["Dev P@1", "Bundled", f"Trained on {labels} labels", "The same, --from-scratch", "Trained on all"]]
    for name in DICTIONARIES:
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
            models.append(trained(name)[0])
            runs = [kb_builder.evaluate(ranking_set(name, "dev"), model=model, scorers=["hybrid"]) for model in models]
        rows.append([name, *(share(run.gold_ranks("hybrid") == 1) for run in runs)])
    print_table(rows)


PARTS = {
    part.__name__: part
    for part in (
        dev_results,
        encoder,
        has_primal,
        ablation.by_kind,
        ablation.members,
        order,
        evidence,
        priors,
        derivations,
        few_labels,
    )
}


def main(parts: list[str] = typer.Argument(None, help=f"Any of {', '.join(PARTS)}. The default is all.")) -> None:  # noqa: B008
    for name in parts or PARTS:
        PARTS[name]()


if __name__ == "__main__":
    typer.run(main)
