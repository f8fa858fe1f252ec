"""`primal review`."""

from pathlib import Path
from typing import Annotated

import typer

from kb_builder.cli.console import console_progress
from kb_builder.io.files import source_files
from kb_builder.linking.documents import documents_in
from kb_builder.linking.mention_sheet import mention_rows, most_instructive
from kb_builder.review.writer import new_sheet, write_review_sheet
from spacy_primal._compute.progress import Progress
from spacy_primal._wording.quantities import counted
from spacy_primal.errors import PrimalError
from spacy_primal.kb.statistics import count_ambiguous
from spacy_primal.kb.store import KnowledgeBase
from spacy_primal.linking.linker import Linker

_MENTIONS = 200
_LIMIT = f"List only the N least certain. With --documents, the default is {_MENTIONS}."
_DOCUMENTS = "List the mentions in these whose labels would teach the KB most."


def review(
    kb: Annotated[Path, typer.Argument(metavar="KB", help="A file that `primal build` wrote.")],
    output: Annotated[Path, typer.Option("--output", "-o", metavar="FILE.csv", help="The sheet to write.")],
    documents: Annotated[list[Path] | None, typer.Option(metavar="DOCS", help=_DOCUMENTS)] = None,
    limit: Annotated[int | None, typer.Option(metavar="N", min=1, help=_LIMIT)] = None,
    separator: Annotated[str, typer.Option(help="; suits Excel where the decimal mark is a comma.")] = ",",
) -> None:
    """Run `primal review`."""
    with KnowledgeBase.open(kb) as store, console_progress() as progress:
        if documents:
            _review_mentions(store, source_files(documents), output, limit or _MENTIONS, separator, progress)
            return
        listed = write_review_sheet(store, output, limit=limit, separator=separator, progress=progress)
        total = count_ambiguous(store).entries
        full = " Excel has no rows for more." if listed < min(total, limit or total) else ""
        progress.note(
            f"Wrote {output} with {listed:,} of the {total:,} entries that have several senses.{full}\n"
            'In the column "primal", write x on the primal sense\'s row, or none if the entry has no primal meaning.\n'
            f"Then build again with --labels {output}."
        )


def _review_mentions(
    kb: KnowledgeBase, files: list[Path], output: Path, limit: int, separator: str, progress: Progress
) -> None:
    with new_sheet(output, [kb.path, *files], separator) as write_rows:
        questions, total = most_instructive(progress.track(documents_in(files, kb), "Linking"), Linker(kb), limit)
        if not questions:
            raise PrimalError(
                f"The documents have no mention that {kb.path.name} knows and has no label for.\nGive other documents."
            )
        write_rows(mention_rows(questions))
    progress.note(
        f"Wrote {output} with {len(questions):,} of the {counted(total, 'mention')}.\n"
        'In the column "meant", write x on the row of the sense that is meant, none if there should be no link, '
        f"or another id.\nThen build again with --update --mentions {output}."
    )
