"""From what a user names to a list of files."""

import os
from collections.abc import Iterable
from pathlib import Path

from spacy_primal._files.paths import StrPath
from spacy_primal.errors import PrimalError

Sources = StrPath | Iterable[StrPath]

STDIN = Path("-")


def source_files(sources: Sources) -> list[Path]:
    """The files that the sources name. A folder gives its files at any depth, by name, less hidden ones."""
    files: list[Path] = []
    for path in map(Path, [sources] if isinstance(sources, str | os.PathLike) else sources):
        if path.is_dir():
            # Excel keeps a lock file, ~$name.xlsx, beside each open workbook.
            inside = [
                file
                for file in sorted(path.rglob("*"))
                if file.is_file() and not any(part.startswith((".", "~$")) for part in file.relative_to(path).parts)
            ]
            if not inside:
                raise PrimalError(f"The folder {path} holds no files.\nName a file, or a folder that has some.")
            files += inside
        elif path == STDIN or path.exists():
            files.append(path)
        else:
            raise PrimalError(f"There is no file {path}.\nCheck the path.")
    return files
