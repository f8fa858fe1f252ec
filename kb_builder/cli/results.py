"""Where a command's JSON Lines may go."""

from pathlib import Path

from kb_builder.rdf.syntaxes import format_suffix
from spacy_primal.errors import PrimalError

_OTHER_FORMATS = ("csv", "tsv", "xlsx", "html")


def refuse_other_format(output: Path | None) -> None:
    """Refuse a name that promises another format than JSON Lines."""
    if output is not None and (suffix := format_suffix(output)) in _OTHER_FORMATS:
        raise PrimalError(f"This command writes JSON Lines, not .{suffix}.\nEnd the name {output} with .jsonl.")
