"""From what a user names to lines of text."""

import lzma
import os
import sys
import zlib
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import TypeVar

import msgspec
from xopen import xopen

from spacy_primal.errors import BadRecord, PrimalError
from spacy_primal.outputs import StrPath

Sources = StrPath | Iterable[StrPath]
T = TypeVar("T")

STDIN = Path("-")


def source_files(sources: Sources) -> list[Path]:
    """The files that the sources name. A folder gives its files at any depth, by name, less hidden ones."""
    files: list[Path] = []
    for path in map(Path, [sources] if isinstance(sources, str | os.PathLike) else sources):
        if path.is_dir():
            inside = [
                file
                for file in sorted(path.rglob("*"))
                if file.is_file() and not any(part.startswith(".") for part in file.relative_to(path).parts)
            ]
            if not inside:
                raise PrimalError(f"The folder {path} holds no files.\nName a file, or a folder that has some.")
            files += inside
        elif path == STDIN or path.exists():
            files.append(path)
        else:
            raise PrimalError(f"There is no file {path}.\nCheck the path.")
    return files


def numbered_lines(path: Path, encoding: str | None = None) -> Iterator[tuple[str, str]]:
    """Each line of a plain or compressed file that is not blank, after its place (`file, line 3`)."""
    name = "standard input" if path == STDIN else path
    number = 0
    try:
        with xopen(sys.stdin.buffer if path == STDIN else path, "rt", threads=0, encoding=encoding or "utf-8-sig") as f:
            for number, line in enumerate(f, 1):
                if not line.isspace():
                    yield f"{name}, line {number}", line
    except UnicodeError as error:
        raise PrimalError(
            f"{name}: the text after line {number} is not {encoding or 'UTF-8'}.\n"
            "Save it as UTF-8, or name its encoding with --encoding."
        ) from error
    except (EOFError, OSError, lzma.LZMAError, zlib.error) as error:
        raise PrimalError(f"{name}: unreadable after line {number}: {error}.\nFetch the file again.") from error


def decode_json(place: str, line: str, decoder: "msgspec.json.Decoder[T]") -> T:
    """One line of JSON Lines as the decoder's type."""
    try:
        return decoder.decode(line)
    except msgspec.ValidationError as error:
        raise BadRecord(place, f"{error}.", "Correct the record.") from error
    except (msgspec.DecodeError, RecursionError) as error:
        raise BadRecord(place, f"{error}.", "Each line must be one whole JSON object.") from error
