"""`kb_builder.read`."""

import dataclasses
from collections.abc import Iterator
from typing import Any

from kb_builder.grouping.entries import entries_as_given
from kb_builder.io.files import Sources, source_files
from kb_builder.io.options import ReadOptions
from kb_builder.io.reading import Reading
from kb_builder.io.summary import SourceSummary
from kb_builder.overwriting import check_rejects
from spacy_primal._compute.progress import SILENT, Progress
from spacy_primal.entries import Entry


def read(
    sources: Sources,
    options: ReadOptions | None = None,
    *,
    summary: SourceSummary | None = None,
    progress: Progress = SILENT,
    **read_options: Any,
) -> Iterator[Entry]:
    """Stream the entries of sources, as in `read("terms.csv", lang="zh")`.

    JSON Lines give an entry for each line. The rows or pages of other formats are grouped by expression, in the order
    in which the expressions first appear. Ids stay as they are given.

    Args:
        sources: Files or folders in any source format; `-` is standard input.
        options: How to read them, as one object.
        summary: Is filled with what became of each record.
        progress: Is told how far the reading has come.
        **read_options: Fields of `ReadOptions`. They overrule those of `options`.

    Returns:
        The entries, which are read as you iterate.

    Raises:
        PrimalError: An argument is wrong or, as you iterate, a record is.
    """
    reading = Reading(dataclasses.replace(options or ReadOptions(), **read_options), summary, progress=progress)
    files = source_files(sources)
    check_rejects(reading.options, files)
    return entries_as_given(files, reading)
