"""`primal serve`."""

import sys
from pathlib import Path
from typing import Annotated

import typer

from kb_builder.cli.commands.export import BaseOption
from kb_builder.cli.link_options import (
    ContextOption,
    DeviceOption,
    EncoderOption,
    SpaceOption,
    ThresholdOption,
    TypesOption,
    UnderOption,
)
from kb_builder.rdf.iris import DEFAULT_BASE
from kb_builder.serve import DEFAULT_MEGABYTES, create_app, missing_extra
from spacy_primal.linking.context import DEFAULT_CONTEXT


def serve(
    kb: Annotated[Path, typer.Argument(metavar="KB", help="A file that `primal build` wrote. Rebuilds are followed.")],
    host: Annotated[str, typer.Option(metavar="ADDRESS", help="Where to listen.")] = "127.0.0.1",
    port: Annotated[int, typer.Option(min=0, max=65535, help="0 takes any free port.")] = 8000,
    corrections: Annotated[
        Path | None,
        typer.Option(metavar="FILE.jsonl", help="Save the page's corrections here, for build --mentions and --labels."),
    ] = None,
    allow_host: Annotated[
        list[str] | None,
        typer.Option(metavar="NAME", help="A name by which clients reach the service, as behind a proxy. Repeatable."),
    ] = None,
    allow_origin: Annotated[
        list[str] | None,
        typer.Option(metavar="ORIGIN", help="A web site that may read the KB, beside those on loopback. Repeatable."),
    ] = None,
    root_path: Annotated[str, typer.Option(metavar="PATH", help="The start of the path that a proxy removes.")] = "",
    max_megabytes: Annotated[float, typer.Option(help="The size of the largest request.")] = DEFAULT_MEGABYTES,
    context: ContextOption = DEFAULT_CONTEXT,
    space: SpaceOption = None,
    encoder: EncoderOption = None,
    device: DeviceOption = None,
    threshold: ThresholdOption = None,
    types: TypesOption = None,
    under: UnderOption = None,
    lang: Annotated[str | None, typer.Option(help="The language of documents that state none.")] = None,
    base: BaseOption = DEFAULT_BASE,
) -> None:
    """Run `primal serve`."""
    try:
        from kb_builder.serve.server import greeting, listen, run
    except ModuleNotFoundError as error:
        raise missing_extra(error) from error

    with listen(host, port) as listening:
        app = create_app(
            kb,
            corrections=corrections,
            allow_hosts=[*(allow_host or ()), *([] if ":" in host else [host])],
            allow_origins=allow_origin or (),
            max_megabytes=max_megabytes,
            context=context,
            space=space,
            encoder=encoder,
            device=device,
            threshold=threshold,
            types=types,
            under=under,
            lang=lang,
            base=base,
        )
        lines = greeting(kb.name, *listening.getsockname()[:2], is_correcting=corrections is not None)
        print(*lines, sep="\n", file=sys.stderr, flush=True)
        run(app, listening, root_path)
