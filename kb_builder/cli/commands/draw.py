"""`primal draw`."""

from pathlib import Path
from typing import Annotated

import typer

from kb_builder.cli.console import note_written
from kb_builder.io.results import result_stream
from kb_builder.overwriting import FIGURE, check_output
from spacy_primal.errors import PrimalError
from spacy_primal.linking.space.figures import dendrogram_figure, distance_figure
from spacy_primal.linking.space.folder import load_space


def draw(
    space: Annotated[Path, typer.Argument(metavar="DIR", help="A folder that `primal space` wrote.")],
    word: Annotated[str | None, typer.Argument(metavar="[WORD]", help="One of the space's one-sense words.")] = None,
    output: Annotated[Path | None, typer.Option("--output", "-o", metavar="FILE.svg", help="The figure.")] = None,
    size: Annotated[int, typer.Option(min=2, max=500, help="The most words that the dendrogram shows.")] = 20,
) -> None:
    """Run `primal draw`."""
    check_output(output, FIGURE)
    if output is not None and output != Path("-") and output.suffix.lower() != ".svg":
        raise PrimalError(f"{output} is not named as an SVG file.\nGive a name that ends in .svg.")
    loaded = load_space(space)
    figure = distance_figure(loaded) if word is None else dendrogram_figure(loaded, word, size)
    with result_stream(output) as stream:
        stream.write(figure.encode())
    note_written(output)
