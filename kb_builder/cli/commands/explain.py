"""`primal explain`."""

from collections.abc import Sequence
from pathlib import Path
from typing import Annotated

import msgspec
import typer

from kb_builder.io.results import result_stream
from spacy_primal.errors import PrimalError
from spacy_primal.kb.store import KnowledgeBase
from spacy_primal.linking.fast.explanation import explain as explain_fast
from spacy_primal.linking.linker import Linker
from spacy_primal.linking.space.explanation import explain as explain_space


def explain(
    kb: Annotated[Path, typer.Argument(metavar="KB", help="A KB file.")],
    text: Annotated[str, typer.Argument(metavar="TEXT", help="A sentence or a paragraph.")],
    space: Annotated[
        Path | None,
        typer.Option(metavar="DIR", help="Explain this semantic space's choice, and not the default model's."),
    ] = None,
    mention: Annotated[
        str | None,
        typer.Option(help="The words to explain. By default, every mention; with --space, those with several senses."),
    ] = None,
    lang: Annotated[str | None, typer.Option(help="The text's language.")] = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print a JSON object for each mention.")] = False,
) -> None:
    """Run `primal explain`."""
    found: Sequence[msgspec.Struct]
    with KnowledgeBase.open(kb) as opened:
        if space is None:
            found = explain_fast(Linker(opened, lang=lang), text, mention)
        else:
            found = explain_space(Linker(opened, lang=lang, context="semantic-space", space=space), text, mention)
    if not found and mention:
        raise PrimalError(
            f'"{mention}" is not both in the text and in {kb}.\nSpell it as the text does, or look it up.'
        )
    if not found:
        senses = "a sense" if space is None else "several senses"
        raise PrimalError(f"No mention in the text has {senses} in {kb}.\nName the words with --mention.")
    with result_stream(None) as stream:
        stream.write(
            msgspec.json.Encoder().encode_lines(found) if as_json else "\n".join(f"{e}\n" for e in found).encode()
        )
