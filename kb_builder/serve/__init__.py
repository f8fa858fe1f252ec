"""The HTTP service of `primal serve`. Importing this package does not need the extra `serve`."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from kb_builder.io.options import ReadOptions
from kb_builder.linking.options import check_context
from kb_builder.rdf.iris import DEFAULT_BASE, Iris
from kb_builder.review.corrections import CorrectionsFile
from kb_builder.serve.live_kb import LiveKb
from spacy_primal._files.paths import StrPath
from spacy_primal.errors import PrimalError
from spacy_primal.kb.store import KnowledgeBase
from spacy_primal.linking.context import DEFAULT_CONTEXT
from spacy_primal.linking.linker import Linker

if TYPE_CHECKING:
    from fastapi import FastAPI

DEFAULT_MEGABYTES = 5


def create_app(
    kb: KnowledgeBase | StrPath,
    *,
    corrections: StrPath | None = None,
    allow_hosts: str | Sequence[str] = (),
    allow_origins: str | Sequence[str] = (),
    max_megabytes: float = DEFAULT_MEGABYTES,
    context: str = DEFAULT_CONTEXT,
    space: StrPath | None = None,
    encoder: str | None = None,
    device: str | None = None,
    threshold: float | None = None,
    types: str | Sequence[str] | None = None,
    under: str | Sequence[str] | None = None,
    lang: str | None = None,
    base: str = DEFAULT_BASE,
) -> "FastAPI":
    """The application that `primal serve` runs. Give it to any ASGI server, or mount it in an application of yours.

    It needs the extra `serve`, and has nothing to start or stop.

    Args:
        kb: A KB, or its path. The application opens that path itself, and again whenever the file is replaced.
        corrections: The JSON Lines file in which the page saves corrections. Without it, nothing is written.
        allow_hosts: The names by which clients reach the service, beside loopback and the machine's own address.
            Give that of a proxy, such as `kb.example.com`.
        allow_origins: The web sites whose scripts may read the KB, beside those on loopback, such as
            `https://refine.example.com`. None of them may save corrections.
        max_megabytes: The size of the largest request. A larger one gets status 413.
        context: The context model, as in `link`.
        space: The folder of a semantic space, for `semantic-space` or as a further signal of `fast`.
        encoder: The hub name or folder of the encoder of `sentence-transformers`.
        device: Where that encoder runs: `cpu`, `cuda` or `cuda:N`. The default is a GPU if there is one.
        threshold: Give no link below this confidence. By default, `fast` and `sentence-transformers` ask 0.4 of
            a match that nobody marked, unless its likeliest sense is the primal.
        types: Link only to entities that have one of these types, or a narrower one.
        under: Link only to entities that have one of these ids, or lie under one through `broader` or their types.
        lang: The language of documents that state none, and of reconciled names. By default, all entries are used.
        base: Where IRIs are minted, for documents and entities that have none.

    Raises:
        PrimalError: An argument is wrong, the KB cannot be opened, or the extra is not installed.
    """
    try:
        from kb_builder.serve.access import Access
        from kb_builder.serve.app import application
        from kb_builder.serve.service import Service
    except ModuleNotFoundError as error:
        raise missing_extra(error) from error

    if not max_megabytes > 0:
        raise PrimalError(f"The largest request has {max_megabytes:g} MB.\nGive `max_megabytes=` a size above 0.")
    access, iris = Access(allow_hosts, allow_origins), Iris(base)
    lang = ReadOptions(lang=lang).default_lang
    check_context(context, space, encoder)
    options = {"context": context, "space": space, "encoder": encoder, "device": device, "threshold": threshold}
    make_linker = partial(Linker, lang=lang, types=types, under=under, **options)  # type: ignore[arg-type]
    live = LiveKb(kb.path if isinstance(kb, KnowledgeBase) else Path(kb).absolute(), make_linker)
    file = None if corrections is None else CorrectionsFile(Path(corrections))
    return application(Service(live, access, file, iris, lang, max_megabytes, is_quick=context in ("fast", "prior")))


def missing_extra(error: ModuleNotFoundError) -> PrimalError:
    """The error for a package of the extra that cannot be imported."""
    return PrimalError(
        f"The service needs the package {error.name}.\n"
        'Install the extra `serve`: pip install "spacy-primal[serve]", or pip install ".[serve]" in a clone.'
    )
