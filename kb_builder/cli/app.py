"""The entry point: finds the commands, and turns errors into messages."""

import atexit
import gc
import os
import signal
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from importlib import import_module
from typing import Annotated, Any

import typer
from typer.core import TyperGroup
from typer.main import get_command

from kb_builder.cli.commands import SUMMARIES
from kb_builder.cli.flags import with_flags
from spacy_primal import __version__
from spacy_primal.errors import PrimalError

_OBJECTS_BETWEEN_COLLECTIONS = 100_000


class _Commands(TyperGroup):
    """Lists the commands by their summaries, and imports one only when it is chosen."""

    def resolve_command(self, ctx: Any, args: list[str]) -> tuple[str | None, Any, list[str]]:
        """The chosen command with its real options, in the place of its line in the list."""
        name, listed, rest = super().resolve_command(ctx, args)
        if name is None:
            return name, listed, rest
        chosen = typer.Typer(add_completion=False, rich_markup_mode=None)
        chosen.command(name, help=SUMMARIES[name])(getattr(import_module(f"kb_builder.cli.commands.{name}"), name))
        return name, get_command(chosen), rest


app = typer.Typer(
    name="primal",
    cls=_Commands,
    add_completion=False,
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
for _name, _summary in SUMMARIES.items():
    app.command(_name, help=_summary)(lambda: None)


def _print_version(wanted: bool) -> None:
    if wanted:
        print(__version__)
        raise typer.Exit


@app.callback()
def _primal(
    version: Annotated[bool, typer.Option("--version", callback=_print_version, help="Print the version.")] = False,
) -> None:
    """Find the primal meaning among an expression's senses, build a ranked KB, and link text with it."""


@contextmanager
def _ending_quietly() -> Iterator[None]:
    """Typer turns Ctrl-C into exit status 130, and a pipe that closes into 1. This covers what it leaves."""
    # Ending by an exception removes drafts and gives the terminal its cursor back.
    previous = signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))
    try:
        yield
    finally:
        signal.signal(signal.SIGTERM, previous)
        try:
            if sys.stdout is not None:
                sys.stdout.flush()
        except OSError as error:
            # Python would flush again as it exits, and complain.
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
            if not isinstance(error, BrokenPipeError):
                raise


def main(arguments: list[str] | None = None) -> None:
    """Run the command. What a user can repair ends with one message and exit status 1."""
    if arguments is None:
        # The process is the command's own. Imports make objects that never die, which the collector would walk
        # again and again, and once more on the way out: with torch, that is a third of a short run.
        gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
        # A user's scorer may hold an open file, which only that last collection would close and so write out.
        if not any(word.startswith("--scorer") for word in sys.argv):
            atexit.register(gc.freeze)
    try:
        with _ending_quietly():
            app(arguments, prog_name="primal")
    except KeyboardInterrupt:
        sys.exit(128 + signal.SIGINT)
    except PrimalError as error:
        sys.exit(f"Error: {with_flags(str(error))}")
    except OSError as error:
        place = f"{error.filename}: " if error.filename else ""
        sys.exit(f"Error: {place}{error.strerror or error}.\nCheck the path, its permissions and the free disk space.")
