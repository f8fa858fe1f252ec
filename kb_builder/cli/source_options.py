"""The argument and options that every command which reads sources shares."""

import codecs
import inspect
from collections.abc import Callable
from functools import wraps
from pathlib import Path
from typing import Annotated, Any

import typer

from kb_builder.sources.options import ReadOptions
from spacy_primal.errors import PrimalError

SourcesArgument = Annotated[
    list[Path], typer.Argument(metavar="SOURCE...", help="Files, folders, or - for standard input.")
]


def _read_options(
    *,
    lang: Annotated[str | None, typer.Option(help="The language of records that state none.")] = None,
    encoding: Annotated[str | None, typer.Option(help="The sources' encoding, if it is not UTF-8.")] = None,
) -> ReadOptions:
    try:
        codecs.lookup(encoding or "utf-8")
    except LookupError as error:
        raise PrimalError(f'"{encoding}" is no known encoding.\nTry utf-8, utf-16, gb18030 or cp1252.') from error
    return ReadOptions(lang=lang, encoding=encoding)


def reads_sources(command: Callable[..., None]) -> Callable[..., None]:
    """Give a command the reading options, which it receives as one argument, `reading: ReadOptions`."""
    shared = inspect.signature(_read_options).parameters
    own = [parameter for name, parameter in inspect.signature(command).parameters.items() if name != "reading"]

    @wraps(command)
    def run(**arguments: Any) -> None:
        reading = _read_options(**{name: arguments.pop(name) for name in shared})
        command(reading=reading, **arguments)

    signature = inspect.Signature([*own, *shared.values()])
    run.__signature__ = signature  # type: ignore[attr-defined]
    run.__annotations__ = {name: parameter.annotation for name, parameter in signature.parameters.items()}
    return run
