"""Merging the records of all sources into one entry per expression and language."""

from collections.abc import Generator, Iterator

from kb_builder.sources.files import Sources
from kb_builder.sources.formats import batches
from kb_builder.sources.options import ReadOptions
from kb_builder.sources.packing import Packed
from kb_builder.sources.reading import Reading
from kb_builder.sources.spool import merged_entries, packed_entries
from kb_builder.sources.summary import SourceSummary
from spacy_primal.entries import Entry
from spacy_primal.progress import SILENT, Progress


def group(
    sources: Sources,
    options: ReadOptions,
    summary: SourceSummary,
    *,
    aliases: bool = True,
    progress: Progress = SILENT,
) -> Iterator[Entry]:
    """Stream the merged entries, by language and key. With `aliases`, titles and aliases get entries too."""
    reading = Reading(options, summary)
    yield from merged_entries(batches(sources, reading), reading, progress, aliases=aliases, as_given=False)


def group_packed(
    sources: Sources, options: ReadOptions, summary: SourceSummary, progress: Progress
) -> Generator[Packed, None, None]:
    """The same entries for a build, which only compares them and sends them on."""
    reading = Reading(options, summary)
    yield from packed_entries(batches(sources, reading), reading, progress)
