"""The entry point: finds the commands, and turns errors into messages."""

import pkgutil
import sys
from importlib import import_module
from typing import Annotated

import typer

from kb_builder.cli import commands
from spacy_primal.errors import PrimalError

app = typer.Typer(
    name="primal", add_completion=False, no_args_is_help=True, pretty_exceptions_enable=False, rich_markup_mode=None
)
for _module in pkgutil.iter_modules(commands.__path__):
    app.command(_module.name)(getattr(import_module(f"{commands.__name__}.{_module.name}"), _module.name))


def _print_version(wanted: bool) -> None:
    if wanted:
        from importlib.metadata import version

        print(version("spacy-primal"))
        raise typer.Exit


@app.callback()
def _primal(
    version: Annotated[bool, typer.Option("--version", callback=_print_version, help="Print the version.")] = False,
) -> None:
    """Find the primal meaning among an expression's senses, build a ranked KB, and link text with it."""


def main(arguments: list[str] | None = None) -> None:
    """Run the command. What a user can repair ends with one message and exit status 1."""
    try:
        app(arguments, prog_name="primal")
    except PrimalError as error:
        sys.exit(f"Error: {error}")
    except OSError as error:
        place = f"{error.filename}: " if error.filename else ""
        sys.exit(f"Error: {place}{error.strerror or error}.\nCheck the path, its permissions and the free disk space.")
