"""Sorting a run's files into batches, one for each call of a reader."""

from dataclasses import dataclass
from textwrap import shorten

from kb_builder.io.files import Sources, source_files
from kb_builder.io.reading import Reading
from kb_builder.io.streams import Source
from kb_builder.sources.detection import detect_format
from kb_builder.sources.formats import SourceFormat
from kb_builder.sources.registry import named_format, registered_formats
from kb_builder.sources.unread import is_beside_the_data
from spacy_primal.errors import PrimalError

_NAMES_SHOWN = 200
"""In characters."""


@dataclass
class Batch:
    """Files that one reader takes together."""

    format: SourceFormat
    sources: list[Source]

    @property
    def name(self) -> str:
        """The files, for messages."""
        more = len(self.sources) - 1
        return self.sources[0].name + (f" and {more:,} more" if more else "")


def batches(paths: Sources, reading: Reading) -> list[Batch]:
    """Detect the format of every file before any is read, so that a stray file stops a long run at its start."""
    files = source_files(paths)
    if 0 < len(data := [path for path in files if not is_beside_the_data(path.name)]) < len(files):
        passed = ", ".join(dict.fromkeys(path.name for path in files if is_beside_the_data(path.name)))
        reading.summary.notes.append(f"Passed over checksums, markers and notes: {shorten(passed, _NAMES_SHOWN)}.")
        files = data
    named = None if reading.options.format is None else named_format(reading.options.format)
    candidates = [] if named else registered_formats()
    found: list[Batch] = []
    joined: dict[SourceFormat, Batch] = {}
    for path in files:
        source = Source(path, reading.options.encoding)
        try:
            format_ = detect_format(source, named, candidates)
        except PrimalError:
            source.release()
            raise
        if format_ is None or len(files) > 1:
            source.release()
        if format_ is None:
            reading.summary.notes.append(f"{source.name} is empty.")
            continue
        reading.summary.files[format_.title] += 1
        if format_ in joined:
            joined[format_].sources.append(source)
        else:
            found.append(Batch(format_, [source]))
            if format_.joins_files:
                joined[format_] = found[-1]
    return found
