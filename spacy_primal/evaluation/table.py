"""Results as a Markdown table, which also reads well on a terminal."""

from collections.abc import Mapping, Sequence
from typing import Any


def markdown_table(rows: Sequence[Sequence[str]]) -> str:
    """The rows, of which the first is the header, in aligned columns."""
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    lines = [rows[0], ["-" * width for width in widths], *rows[1:]]
    return "\n".join("| " + " | ".join(map(str.ljust, line, widths)) + " |" for line in lines)


def with_interval(figures: Mapping[str, Any], metric: str, sign: str = "") -> str:
    """A metric and its interval, such as `83.3 (81.2 to 85.4)`. Shares are given in per cent."""
    factor, form = (1, f"{sign}.2f") if metric == "mean_rank" else (100, f"{sign}.1f")
    value, low, high = (format(factor * x, form) for x in (figures[metric], *figures["intervals"][metric]))
    return f"{value} ({low} to {high})"


def result_rows(figures: Mapping[str, Mapping[str, Any]]) -> list[list[str]]:
    """`Evaluation.figures` as a header and a row per scorer."""
    rows = [["Scorer", "P@1", "MAP", "Mean rank", f"P@1 less {next(iter(figures))}'s"]]
    for name, own in figures.items():
        difference = with_interval(own["difference"], "p_at_1", "+") if "difference" in own else ""
        rows.append([name, *(with_interval(own, metric) for metric in ("p_at_1", "map", "mean_rank")), difference])
    return rows
