"""`primal space`."""

from pathlib import Path
from typing import Annotated

import typer

from kb_builder._api.build_space import DEFAULT_WORDS, build_space
from kb_builder.cli.console import console_progress
from kb_builder.cli.source_options import reads_sources
from kb_builder.io.options import ReadOptions

_FEW_CLUSTERS = 10


@reads_sources
def space(
    corpora: Annotated[
        list[Path], typer.Argument(metavar="CORPUS...", help='Plain text, or JSON Lines with the key "text".')
    ],
    dictionary: Annotated[
        Path, typer.Option(metavar="SOURCE", help="Entries, or WordNet's folder. Its one-sense words are used.")
    ],
    output: Annotated[Path, typer.Option("--output", "-o", metavar="DIR", help="The folder to write.")],
    reading: ReadOptions,
    thesaurus: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="Cilin, WN-LMF or WordNet's folder. By default, classes are induced."),
    ] = None,
    form: Annotated[str, typer.Option(metavar="improved|published", help="The form of the method.")] = "improved",
    words: Annotated[int, typer.Option(help="How many one-sense words to use at most.")] = DEFAULT_WORDS,
    clusters: Annotated[
        int | None,
        typer.Option(help="Cut into this many clusters. By default, one per 20 words, or the published search."),
    ] = None,
) -> None:
    """Run `primal space`."""
    with console_progress() as progress:
        built = build_space(
            corpora,
            output,
            dictionary=dictionary,
            thesaurus=thesaurus,
            form=form,
            words=words,
            clusters=clusters,
            progress=progress,
            **vars(reading),
        )
        count = len(built.definitions)
        progress.note(
            f"Wrote {output}: {len(built.words):,} words in {count:,} clusters, with the threshold {built.threshold}."
        )
        if clusters is None and count < _FEW_CLUSTERS:
            progress.note("So few clusters can hardly tell senses apart. Ask for more with --clusters.")
