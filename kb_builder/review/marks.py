"""Applying people's marks to the entries of a build or a training run."""

from collections.abc import Iterable, Iterator
from pathlib import Path

from msgspec.structs import replace

from kb_builder.review.reader import Mark, open_sheet, read_marks
from kb_builder.sources import read
from kb_builder.sources.files import Sources, source_files
from kb_builder.sources.merging import entry_key
from kb_builder.sources.options import ReadOptions
from kb_builder.sources.reading import Reading, StrictReading
from kb_builder.sources.streams import Source
from spacy_primal.counts import counted
from spacy_primal.display import shorten
from spacy_primal.entries import Entry
from spacy_primal.errors import PrimalError

_TABLES = (".csv", ".tsv", ".txt", ".xlsx", ".xls", ".ods")


def review_sheets(files: Iterable[Path]) -> list[Path]:
    """The review sheets among a run's sources, whose marks must outrank the other sources' labels."""

    def is_sheet(path: Path) -> bool:
        with Source(path) as source:
            return open_sheet(source, Reading()) is not None

    # A pipe can be read only once, and a folder of dumps is not worth opening twice.
    return [path for path in files if path.suffix.lower() in _TABLES and path.is_file() and is_sheet(path)]


class Marks:
    """The marks of review sheets, and the labels of any other source. A later file outranks an earlier one.

    The files are read at once, so that a fault in one is found before a long run starts.
    """

    def __init__(self, labels: Sources, lang: str | None = None, *, among: Iterable[Path] = ()) -> None:
        """The review sheets `among` a run's sources count too. `lang` is the language of marks that state none."""
        self.files = [*review_sheets(among), *source_files(labels)]
        self._reading = StrictReading(ReadOptions(lang=lang))
        self._waiting = {
            entry_key(mark.lang, mark.expression): (mark, path.name) for path in self.files for mark in self._read(path)
        }
        self._total = len(self._waiting)
        self._problems: list[str] = []
        self.applied = 0

    def _read(self, path: Path) -> list[Mark]:
        if not path.is_file():  # telling a sheet from another source would use up the start of a pipe
            raise PrimalError(f"The labels {path} are not a plain file.\nSave them as one.")
        with Source(path) as source:
            if grid := open_sheet(source, self._reading):
                return list(read_marks(grid, self._reading))
        marks = [
            Mark(entry.lang, entry.expression, tuple(s for s in entry.senses if s.id in entry.labels), str(path))
            for entry in read(path, self._reading.options)
            if entry.labels is not None
        ]
        if not marks:
            self._reading.summary.notes.append(f"{path} is no review sheet, and has no labels.")
        return marks

    def __contains__(self, key: str) -> bool:
        """Whether a mark waits for the entry with this `entry_key`."""
        return key in self._waiting

    def apply(self, entries: Iterable[Entry]) -> Iterator[Entry]:
        """Stream grouped entries, with the marks in the place of the sources' labels."""
        for entry in entries:
            found = self._waiting.pop(entry_key(entry.lang, entry.expression), None) if self._waiting else None
            yield self._marked(entry, *found) if found else entry

    def _marked(self, entry: Entry, mark: Mark, file_name: str) -> Entry:
        labels = []
        for marked in mark.senses:
            names = (marked.id, f"{mark.expression}#{marked.id}")  # grouping qualifies sense numbers
            id_ = next((sense.id for sense in entry.senses if sense.id in names), None)
            alike = [sense.id for sense in entry.senses if sense.description == marked.description != ""]
            # Sense numbers shift when a source gains a sense, and then the old id names the wrong one.
            if id_ is None or (alike and id_ not in alike):
                described = f" ({shorten(marked.description, 60)})" if marked.description else ""
                change = f'now has the id "{alike[0]}"' if alike else "is no longer among its senses"
                self._problems.append(f'{mark.place}: "{marked.id}"{described} of "{mark.expression}" {change}.')
                return entry
            labels.append(id_)
        self.applied += 1
        # The source's derivations hold only if they start from the marked sense. Otherwise the model finds new ones.
        roots = {parent for parent, _ in entry.derivations} - {child for _, child in entry.derivations}
        derivations = entry.derivations if roots.intersection(labels) else ()
        return replace(entry, labels=tuple(labels), label_source=file_name, derivations=derivations, ranking=None)

    @property
    def unmatched(self) -> list[str]:
        """A line for each mark that was not applied. It is whole once the last entry has been taken."""
        return self._problems + [
            f'{mark.place}: the sources have no entry "{mark.expression}"{f" in {mark.lang}" if mark.lang else ""}.'
            for mark, _ in self._waiting.values()
        ]

    def lines(self) -> list[str]:
        """What became of the marks, as commands print it."""
        lines = list(self._reading.summary.notes)
        if self._total:
            names = ", ".join(path.name for path in self.files)
            lines.append(f"Applied {self.applied:,} of {counted(self._total, 'mark')} from {names}.")
        if unmatched := self.unmatched:
            lines += ["Warning: these marks match no sense. Mark them again in a new sheet from `primal review`."]
            lines += [f"  {line}" for line in unmatched]
        languages = {mark.lang for mark, _ in self._waiting.values()}
        if (
            not (self.applied or self._problems or self._reading.options.lang)
            and len(languages) == 1
            and all(languages)
        ):
            lines.append(f"If the marked KB was built with --lang {languages.pop()}, just pass that again.")
        return lines
