"""Writing files and folders so that a failure leaves what was there."""

import os
import secrets
import shutil
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO

from spacy_primal.errors import PrimalError

StrPath = str | os.PathLike[str]


def refuse_input_as_output(output: StrPath, inputs: Iterable[StrPath]) -> None:
    """Refuse an output that is one of the inputs under any name, or that holds one."""
    target = Path(output)
    if not target.exists():
        return
    for source in map(Path, inputs):
        if source.exists() and any(target.samefile(place) for place in (source, *source.resolve().parents)):
            raise PrimalError(f"Writing {target} would destroy the input {source}.\nChoose another output path.")


def _beside(target: Path, purpose: str) -> Path:
    """A hidden name in the target's folder, so that a rename is atomic. The suffixes are kept."""
    target.parent.mkdir(parents=True, exist_ok=True)
    return target.with_name(f".{purpose}-{secrets.token_hex(4)}-{target.name}")


def _flush(path: Path) -> None:
    with path.open("rb+") as file:
        os.fsync(file.fileno())


@contextmanager
def replacing_file(path: StrPath) -> Iterator[Path]:
    """Yield a path to write, which takes the place of `path` only if the block succeeds."""
    if Path(path).is_dir():
        raise PrimalError(f"{path} is a folder.\nGive the path of a file to write.")
    if Path(path).exists() and not Path(path).is_file():  # a device or a pipe cannot be replaced
        yield Path(path)
        return
    target = Path(path).resolve()
    draft = _beside(target, "draft")
    try:
        draft.touch()
        if target.exists():
            shutil.copymode(target, draft)
        yield draft
        _flush(draft)
        draft.replace(target)
    finally:
        draft.unlink(missing_ok=True)


@contextmanager
def replacing_folder(path: StrPath) -> Iterator[Path]:
    """Yield a folder to fill with files, which takes the place of `path` only if the block succeeds.

    What the old folder held under other names is the user's, and moves into the new one.
    """
    target = Path(path).resolve()
    draft, old = _beside(target, "draft"), _beside(target, "old")
    draft.mkdir()
    try:
        yield draft
        for file in draft.iterdir():
            _flush(file)
        if target.exists():
            target.rename(old)
        draft.rename(target)
    finally:
        shutil.rmtree(draft, ignore_errors=True)
    if old.exists():
        for kept in old.iterdir():
            if not (target / kept.name).exists():
                kept.rename(target / kept.name)
        shutil.rmtree(old)


@contextmanager
def result_stream(output: StrPath | None) -> Iterator[IO[bytes]]:
    """Standard output, or a file (compressed as its suffix says) that is put in place once it is whole."""
    if output is None or str(output) == "-":
        yield sys.stdout.buffer
        sys.stdout.buffer.flush()
        return
    from xopen import xopen

    with replacing_file(output) as draft, xopen(draft, "wb", threads=0) as stream:
        yield stream
