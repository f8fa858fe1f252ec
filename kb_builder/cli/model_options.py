"""The options that choose a model and its labels."""

from pathlib import Path
from typing import Annotated

import typer

from spacy_primal.registry import BUILT_IN_SCORERS

SCORER_HELP = f"{', '.join(BUILT_IN_SCORERS)}, another package's, or module:object for your own."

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
    typer.Option(
        metavar="FILE",
        help="A marked review sheet or a file of corrections. It outranks the sources' labels, and the last one wins.",
    ),
]
