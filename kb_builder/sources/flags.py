"""Reading `case_sensitive` and `marked_only`, by which a user limits where a sense is linked."""

from kb_builder.io.cells import parse_flag
from kb_builder.io.summary import SourceSummary

FLAGS = ("case_sensitive", "marked_only")


def read_flag(field: str, value: object, summary: SourceSummary) -> bool:
    """Whether the value says yes. The summary counts these, and those that may be meant for something else."""
    flag = parse_flag(value)
    if flag is None:
        summary.remarks[f"Values of {field} left out, since they say neither yes nor no"] += 1
    elif flag:
        summary.remarks[f"Senses that are {field}"] += 1
    return bool(flag)
