"""The options that choose a model and its labels."""

from pathlib import Path
from typing import Annotated

import typer

SCORER_HELP = (
    "hybrid, paper-hybrid, pattern, relation, skip-thought, umfs-we, sentence-transformers, "
    "or module:object for your own."
)

ModelOption = Annotated[Path | None, typer.Option(metavar="DIR", help="A model folder. The default is bundled.")]
ScorerOption = Annotated[str, typer.Option(metavar="NAME", help=SCORER_HELP)]
EncoderOption = Annotated[
    str | None, typer.Option(metavar="NAME|DIR", help="The encoder of the sentence-transformers scorer.")
]
DeviceOption = Annotated[
    str | None, typer.Option(metavar="NAME", help="cpu, cuda, cuda:N, or by default auto: a GPU if there is one.")
]
LabelsOption = Annotated[
    list[Path] | None,
    typer.Option(metavar="FILE", help="A marked review sheet, which outranks the sources' labels. The last one wins."),
]
