"""Reading users' files as entries."""

from collections.abc import Iterator

from kb_builder.sources import jsonl
from kb_builder.sources.options import ReadOptions
from kb_builder.sources.streams import Sources, source_files
from spacy_primal.entries import Entry


def read(sources: Sources, options: ReadOptions | None = None) -> Iterator[Entry]:
    """Stream the entries of files, folders or `-`, in input order and without merging them."""
    for path in source_files(sources):
        yield from jsonl.read_entries(path, options or ReadOptions())
