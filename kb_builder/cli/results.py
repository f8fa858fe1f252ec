"""Where a command's JSON Lines may go."""

from collections.abc import Iterable
from pathlib import Path

from kb_builder.rdf.syntaxes import format_suffix
from spacy_primal.errors import PrimalError
from spacy_primal.kb.format import is_kb
from spacy_primal.outputs import refuse_input_as_output

_OTHER_FORMATS = ("csv", "tsv", "xlsx", "html")


def refuse_bad_result_path(output: Path | None, inputs: Iterable[Path]) -> None:
    """Refuse an input, a KB, and a name that promises another format."""
    if output is None:
        return
    refuse_input_as_output(output, inputs)
    if output.is_file() and is_kb(output):
        raise PrimalError(f"{output} is a KB, and would be lost.\nChoose another path. `primal build` writes KBs.")
    if (suffix := format_suffix(output)) in _OTHER_FORMATS:
        raise PrimalError(f"This command writes JSON Lines, not .{suffix}.\nEnd the name {output} with .jsonl.")
