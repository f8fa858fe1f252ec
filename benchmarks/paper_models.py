"""The paper's five scorers on the wiki sets: with labels, by the paper's weak protocol, and at the paper's size."""

import kb_builder
from benchmarks.measure import print_table
from benchmarks.trained import ranking_set, trained
from spacy_primal.evaluation.table import with_interval

RUNS = [(name, options) for name in ("ko-wiki", "en-wiki", "zh-wiki") for options in ((), ("--weak",))]
RUNS += [("zh-wiki", ("--preset", "paper"))]
SCORERS = ("random", "umfs-we", "skip-thought", "relation", "pattern", "paper-hybrid")


def main() -> None:
    rows = [["Set", "Options", *SCORERS, "hybrid", "hybrid less umfs-we", "CPU minutes to train"]]
    for name, options in RUNS:
        model, used = trained(name, *options)
        figures = kb_builder.evaluate(ranking_set(name, "dev"), model=model).figures()
        gap = figures["umfs-we"]["difference"]
        low, high = gap["intervals"]["p_at_1"]
        rows.append(
            [
                name,
                " ".join(options),
                *(f"{100 * figures[scorer]['p_at_1']:.1f}" for scorer in SCORERS),
                with_interval(figures["hybrid"], "p_at_1"),
                f"{-100 * gap['p_at_1']:.1f} ({-100 * high:.1f} to {-100 * low:.1f})",
                f"{used.cpu_seconds / 60:.1f}",
            ]
        )
    print_table(rows)


if __name__ == "__main__":
    main()
