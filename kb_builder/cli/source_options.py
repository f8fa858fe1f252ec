"""The argument and options that every command which reads sources shares."""

import inspect
from collections.abc import Callable
from functools import wraps
from pathlib import Path
from typing import Annotated, Any

import typer

from kb_builder.io.files import STDIN
from kb_builder.io.options import DEFAULT_REJECTS, ReadOptions
from kb_builder.sources.formats import BUILT_IN_FORMATS
from kb_builder.sources.tables.columns import FIELDS
from spacy_primal.errors import PrimalError

SourcesArgument = Annotated[
    list[Path], typer.Argument(metavar="SOURCE...", help="Files, folders, or - for standard input.")
]

_FORMAT = (
    f"The sources' format, if their content does not tell it: {', '.join(BUILT_IN_FORMATS)}, "
    "one that another package adds, or module:object."
)
_LANG = "The language of records that state none. Of Wikidata, RDF and dictionaries, the languages to take: en,zh."
_REJECTS = f"Where --skip-bad writes. The default is OUTPUT.rejects.jsonl, or {DEFAULT_REJECTS}."
_COLUMN = f"The header or number of a table's column, for one of: {', '.join(FIELDS)}. Repeat it for several."


def _read_options(
    output: Path | None,
    *,
    format_: Annotated[str | None, typer.Option("--format", metavar="NAME", help=_FORMAT)] = None,
    lang: Annotated[list[str] | None, typer.Option(metavar="CODE", help=_LANG)] = None,
    encoding: Annotated[str | None, typer.Option(metavar="NAME", help="The sources' encoding.")] = None,
    skip_bad: Annotated[bool, typer.Option("--skip-bad", help="Set bad records aside instead of stopping.")] = False,
    rejects: Annotated[Path | None, typer.Option(metavar="FILE", help=_REJECTS)] = None,
    column: Annotated[list[str] | None, typer.Option(metavar="FIELD=HEADER", help=_COLUMN)] = None,
    sheet: Annotated[str | None, typer.Option(metavar="NAME", help="A workbook's sheet, by name or number.")] = None,
) -> ReadOptions:
    beside_output = output is not None and output != STDIN and output.name and not output.is_char_device()
    return ReadOptions(
        format=format_,
        lang=",".join(lang) if lang else None,
        encoding=encoding,
        skip_bad=skip_bad,
        rejects=rejects or (f"{output}.rejects.jsonl" if beside_output else DEFAULT_REJECTS),
        columns=_columns(column or []),
        sheet=sheet,
    )


def _columns(pairs: list[str]) -> dict[str, str]:
    columns: dict[str, str] = {}
    for pair in pairs:
        field, equals, header = (part.strip() for part in pair.partition("="))
        if not equals:
            raise PrimalError(f'"--column {pair}" lacks "=".\nWrite it as in --column description=Meaning.')
        if field not in FIELDS and header in FIELDS:
            field, header = header, field
        columns[field] = f"{columns[field]}|{header}" if field in columns else header
    return columns


def reads_sources(command: Callable[..., None]) -> Callable[..., None]:
    """Give a command the reading options, which it receives as one argument, `reading: ReadOptions`."""
    _, *shared = inspect.signature(_read_options).parameters.values()
    own = [parameter for name, parameter in inspect.signature(command).parameters.items() if name != "reading"]

    @wraps(command)
    def run(**arguments: Any) -> None:
        given = {parameter.name: arguments.pop(parameter.name) for parameter in shared}
        command(reading=_read_options(arguments.get("output"), **given), **arguments)

    signature = inspect.Signature([*own, *shared])
    run.__signature__ = signature  # type: ignore[attr-defined]
    run.__annotations__ = {name: parameter.annotation for name, parameter in signature.parameters.items()}
    return run
