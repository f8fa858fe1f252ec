"""Which names a file of JSON Lines may have."""

from pathlib import Path

from kb_builder.rdf.syntaxes import format_suffix
from spacy_primal._files.paths import StrPath
from spacy_primal.errors import PrimalError

_OTHER_FORMATS = ("csv", "tsv", "xlsx", "html")


def refuse_other_format(output: StrPath | None) -> None:
    """Refuse a name that promises another format than JSON Lines."""
    if output is not None and (suffix := format_suffix(Path(output))) in _OTHER_FORMATS:
        raise PrimalError(f"This writes JSON Lines, not .{suffix}.\nEnd the name {output} with .jsonl.")
