"""Writing files and folders so that a failure leaves what was there."""

import os
import shutil
import stat
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

from spacy_primal._files.locks import lock_file
from spacy_primal._files.paths import StrPath
from spacy_primal.errors import PrimalError


def _beside(target: Path, purpose: str) -> Path:
    """A hidden name in the target's folder, so that a rename is atomic. The suffixes are kept."""
    return target.with_name(f".{purpose}-{target.name}")


@contextmanager
def sole_writer(path: StrPath) -> Iterator[tuple[Path, Path]]:
    """Keep other writers from `path`, and yield the real path and that of its draft.

    A path has one draft, so what a killed writer left is found by the next one and does not pile up.
    """
    target = Path(path).resolve()
    target.parent.mkdir(parents=True, exist_ok=True)
    with ExitStack() as held:
        try:
            held.enter_context(lock_file(_beside(target, "lock")))
        except BlockingIOError:
            raise PrimalError(f"Another job is writing {path}.\nWait for it to end, or choose another path.") from None
        except OSError as error:
            raise OSError(error.errno, error.strerror, os.fspath(path)) from error
        yield target, _beside(target, "draft")


def start_draft(draft: Path, target: Path) -> None:
    """Make an empty draft that is no more readable to others than the target is."""
    draft.unlink(missing_ok=True)
    draft.touch(exist_ok=False)
    if target.exists():
        draft.chmod(target.stat().st_mode | stat.S_IWUSR)


def put_in_place(draft: Path, target: Path) -> None:
    """Let a finished draft replace the target, so that even a power cut leaves one of them whole."""
    _flush(draft)
    if target.exists():
        shutil.copymode(target, draft)
    draft.replace(target)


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
    with sole_writer(path) as (target, draft):
        try:
            start_draft(draft, target)
            yield draft
            put_in_place(draft, target)
        finally:
            draft.unlink(missing_ok=True)


@contextmanager
def replacing_folder(path: StrPath) -> Iterator[Path]:
    """Yield a folder to fill with files, which takes the place of `path` only if the block succeeds.

    What the old folder held under other names is the user's, and moves into the new one.
    """
    with sole_writer(path) as (target, draft):
        old = _beside(target, "old")
        _empty_into(old, target)  # of a writer that was killed between the two renames, or after them
        shutil.rmtree(draft, ignore_errors=True)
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
            _empty_into(old, target)


def _empty_into(old: Path, target: Path) -> None:
    """Move over what the target lacks, and remove the rest."""
    if old.exists():
        target.mkdir(exist_ok=True)
        for kept in old.iterdir():
            if not (target / kept.name).exists():
                kept.rename(target / kept.name)
        shutil.rmtree(old)
