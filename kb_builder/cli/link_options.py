"""The options that choose how mentions are linked."""

from pathlib import Path
from typing import Annotated

import typer

from spacy_primal.linking.context import BUILT_IN

CONTEXT_HELP = f"The context model: {', '.join(BUILT_IN)}, another package's, or module:object."

ContextOption = Annotated[str, typer.Option(metavar="NAME", help=CONTEXT_HELP)]
ContextsOption = Annotated[
    list[str] | None,
    typer.Option("--context", metavar="NAME", help=f"With --kb. {CONTEXT_HELP} Repeat it for several."),
]
SpaceOption = Annotated[Path | None, typer.Option(metavar="DIR", help="A folder that `primal space` wrote.")]
EncoderOption = Annotated[
    str | None, typer.Option(metavar="NAME|DIR", help="The encoder of the sentence-transformers context model.")
]
DeviceOption = Annotated[
    str | None,
    typer.Option(metavar="NAME", help="Where that encoder runs: cpu, cuda, or by default a GPU if there is one."),
]
ThresholdOption = Annotated[
    float | None,
    typer.Option(metavar="P", help="Give no link below this confidence.", show_default="0.4 for unmarked matches"),
]
TypesOption = Annotated[
    list[str] | None,
    typer.Option("--type", metavar="TYPE", help="Link only to entities of this type. Repeat it for several."),
]
UnderOption = Annotated[
    list[str] | None,
    typer.Option(metavar="ID", help="Link only to this entity and what lies under it. Repeat it for several."),
]
AdaptOption = Annotated[
    list[Path] | None,
    typer.Option(metavar="CORPUS", help="Raw text of your domain, to which the priors are adapted."),
]
