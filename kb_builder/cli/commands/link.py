"""`primal link`."""

from collections import Counter
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Annotated

import msgspec
import typer

from kb_builder.cli.commands.export import BaseOption
from kb_builder.cli.console import console_progress, note_written
from kb_builder.cli.link_options import CONTEXT_HELP, SpaceOption, ThresholdOption
from kb_builder.cli.results import refuse_other_format
from kb_builder.io.documents import Document
from kb_builder.io.files import source_files
from kb_builder.io.options import ReadOptions
from kb_builder.io.results import result_stream
from kb_builder.linking.documents import check_language, documents_in
from kb_builder.linking.documents import link as link_documents
from kb_builder.overwriting import LINKS, check_output
from kb_builder.rdf.iris import DEFAULT_BASE
from kb_builder.rdf.nif import is_rdf, write_nif
from spacy_primal._wording.quantities import counted
from spacy_primal.errors import PrimalError
from spacy_primal.kb.store import KnowledgeBase
from spacy_primal.linking.context import DEFAULT_CONTEXT, context_factory, language_fault, unused_option
from spacy_primal.linking.linker import Linker


def link(
    kb: Annotated[Path, typer.Argument(metavar="KB", help="A file that `primal build` wrote.")],
    docs: Annotated[
        list[Path],
        typer.Argument(
            metavar="DOCS...", help="JSON Lines, NIF, or plain text with a document on each line; - for standard input."
        ),
    ],
    output: Annotated[
        Path | None,
        typer.Option("--output", "-o", metavar="FILE", help="JSON Lines, or NIF for the suffix of an RDF syntax."),
    ] = None,
    context: Annotated[str, typer.Option(metavar="NAME", help=CONTEXT_HELP)] = DEFAULT_CONTEXT,
    space: SpaceOption = None,
    encoder: Annotated[
        str | None, typer.Option(metavar="NAME|DIR", help="The encoder of the sentence-transformers context model.")
    ] = None,
    device: Annotated[
        str | None,
        typer.Option(metavar="NAME", help="Where that encoder runs: cpu, cuda, or by default a GPU if there is one."),
    ] = None,
    threshold: ThresholdOption = 0.0,
    lang: Annotated[str | None, typer.Option(help="The language of documents that state none.")] = None,
    encoding: Annotated[str | None, typer.Option(help="The documents' encoding, if it is not UTF-8.")] = None,
    base: BaseOption = DEFAULT_BASE,
) -> None:
    """Run `primal link`."""
    reading = ReadOptions(lang=lang, encoding=encoding)
    context_factory(context)
    if fault := unused_option(context, space, encoder):
        raise PrimalError(f"{fault}\nChange --context, or leave the option out.")
    files = source_files(docs)
    check_output(output, LINKS, [kb, *files], encoder=encoder)
    refuse_other_format(output)
    counts: Counter[str] = Counter()
    with KnowledgeBase.open(kb) as opened, console_progress() as progress:
        check_language(opened, lang := reading.default_lang)
        linker = Linker(
            opened, lang=lang, context=context, space=space, encoder=encoder, device=device, threshold=threshold
        )
        documents = progress.track(documents_in(files, opened, encoding), "Linking")
        linked = _tallied(link_documents(documents, linker), opened, counts)
        if output is not None and is_rdf(output):
            write_nif(linked, output, opened, base=base, progress=progress)
        else:
            with result_stream(output) as stream:
                for document in linked:
                    stream.write(msgspec.json.encode(document.to_dict()) + b"\n")
        if counts["foreign"]:
            progress.note(
                f"Warning: {kb.name} has entries only in {', '.join(opened.info.languages)}, so "
                f"{counted(counts['foreign'], 'document')} in another language got no link."
            )
        progress.note(
            f"Linked {counts['links']:,} of "
            f"{counted(counts['spans'], 'mention')} in {counted(counts['documents'], 'document')}."
        )
    note_written(output)


def _tallied(documents: Iterable[Document], kb: KnowledgeBase, counts: Counter[str]) -> Iterator[Document]:
    for document in documents:
        spans = document.spans or ()
        counts.update(documents=1, spans=len(spans), links=sum(span.id is not None for span in spans))
        counts["foreign"] += language_fault(kb, document.lang) is not None
        yield document
