"""The one check of what an output may replace. Whatever writes for a user calls it before the work starts."""

import os
import re
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from kb_builder.exports.table import VERSION_1_COLUMNS, VERSION_2_COLUMNS
from kb_builder.io.files import STDIN
from kb_builder.io.grids import Grid
from kb_builder.io.options import ReadOptions
from kb_builder.io.reading import Reading
from kb_builder.io.streams import Source
from kb_builder.io.workbooks import is_workbook
from kb_builder.rdf.notation import NAMESPACES
from kb_builder.sources.review_sheet.layout import COLUMNS as SHEET_COLUMNS
from kb_builder.sources.review_sheet.layout import MARK, NOTE, column_names
from kb_builder.sources.review_sheet.mentions import MEANT, MENTION_COLUMNS
from kb_builder.sources.review_sheet.reader import open_sheet
from spacy_primal._files.folders import MODEL_FOLDER, SPACE_FOLDER, FolderFormat
from spacy_primal._files.paths import StrPath
from spacy_primal.errors import PrimalError
from spacy_primal.kb.format import is_kb
from spacy_primal.kb.store import KnowledgeBase


class FileKind(NamedTuple):
    """A kind of file that is written."""

    noun: str
    sign: str | None = None
    """A regular expression that is found near the start of such a file, and so tells an earlier output."""


KB = FileKind("KB")
SHEET = FileKind("review sheet")
FIGURE = FileKind("figure", r"<svg ")
PAGE = FileKind("report", r"(?i)\A<!doctype html>")
RANKINGS = FileKind("rankings", r'\A\{"expression":.*"has_primal":')
LINKS = FileKind("links", r'\A\{"text":.*"spans":\[|' + re.escape(NAMESPACES["nif"]))
REJECTS = FileKind("rejected records", r'\A\{"format_version": \d+, "place": ')
_EXPORT_HEADER = f"{','.join(VERSION_1_COLUMNS)}(,{','.join(VERSION_2_COLUMNS)})?\r\n"
EXPORT = FileKind("export", "|".join((re.escape(NAMESPACES["primal"]), r'\{"export_version":', _EXPORT_HEADER)))
_SHEET_KEY_HEADER = re.compile(rb"review[^a-z]*key")


def check_output(
    output: StrPath | None,
    kind: FileKind | FolderFormat,
    inputs: Iterable[StrPath | None] = (),
    *,
    options: ReadOptions | None = None,
    encoder: str | None = None,
) -> None:
    """Refuse an output that would replace an input, a KB, a review sheet, or a file of a model or a space.

    An earlier output of the same kind may be replaced, unless it is an input or a sheet that someone wrote in.

    Args:
        output: The file or folder to write. None and `-` are standard output.
        kind: What will be written there.
        inputs: The files that the run reads. A KB among them also protects the files that it was built from.
        options: How the run reads its sources. If it sets bad records aside, their file is checked too.
        encoder: The name or folder of the run's sentence encoder.
    """
    # Standard input may be redirected from the very file that is to be written.
    read = [Path("/dev/stdin") if Path(path) == STDIN else Path(path) for path in inputs if path is not None]
    if output is not None and (target := Path(output)) != STDIN:
        if problem := _problem(target, kind, read, encoder):
            advice = "; a build takes any number of sheets" if kind is SHEET else ""
            raise PrimalError(f"{problem}\nChoose another output path{advice}.")
        if isinstance(kind, FolderFormat):
            kind.refuse_foreign(output)
        if kind is KB:
            read.append(target)
    if options is not None and options.skip_bad:
        rejects = Path(options.rejects)
        if problem := _clash(rejects, output) or _problem(rejects, REJECTS, read, encoder):
            raise PrimalError(f"{problem}\nName another file for the bad records with `rejects=`.")


def check_rejects(options: ReadOptions, inputs: Iterable[StrPath | None], *, encoder: str | None = None) -> None:
    """`check_output` for a run that writes no file but that of its bad records."""
    check_output(None, REJECTS, inputs, options=options, encoder=encoder)


def _clash(rejects: Path, output: StrPath | None) -> str | None:
    """What is wrong with writing the rejects beside the run's other output. Neither needs to exist yet."""
    if rejects.is_dir():
        return f"{rejects} is a folder."
    if output is None or Path(output) == STDIN or _is_device(rejects):
        return None
    one, other = (Path(os.path.realpath(path)) for path in (rejects, output))
    # A model or a space that is there already keeps its other files. A new one needs an empty folder.
    is_inside = one.is_relative_to(other) and not any(kind.is_at(other) for kind in (MODEL_FOLDER, SPACE_FOLDER))
    if is_inside or other.is_relative_to(one) or (one.exists() and other.exists() and one.samefile(other)):
        return f"The bad records in {rejects} would take the place of the output {output}."
    return None


def _problem(target: Path, kind: FileKind | FolderFormat, inputs: list[Path], encoder: str | None) -> str | None:
    """What would be lost by writing the target, as a sentence."""
    if not target.exists() or _is_device(target):
        return None
    for path in inputs:
        if path.exists() and any(target.samefile(place) for place in (path, *path.resolve().parents)):
            return f"Writing {target} would destroy the input {path}."
    if isinstance(kind, FolderFormat) or target.is_dir() or target.stat().st_size == 0:
        return None
    if is_kb(target):
        return None if kind is KB else f"{target} is a KB, and would be lost."
    real = target.resolve()
    for folder in (MODEL_FOLDER, SPACE_FOLDER):
        if real.name in folder.files and folder.is_at(real.parent):
            return f"{target} is part of a {folder.noun}, and would be lost."
    with Source(target) as source:
        if (sheet := _as_sheet(source)) is not None:
            return _written_in(sheet) if kind is SHEET else f"{target} is a review sheet, and would be lost."
        if kind in (KB, SHEET):
            return f"{target} exists and is not a {kind.noun}."
        with suppress(PrimalError):  # a damaged archive is not known to be an earlier output
            if kind.sign and re.search(kind.sign, source.head_text):
                return None
    if encoder and real.is_relative_to(Path(encoder).resolve()):
        return f"{target} is part of the encoder {encoder}, and would be lost."
    for path in inputs:
        if {target.name, real.name} & _built_from(path):
            return f"{target} is named like a source of {path.name}, and would be lost."
    return None


def _is_device(path: Path) -> bool:
    """Whether the path is a terminal, a pipe or the like, which holds nothing to lose."""
    return path.exists() and not (path.is_file() or path.is_dir())


def _as_sheet(source: Source) -> Grid | None:
    """The file's table if it is a review sheet, under whatever name and in whatever form it was saved."""
    with suppress(PrimalError):  # what cannot be opened as a table is no sheet
        # Parsing a table is slow beside these looks. UTF-16 has a zero byte beside each ASCII letter.
        text = source.head.replace(b"\0", b"").lower()
        if is_workbook(source.head) or (_SHEET_KEY_HEADER.search(text) and not text.startswith(b'{"')):
            return open_sheet(source, Reading())
    return None


def _written_in(sheet: Grid) -> str | None:
    """Where someone has written in the sheet, as a sentence."""
    generated = {*SHEET_COLUMNS, *MENTION_COLUMNS} - {MARK, MEANT, NOTE}
    ours = {at for at, name in enumerate(column_names(sheet.header)) if name in generated}
    for number, cells in sheet.rows:
        if any(cell.strip() for at, cell in enumerate(cells) if at not in ours):
            return f"{sheet.place(number)} holds a mark or a note, which a new sheet would lose."
    return None


def _built_from(path: Path) -> set[str]:
    """If the path is a KB, the names of the files that it was built from. A KB does not know their folders."""
    with suppress(PrimalError), KnowledgeBase.open(path) as kb:
        return {*kb.info.sources, *kb.tables.label_files()}
    return set()
