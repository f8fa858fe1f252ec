"""`primal lookup`."""

import shlex
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import Annotated, Any

import msgspec
import typer

from kb_builder.io.results import result_stream
from kb_builder.report.terminal import entity_text, entry_text, printable
from spacy_primal.entries import Entity, RankedEntry
from spacy_primal.errors import PrimalError
from spacy_primal.kb.related import EntitiesById
from spacy_primal.kb.store import KnowledgeBase

_IDS_SUGGESTED = 5


def lookup(
    kb: Annotated[Path, typer.Argument(metavar="KB", help="A file that `primal build` wrote.")],
    expression: Annotated[
        str | None, typer.Argument(metavar="[EXPRESSION]", help="In any case, width or Chinese script.")
    ] = None,
    id_: Annotated[str | None, typer.Option("--id", metavar="ID", help="Show the entity with this id.")] = None,
    lang: Annotated[
        str | None,
        typer.Option(
            metavar="L",
            help="The default is the language in which the expression has most senses; with --id, the KB's commonest.",
        ),
    ] = None,
    as_json: Annotated[
        bool, typer.Option("--json", help="Print the record that `primal rank` writes, or the entity, as JSON.")
    ] = False,
    explain: Annotated[bool, typer.Option("--explain", help="Add each model's vote.")] = False,
) -> None:
    """Run `primal lookup`."""
    if expression is not None and id_ is not None:
        raise PrimalError("There is both an expression and --id.\nGive only one of them.")
    if id_ is not None and explain:
        raise PrimalError("Models vote on an expression's senses, not on an entity.\nLeave out --explain or --id.")
    with KnowledgeBase.open(kb) as store:
        if id_ is not None:
            _show_entity(store, id_, lang, as_json=as_json)
        elif expression is not None:
            _show_entry(store, expression, lang, as_json=as_json, explain=explain)
        else:
            raise PrimalError("There is nothing to look up.\nGive an expression after the KB, or --id ID.")


def _show_entry(kb: KnowledgeBase, expression: str, lang: str | None, *, as_json: bool, explain: bool) -> None:
    entry = kb.lookup(expression, lang)
    others = [other for other in kb.lookup_all(expression) if other != entry]
    if entry is None:
        raise PrimalError(_missing_entry(kb, expression, lang, others))
    if as_json:
        _print_json(entry.to_dict(explain=explain))
    else:
        _print_text(entry_text(entry, explain=explain))
    if others and lang is None:
        print(f"Other languages have this expression too: {_language_flags(others)}.", file=sys.stderr)


def _show_entity(kb: KnowledgeBase, id_: str, lang: str | None, *, as_json: bool) -> None:
    entity = kb.entity(id_, lang)
    others = [other for other in kb.entity_in_all_languages(id_) if other != entity]
    if entity is None:
        raise PrimalError(_missing_entity(kb, id_, lang, others))
    if as_json:
        _print_json(entity.to_dict())
    else:
        _print_text(entity_text(entity, EntitiesById(kb, entity.types + entity.broader)))
    if others and lang is None:
        print(f"Other languages have this entity too: {_language_flags(others)}.", file=sys.stderr)


def _print_json(record: dict[str, Any]) -> None:
    with result_stream(None) as stream:
        stream.write(msgspec.json.encode(record) + b"\n")


def _print_text(text: str) -> None:
    encoding = sys.stdout.encoding  # a pipe on Windows may not take Chinese
    print(text.encode(encoding, "backslashreplace").decode(encoding), flush=True)


def _language_flags(found: Sequence[RankedEntry | Entity]) -> str:
    return " or ".join(f"--lang {each.lang or 'und'}" for each in found)


def _quoted(texts: Sequence[str]) -> str:
    return ", ".join(f'"{printable(text)}"' for text in texts)


def _missing_entry(kb: KnowledgeBase, expression: str, lang: str | None, others: list[RankedEntry]) -> str:
    problem = f'{kb.path.name} has no entry "{printable(expression)}"'
    if others:
        return f'{problem} in the language "{lang}".\nTry {_language_flags(others)}.'
    if kb.format_version > 1 and kb.entity(expression):  # format 1 would first have to index its ids
        return f"{problem}, but it has an entity with that id.\nTry --id {shlex.quote(printable(expression))}."
    if near := kb.near_names(expression, lang):
        return f"{problem}.\nDid you mean {_quoted(near)}?"
    return f"{problem}, and none like it.\nCheck the spelling, or add it to a source and build again."


def _missing_entity(kb: KnowledgeBase, id_: str, lang: str | None, others: list[Entity]) -> str:
    problem = f'{kb.path.name} has no entity with the id "{printable(id_)}"'
    if others:
        return f'{problem} in the language "{lang}".\nTry {_language_flags(others)}.'
    if entry := kb.lookup(id_, lang):
        ids = [sense.id for sense in entry.senses[:_IDS_SUGGESTED]]
        return f"{problem}, but it has that expression.\nLeave out --id, or give the id of a sense: {_quoted(ids)}."
    # An id is often typed in another case, or pasted as the IRI that ends in it.
    last_step = id_.strip().rpartition("/")[2]
    if near := [
        other for other in dict.fromkeys((last_step, last_step.upper(), last_step.lower())) if kb.entity(other)
    ]:
        return f"{problem}.\nDid you mean {_quoted(near)}?"
    return f"{problem}.\nAn id must match exactly. Look up an expression to see the ids of its senses."
