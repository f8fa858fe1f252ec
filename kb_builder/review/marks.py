"""Applying people's marks to the entries of a build or a training run."""

from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Literal, NamedTuple

from msgspec.structs import replace

from kb_builder.grouping.entries import entries_as_given
from kb_builder.io.files import Sources, source_files
from kb_builder.io.options import ReadOptions
from kb_builder.io.reading import Reading, StrictReading
from kb_builder.io.streams import Source
from kb_builder.review.corrections import is_corrections, primal_marks
from kb_builder.sources.review_sheet.reader import Mark, open_sheet, read_marks
from spacy_primal._wording.quantities import counted, shorten
from spacy_primal.entries import Entry, Sense, entry_key
from spacy_primal.errors import PrimalError
from spacy_primal.kb.format import StoredMark
from spacy_primal.kb.store import KnowledgeBase
from spacy_primal.languages import language_tag

_TABLES = (".csv", ".tsv", ".txt", ".xlsx", ".xls", ".ods")


def _review_sheets(files: Iterable[Path]) -> list[Path]:
    """The review sheets among a run's sources, whose marks must outrank the other sources' labels."""

    def is_sheet(path: Path) -> bool:
        with Source(path) as source:
            return open_sheet(source, Reading()) is not None

    # A pipe can be read only once, and a folder of dumps is not worth opening twice.
    return [path for path in files if path.suffix.lower() in _TABLES and path.is_file() and is_sheet(path)]


class _Waiting(NamedTuple):
    """A mark whose entry has not come yet."""

    mark: Mark
    file_name: str
    origin: Literal["source", "labels", "kb"]
    """Whether it is from a sheet among the sources, from a file given as labels, or from the KB that is updated."""


class Marks:
    """The marks of review sheets, and the labels of any other source. A later file outranks an earlier one.

    The files are read at once, so that a fault in one is found before a long run starts.
    """

    def __init__(self, labels: Sources, lang: str | None = None, *, among: Iterable[Path] = ()) -> None:
        """The review sheets `among` a run's sources count too. `lang` is the language of marks that state none."""
        sheets, label_files = _review_sheets(among), source_files(labels)
        self.files = [*sheets, *label_files]
        self._reading = StrictReading(ReadOptions(lang=lang))
        self._waiting = {
            entry_key(mark.lang, mark.expression): _Waiting(
                mark, path.name, "labels" if path in label_files else "source"
            )
            for path in self.files
            for mark in self._read(path)
        }
        self._problems: list[str] = []
        self._total = len(self._waiting)
        self.applied = 0
        """How many of the files' marks have been applied so far."""
        self._kept: dict[str, StoredMark] = {}
        self._outranked: dict[str, _Waiting] = {}
        """The KB's marks that give way to new ones. Each stays if the new one does not apply."""
        self._may_be_exported = False
        """The KB does not list its marks, so labels that an export brought into it look like marks."""
        self.corrected: set[str] = set()
        """The keys of the entries so far that a mark decided which is not from a source. A KB remembers these."""

    def _read(self, path: Path) -> list[Mark]:
        if not path.is_file():  # telling a sheet from another source would use up the start of a pipe
            raise PrimalError(f"The labels {path} are not a plain file.\nSave them as one.")
        with Source(path) as source:
            if grid := open_sheet(source, self._reading):
                return list(read_marks(grid, self._reading))
            marks = list(primal_marks(source, self._reading.default_lang)) if is_corrections(source) else None
        if marks is None:
            marks = [
                Mark(entry.lang, entry.expression, tuple(s for s in entry.senses if s.id in entry.labels), str(path))
                for entry in entries_as_given(path, Reading(self._reading.options))
                if entry.labels is not None
            ]
        if not marks:
            self._reading.summary.notes.append(f"{path} is no review sheet, and has no labels.")
        return marks

    def keep(self, stored: Iterable[StoredMark], kb: KnowledgeBase) -> None:
        """Add the marks of the KB that is being updated. Those that are given anew outrank them.

        Args:
            stored: The KB's marks.
            kb: That KB.
        """
        self._may_be_exported = not kb.tables.lists_marks
        for old in stored:
            lang = language_tag(old.lang) or self._reading.default_lang
            key = entry_key(lang, old.expression)
            senses = () if old.id is None else (Sense(id=old.id, description=old.description),)
            mark = Mark(lang, old.expression, senses, f"{old.file_name}, kept in {kb.path.name}", old.lang)
            rival = self._waiting.get(key)
            # A sheet that was a source of the KB already is no newer than the mark which overruled it.
            if rival is None or (rival.origin == "source" and rival.file_name in kb.info.sources):
                self._waiting[key] = _Waiting(mark, old.file_name, "kb")
                self._total -= rival is not None
            else:
                self._outranked[key] = _Waiting(mark, old.file_name, "kb")
            self._kept[key] = old

    def __contains__(self, key: str) -> bool:
        """Whether a mark waits for the entry with this `entry_key`."""
        return key in self._waiting

    def apply(self, entries: Iterable[Entry]) -> Iterator[Entry]:
        """Stream grouped entries, with the marks in the place of the sources' labels."""
        for entry in entries:
            if not self._waiting or (key := entry_key(entry.lang, entry.expression)) not in self._waiting:
                yield entry
                continue
            mark, file_name, origin = self._waiting.pop(key)
            if origin == "kb" and self._may_be_exported and _states(entry, mark, file_name):
                del self._kept[key]
                yield entry
                continue
            marked = self._marked(entry, mark, file_name)
            if origin != "kb":
                self.applied += marked is not None
            if (older := self._outranked.pop(key, None)) is not None:
                if marked is None:
                    marked, origin = self._marked(entry, older.mark, older.file_name), older.origin
                else:
                    del self._kept[key]
            if marked is not None and origin != "source":
                self.corrected.add(key)
            yield marked or entry

    def _marked(self, entry: Entry, mark: Mark, file_name: str) -> Entry | None:
        """The entry with the mark as its label, or None if the marked sense is not there."""
        labels = []
        for marked in mark.senses:
            names = (mark.current_id(marked, entry), f"{mark.expression}#{marked.id}")  # sense numbers are qualified
            id_ = next((sense.id for sense in entry.senses if sense.id in names), None)
            alike = [sense.id for sense in entry.senses if sense.description == marked.description != ""]
            # Sense numbers shift when a source gains a sense, and then the old id names the wrong one.
            if id_ is None or (alike and id_ not in alike):
                described = f" ({shorten(marked.description, 60)})" if marked.description else ""
                change = f'now has the id "{alike[0]}"' if alike else "is no longer among its senses"
                self._problems.append(f'{mark.place}: "{marked.id}"{described} of "{mark.expression}" {change}.')
                return None
            labels.append(id_)
        # The source's derivations hold only if they start from the marked sense.
        roots = {parent for parent, _ in entry.derivations} - {child for _, child in entry.derivations}
        derivations = entry.derivations if roots.intersection(labels) else ()
        return replace(entry, labels=tuple(labels), label_source=file_name, derivations=derivations, ranking=None)

    @property
    def unmatched(self) -> list[str]:
        """A line for each mark that was not applied. It is whole once the last entry has been taken."""
        return self._problems + [
            f'{mark.place}: the sources have no entry "{mark.expression}"{f" in {mark.lang}" if mark.lang else ""}.'
            for mark, *_ in self._waiting.values()
        ]

    @property
    def kept(self) -> int:
        """How many of the updated KB's marks have been applied again so far."""
        return len(self.corrected.intersection(self._kept))

    @property
    def kept_unmatched(self) -> tuple[StoredMark, ...]:
        """The updated KB's marks that have not been applied again."""
        return tuple(old for key, old in self._kept.items() if key not in self.corrected)

    def lines(self) -> list[str]:
        """What became of the marks, as commands print it."""
        lines = list(self._reading.summary.notes)
        if self._total:
            names = ", ".join(path.name for path in self.files)
            lines.append(f"Applied {self.applied:,} of {counted(self._total, 'mark')} from {names}.")
        if self._kept:
            names = ", ".join(sorted({old.file_name for old in self._kept.values()}))
            lines.append(f"Kept {counted(len(self._kept), 'mark')} from {names}, and applied {self.kept:,}.")
        if unmatched := self.unmatched:
            lines += ["Warning: these marks match no sense. Mark them again in a new sheet from `primal review`."]
            lines += [f"  {line}" for line in unmatched]
        languages = {mark.lang for mark, *_ in self._waiting.values()}
        if (
            not (self.applied or self.kept or self._problems or self._reading.options.lang)
            and len(languages) == 1
            and all(languages)
        ):
            lines.append(f'If the marked KB was built with `lang="{languages.pop()}"`, just pass that again.')
        return lines


def _states(entry: Entry, mark: Mark, file_name: str) -> bool:
    """Whether the sources themselves give the entry this mark as a label from this file."""
    if entry.labels is None or entry.label_source != file_name:
        return False
    return entry.labels[:1] == tuple(sense.id for sense in mark.senses)
