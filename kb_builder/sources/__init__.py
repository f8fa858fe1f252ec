"""Reading users' files as entries. Each format has a module that yields entries, or parts of entries to be merged."""

import dataclasses
from collections.abc import Iterator
from itertools import groupby
from typing import Any

from kb_builder.sources.files import Sources
from kb_builder.sources.formats import batches
from kb_builder.sources.options import ReadOptions
from kb_builder.sources.reading import Reading
from kb_builder.sources.spool import merged_entries
from kb_builder.sources.summary import SourceSummary
from spacy_primal.entries import Entry
from spacy_primal.progress import SILENT, Progress


def read(
    sources: Sources,
    options: ReadOptions | None = None,
    *,
    summary: SourceSummary | None = None,
    progress: Progress = SILENT,
    **fields: Any,
) -> Iterator[Entry]:
    """Stream the entries of files, folders or `-`, as in `read("terms.csv", lang="zh")`.

    `fields` are those of `ReadOptions`. JSON Lines give an entry for each line. The rows or pages of other formats
    are grouped by expression, in the order in which the expressions first appear. Ids stay as they are given.
    """
    reading = Reading(dataclasses.replace(options or ReadOptions(), **fields), summary)
    for whole, neighbours in groupby(batches(sources, reading), lambda batch: batch.format.whole):
        if whole:
            for batch in neighbours:
                for entry in batch.format.read(batch.sources, reading):
                    reading.summary.entries += 1
                    reading.summary.count_senses(entry)
                    yield entry
        else:
            yield from merged_entries(list(neighbours), reading, progress, aliases=False, as_given=True)
