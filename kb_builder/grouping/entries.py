"""Merging the records of all sources into one entry per expression and language."""

from collections.abc import Generator, Iterator
from itertools import groupby

from kb_builder.grouping.packing import Packed
from kb_builder.grouping.spool import merged_entries, packed_entries
from kb_builder.io.files import Sources
from kb_builder.io.options import ReadOptions
from kb_builder.io.reading import Reading
from kb_builder.io.summary import SourceSummary
from kb_builder.sources.batches import batches
from kb_builder.workers.cores import usable_cores
from spacy_primal._compute.progress import SILENT, Progress
from spacy_primal.entries import Entry


def group(
    sources: Sources,
    options: ReadOptions,
    summary: SourceSummary,
    *,
    aliases: bool = True,
    jobs: int = 1,
    progress: Progress = SILENT,
) -> Iterator[Entry]:
    """Stream the merged entries, by language and key. With `aliases`, titles and aliases get entries too."""
    reading = Reading(options, summary, jobs, progress)
    yield from merged_entries(batches(sources, reading), reading, aliases=aliases, as_given=False)


def group_packed(
    sources: Sources, options: ReadOptions, summary: SourceSummary, progress: Progress, jobs: int | None = None
) -> Generator[Packed, None, None]:
    """Stream the entries of `group`, with aliases, in serialized form. A build decodes them only in its workers.

    Up to `jobs` processes read the files, or by default one for each core.
    """
    reading = Reading(options, summary, jobs or usable_cores(), progress)
    yield from packed_entries(batches(sources, reading), reading)


def entries_as_given(sources: Sources, reading: Reading) -> Iterator[Entry]:
    """Stream whole entries one for one, and the rows or pages of other formats grouped in order of appearance."""
    for whole, neighbours in groupby(batches(sources, reading), lambda batch: batch.format.whole_entries):
        if whole:
            for batch in neighbours:
                for entry in batch.format.read(batch.sources, reading):
                    reading.summary.entries += 1
                    reading.summary.count_senses(entry)
                    yield entry
        else:
            yield from merged_entries(list(neighbours), reading, aliases=False, as_given=True)
