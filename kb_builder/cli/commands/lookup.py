"""`primal lookup`."""

import sys
from pathlib import Path
from typing import Annotated

import msgspec
import typer

from kb_builder.io.results import result_stream
from kb_builder.report.terminal import entry_text, plain
from spacy_primal.entries import RankedEntry
from spacy_primal.errors import PrimalError
from spacy_primal.kb.near_names import near_names
from spacy_primal.kb.store import KnowledgeBase


def lookup(
    kb: Annotated[Path, typer.Argument(metavar="KB", help="A file that `primal build` wrote.")],
    expression: Annotated[str, typer.Argument(metavar="EXPRESSION", help="In any case, width or Chinese script.")],
    lang: Annotated[
        str | None, typer.Option(metavar="L", help="The default is the language in which it has most senses.")
    ] = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print the record that `primal rank` writes.")] = False,
    explain: Annotated[bool, typer.Option("--explain", help="Add each model's vote.")] = False,
) -> None:
    """Run `primal lookup`."""
    with KnowledgeBase.open(kb) as store:
        entry = store.lookup(expression, lang)
        others = [other for other in store.lookup_all(expression) if other != entry]
        if entry is None:
            raise PrimalError(_miss(store, expression, lang, others))
    if as_json:
        with result_stream(None) as stream:
            stream.write(msgspec.json.encode(entry.to_dict(explain=explain)) + b"\n")
    else:
        encoding = sys.stdout.encoding  # a pipe on Windows may not take Chinese
        print(entry_text(entry, explain=explain).encode(encoding, "backslashreplace").decode(encoding), flush=True)
    if others and lang is None:
        print(f"Other languages have this expression too: {_languages(others)}.", file=sys.stderr)


def _languages(entries: list[RankedEntry]) -> str:
    return " or ".join(f"--lang {entry.lang or 'und'}" for entry in entries)


def _miss(kb: KnowledgeBase, expression: str, lang: str | None, others: list[RankedEntry]) -> str:
    problem = f'{kb.path.name} has no entry "{plain(expression)}"'
    if others:
        return f'{problem} in the language "{lang}".\nTry {_languages(others)}.'
    if near := near_names(kb, expression):
        return f"{problem}.\nDid you mean " + ", ".join(f'"{plain(name)}"' for name in near) + "?"
    return f"{problem}, and none like it.\nCheck the spelling, or add it to a source and build again."
